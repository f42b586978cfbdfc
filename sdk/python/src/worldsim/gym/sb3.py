"""Tasks for Stable-Baselines3, which is installed separately."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn

from ._task import Task

__all__ = ["TaskVecEnv"]


class TaskVecEnv(VecEnv):
    """A `VecEnv` of a `Task` or of a registered id. The options are `TaskVectorEnv`'s.

    Wrap it in `VecMonitor` to log episode returns.
    """

    def __init__(self, task: Task | str, num_envs: int, **options: Any) -> None:
        self.envs: gymnasium.vector.VectorEnv[Any, Any, Any]
        if isinstance(task, Task):
            self.envs = task.make_vec(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        else:
            self.envs = gymnasium.make_vec(task, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        super().__init__(num_envs, self.envs.single_observation_space, self.envs.single_action_space)
        self.metadata = {**self.metadata, "render_fps": self.envs.metadata["render_fps"]}

    def reset(self) -> VecEnvObs:
        seeds: Any = self._seeds
        options = {key: value for own in self._options for key, value in own.items()}
        observations: NDArray[np.float32] = self.envs.reset(seed=seeds, options=options)[0]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos = [{"TimeLimit.truncated": cut_short} for cut_short in (truncated & ~terminated).tolist()]
        for slot in np.flatnonzero(terminated | truncated):
            infos[slot]["terminal_observation"] = info["final_obs"][slot]
        return observations, rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        pictures: Sequence[Any] | None = self.envs.render()
        return pictures or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """The environments share their attributes."""
        name = f"single_{attr_name}" if attr_name in ("action_space", "observation_space") else attr_name
        return [getattr(self.envs, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"cannot set {attr_name!r}: the environments run in the server, so change the Task")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any) -> list[Any]:
        raise AttributeError(f"cannot call {method_name!r}: the environments run in the server, and have no methods")

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
