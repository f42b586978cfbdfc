"""Grid rules written in Python, on NumPy arrays. `python -m worldsim.grid --sim my_rule.py` runs one.

The server keeps the cells and logs each generation, so the world forks, rewinds and replays with no Python.
"""

from ._driver import Driver
from ._simulation import Param, Simulation

__all__ = ["Driver", "Param", "Simulation"]
