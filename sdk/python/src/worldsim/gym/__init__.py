"""Gymnasium environments that run in the server. Importing this registers those that are built in."""

try:
    import gymnasium
except ImportError:
    raise ImportError("worldsim.gym needs Gymnasium; install this package with its [training] extra") from None

from . import _builtin
from ._envs import TaskEnv, TaskVectorEnv
from ._polytrack import PolyTrackEnv
from ._task import Task
from ._world_env import WorldSimEnv

_builtin.REACH.register("worldsim/Reach-v0")
_builtin.CART_POLE.register("worldsim/CartPole-v0")
_builtin.ANT.register("worldsim/Ant-v0")
gymnasium.register("worldsim/PolyTrack-v0", "worldsim.gym:PolyTrackEnv", max_episode_steps=3000)
_builtin.RACE.register("worldsim/Race-v0")

__all__ = ["PolyTrackEnv", "Task", "TaskEnv", "TaskVectorEnv", "WorldSimEnv"]
