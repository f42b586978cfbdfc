from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Callable

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import ArrayLike, NDArray

from .._scene import Scene, scene_text

if TYPE_CHECKING:
    from ._envs import TaskEnv, TaskVectorEnv


@dataclasses.dataclass(frozen=True)
class Task:
    """An environment as a scene and some expressions, which the server evaluates. See docs/training.md.

    Attributes:
        scene: WDL as text, a dict or a `Path`. Expressions find its things by name.
        action_space: A `Box` or a `Discrete`. Expressions see the action as `action`, flattened.
        actions: What to set before each step, as `{target: expression}`.
        observations: Expressions whose numbers are joined into one float32 vector.
        reward: An expression, or a function of the new observations, shape (n, size), and the
            actions, shape (n, *action shape), that returns n rewards.
        terminated: A condition.
        randomize: What to set at the start of an episode. A target that is a new name makes a variable.
        markers: Points to mark in pictures.
        max_steps: The steps after which an episode is truncated, or None for never.
        ticks_per_step: How many ticks an action lasts.
        observation_dtype: float32, or float64 to match another environment's space. That adds no precision.
    """

    scene: Scene
    action_space: Box | Discrete[Any]
    actions: Mapping[str, str]
    observations: Sequence[str]
    reward: str | Callable[[NDArray[np.float32], NDArray[Any]], ArrayLike] = "0"
    terminated: str = "false"
    randomize: Mapping[str, str] = dataclasses.field(default_factory=dict)
    markers: Sequence[str] = ()
    max_steps: int | None = 1000
    ticks_per_step: int = 1
    observation_dtype: type[np.floating[Any]] = np.float32

    def __post_init__(self) -> None:
        if not isinstance(self.action_space, (Box, Discrete)):
            raise TypeError(f"action_space is {self.action_space!r}; it must be a gymnasium.spaces.Box or Discrete")
        if not isinstance(self.terminated, str):
            raise TypeError(f"terminated is {self.terminated!r}; it must be an expression, as a string")
        if self.observation_dtype not in (np.float32, np.float64):
            raise TypeError(f"observation_dtype is {self.observation_dtype!r}; it must be np.float32 or np.float64")
        if self.max_steps is not None and self.max_steps < 1:
            raise ValueError(f"max_steps is {self.max_steps}; it must be at least 1, or None")

    def make(self, **options: Any) -> TaskEnv:
        """Return one environment. The options are `TaskEnv`'s."""
        from ._envs import TaskEnv

        return TaskEnv(self, **options)

    def make_vec(self, num_envs: int, **options: Any) -> TaskVectorEnv:
        """Return environments that step together. The options are `TaskVectorEnv`'s."""
        from ._envs import TaskVectorEnv

        return TaskVectorEnv(self, num_envs, **options)

    def register(self, env_id: str) -> None:
        """Make the task known to `gymnasium.make` and `gymnasium.make_vec`."""
        gymnasium.register(
            env_id,
            entry_point="worldsim.gym:TaskEnv",
            vector_entry_point="worldsim.gym:TaskVectorEnv",
            max_episode_steps=self.max_steps,  # Gymnasium then owns the limit, and can override it
            kwargs={"task": dataclasses.replace(self, max_steps=None)},
        )

    def _definition(self) -> dict[str, Any]:
        """Return the task as the server reads it."""
        space, largest = self.action_space, np.finfo(np.float32).max
        low, high = (space.low, space.high) if isinstance(space, Box) else (space.start, space.start + space.n - 1)
        return {
            "scene": scene_text(self.scene),
            "action_low": np.ravel(low).astype(float).clip(-largest, largest),  # JSON has no infinity
            "action_high": np.ravel(high).astype(float).clip(-largest, largest),
            "actions": self.actions,
            "observations": self.observations,
            "reward": None if callable(self.reward) else self.reward,
            "terminated": self.terminated,
            "randomize": self.randomize,
            "markers": self.markers,
            "max_steps": self.max_steps,
            "ticks_per_step": self.ticks_per_step,
        }
