"""Gymnasium environments that run in the server. Importing this registers those that are built in."""

try:
    import gymnasium  # noqa: F401
except ImportError:
    raise ImportError("worldsim.gym needs Gymnasium; install this package with its [training] extra") from None

from . import _builtin
from ._envs import TaskEnv, TaskVectorEnv
from ._task import Task
from ._world_env import WorldSimEnv

_builtin.REACH.register("worldsim/Reach-v0")
_builtin.CART_POLE.register("worldsim/CartPole-v0")
_builtin.ANT.register("worldsim/Ant-v0")

__all__ = ["Task", "TaskEnv", "TaskVectorEnv", "WorldSimEnv"]
