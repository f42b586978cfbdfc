"""Tasks behind Gymnasium's two interfaces."""

from __future__ import annotations

import copy
import dataclasses
import numbers
from collections.abc import Sequence, Sized
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .._errors import warn_of
from .._transport import Urls
from ._slots import Flags, Observations, Slots, check_render_mode
from ._task import Task


def _warn_of_options(options: dict[str, Any] | None, known: Sequence[str] = ()) -> None:
    warn_of(f"options[{key!r}] was ignored; a task has no such option" for key in options or () if key not in known)


def _limited(task: Task, max_steps: int | None) -> Task:
    return task if max_steps is None else dataclasses.replace(task, max_steps=max_steps)


def _autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    for mode in AutoresetMode:
        if given in (mode, mode.value, mode.name, mode.name.lower()):
            return mode
    raise ValueError(f"autoreset_mode is {given!r}; it must be next_step, same_step, disabled or an AutoresetMode")


class TaskEnv(gymnasium.Env[Observations, Any]):
    """One environment of a task. Without `base_url`, it uses a private server."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 60}  # noqa: RUF012

    def __init__(
        self,
        task: Task,
        *,
        base_url: Urls | None = None,
        token: str | None = None,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        task = _limited(task, max_episode_steps)
        self._slots, self._was_reset = Slots(task, 1, "disabled", base_url, token), False
        self.task, self.render_mode = task, render_mode
        self.action_space, self.observation_space = copy.deepcopy(task.action_space), self._slots.observation_space
        self.metadata = {**self.metadata, "render_fps": self._slots.steps_per_second}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        _warn_of_options(options)
        observations = self._slots.reset([seed])
        self._was_reset = True
        return observations[0], {}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._was_reset:
            raise ResetNeeded("call reset() before step()")
        action = np.asarray(action)
        if action.shape != self.action_space.shape:
            raise ValueError(f"the action has shape {action.shape}; it must be {self.action_space.shape}")
        step = self._slots.step(action[np.newaxis])
        return step.observations[0], float(step.rewards[0]), bool(step.terminated[0]), bool(step.truncated[0]), {}

    def render(self) -> Any:
        """Return a picture of shape (360, 480, 3) in the mode `rgb_array`."""
        return self._slots.picture(0) if self.render_mode else None

    def close(self) -> None:
        self._slots.close()


class TaskVectorEnv(VectorEnv[Observations, NDArray[Any], NDArray[Any]]):
    """Environments of a task that step in one request. Without `base_url`, they use a private server.

    `reset(seed=s)` gives environment i the seed s + i. `max_episode_steps` replaces the task's `max_steps`.
    """

    metadata: dict[str, Any] = {**TaskEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        task: Task,
        num_envs: int = 1,
        *,
        base_url: Urls | None = None,
        token: str | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        mode, task = _autoreset_mode(autoreset_mode), _limited(task, max_episode_steps)
        self._slots, self._was_reset = Slots(task, num_envs, mode.name.lower(), base_url, token), False
        self.task, self.num_envs, self.render_mode = task, num_envs, render_mode
        self.metadata = {**self.metadata, "autoreset_mode": mode, "render_fps": self._slots.steps_per_second}
        self.single_action_space = copy.deepcopy(task.action_space)
        self.single_observation_space = self._slots.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start episodes: all, or those that `options["reset_mask"]` picks."""
        _warn_of_options(options, ["reset_mask"])
        seeds: Sequence[int | None]
        if isinstance(seed, (int, numbers.Integral)):
            super().reset(seed=int(seed))
            seeds = range(int(seed), int(seed) + self.num_envs)
        elif isinstance(seed, Sized):
            seeds = seed
        else:
            seeds = [seed] * self.num_envs
        observations = self._slots.reset(seeds, (options or {}).get("reset_mask"))
        self._was_reset = True
        return observations, {}

    def step(self, actions: NDArray[Any]) -> tuple[Observations, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        if not self._was_reset:
            raise ResetNeeded("call reset() before step()")
        step = self._slots.step(np.asarray(actions))
        info: dict[str, Any] = {}
        if len(step.final):
            ended, final = step.terminated | step.truncated, np.full(self.num_envs, None, object)
            for slot, observation in zip(np.flatnonzero(ended), step.final):
                final[slot] = observation
            info = {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended.copy()}
        return step.observations, step.rewards, step.terminated, step.truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """Return a picture of each environment in the mode `rgb_array`."""
        return tuple(map(self._slots.picture, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_slots"):  # Gymnasium 1.1 also closes one whose constructor failed
            self._slots.close()
