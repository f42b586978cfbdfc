"""Client for WorldSim, a database for physics. Units are SI, and +y is up.

`launch()` starts a private server, and `Client` reaches one that is running. Training
environments are in `worldsim.gym`, entities in `worldsim.ecs`, grid rules in `worldsim.grid`,
and the robot builder in `worldsim.robotics`.
"""

from ._columns import Columns, State
from ._errors import WorldSimError, WorldSimWarning
from ._geometry import Hit
from ._grid import Grid
from ._picture import Picture
from ._robot import Robot, RobotModel
from ._robot_files import robot_source
from ._server import launch
from ._things import Body, Joint, Source
from ._vehicle import Vehicle
from ._world import World
from .client import Client

__version__ = "0.2.0"
__all__ = [
    "Body",
    "Client",
    "Columns",
    "Grid",
    "Hit",
    "Joint",
    "Picture",
    "Robot",
    "RobotModel",
    "Source",
    "State",
    "Vehicle",
    "World",
    "WorldSimError",
    "WorldSimWarning",
    "__version__",
    "launch",
    "robot_source",
]
