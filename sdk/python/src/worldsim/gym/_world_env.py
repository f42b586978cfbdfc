from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Callable

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from .._columns import Columns
from .._errors import WorldSimError, warn_of
from .._transport import Urls, path_of, to_json
from ..client import DEFAULT_URL, Client
from ._slots import Observations, check_render_mode, fetch_rgb

_STRONGEST_FORCE = 10  # N


class WorldSimEnv(gymnasium.Env[Observations, NDArray[np.float32]]):
    """An ordinary world on a running server, which the viewer can watch. For training, a `Task` is faster.

    An action is a force in N on body 0 for one tick. An observation is px, py, pz, vx, vy, vz for
    each of `body_slots` bodies, zeros where there is none, and then the mean temperature. The
    reward is `reward_fn(observation, action)` or 0, and `max_steps` truncates the episode.
    """

    metadata: dict[str, Any] = {"render_modes": ["human", "rgb_array"], "render_fps": 60}  # noqa: RUF012

    def __init__(
        self,
        base_url: Urls = DEFAULT_URL,
        config: Mapping[str, Any] | None = None,
        initial_events: Sequence[Mapping[str, Any]] | None = None,
        body_slots: int = 2,
        max_steps: int = 1000,
        render_mode: str | None = None,
        reward_fn: Callable[[Observations, NDArray[np.float32]], float] | None = None,
        *,
        token: str | None = None,
    ) -> None:
        if body_slots < 1:
            raise ValueError(f"body_slots is {body_slots}; it must be at least 1")
        check_render_mode(render_mode, self.metadata["render_modes"])
        self._is_stock = config is None and initial_events is None  # whose water is meant to be coarsened
        if initial_events is None:
            initial_events = [
                Client.ev_spawn_fluid([0, 1, 0], 0.5),
                Client.ev_spawn_sphere("wood", [0.4, 2.6, 0], radius=0.17),
                Client.ev_spawn_sphere("steel", [-0.4, 2.6, 0], radius=0.12),
            ]
        self.client, self.initial_events = Client(base_url, token=token), list(initial_events)
        self.config = {"quality": "low", "dt": 0.0166667} if config is None else dict(config)
        self.body_slots, self.max_steps = body_slots, max_steps
        self.render_mode, self.reward_fn = render_mode, reward_fn
        self.world_id: str | None = None
        self.step_count, self._recipe = 0, ""
        self.action_space = Box(-_STRONGEST_FORCE, _STRONGEST_FORCE, (3,), np.float32)
        self.observation_space = Box(-np.inf, np.inf, (6 * body_slots + 1,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Replace the world. Given the last reset's seed again, rewind it instead, so that `info` repeats too."""
        super().reset(seed=seed)
        config = {
            "durable": False,
            **self.config,
            "auto_start": False,
            **({} if seed is None else {"seed_hex": f"{seed:x}"}),
        }
        recipe = to_json([config, self.initial_events])
        if seed is None or recipe != self._recipe or not self._rewind():
            self._replace_world(config, f"gym-{seed or 0}")
        wid, self._recipe, self.step_count = self._world(), recipe, 0
        observation = self.client.state_full(wid)
        self._has_body = observation["bodies"]["n"] > 0
        return self._vector(observation), {"world_id": wid, "tick": 0}

    def _rewind(self) -> bool:
        """Return whether the world was still there to rewind."""
        try:
            return self.world_id is not None and bool(self.client.restore(self.world_id, self._start))
        except WorldSimError:
            return False

    def _replace_world(self, config: Mapping[str, Any], name: str) -> None:
        self.close()
        created = self.client.create_world(config, name)
        self.world_id = wid = created["id"]
        for reply in (created, self.client.inject(wid, self.initial_events), self.client.control(wid, "flush")):
            warn_of(() if self._is_stock else reply.get("warnings", ()))
        self._start: str = self.client.snapshot_create(wid)["snapshot_id"]

    def step(self, action: NDArray[np.float32]) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        wid, force = self._world(), np.asarray(action, np.float32)
        if force.shape != (3,) or not (abs(force) <= _STRONGEST_FORCE).all():
            raise ValueError(f"the action is {force}; it must be 3 numbers from -10 to 10")
        push = {"type": "apply_force", "target": {"body": 0}, "force": force, "ticks": 1}
        reply = self.client.step_sync(wid, events=[push] if self._has_body else [])
        warn_of(reply.get("warnings", ()))
        seen, observation = reply["observation"], self._vector(reply["observation"])
        self.step_count, self._has_body = self.step_count + 1, seen["bodies"]["n"] > 0
        reward = 0.0 if self.reward_fn is None else float(self.reward_fn(observation, force))
        info = {"world_id": wid, "tick": seen["tick"], "hash": seen["hash"]}
        return observation, reward, False, self.step_count >= self.max_steps, info

    def render(self) -> Any:
        """Print one line in the mode `human`, or return a picture in the mode `rgb_array`."""
        if self.render_mode == "rgb_array":
            return fetch_rgb(self.client._http, path_of("worlds", self._world()))
        if self.render_mode == "human":
            state = self.client.state(self._world())
            print(f"tick {state['tick']}: {state['bodies']} bodies, {state['fluid']} particles, hash {state['hash']}")
        return None

    def close(self) -> None:
        """Delete the world."""
        if self.world_id is not None:
            with contextlib.suppress(WorldSimError):  # the world or its server may have gone first
                self.client.delete_world(self.world_id)
        self.world_id = None

    def _world(self) -> str:
        if self.world_id is None:
            raise RuntimeError("there is no world yet; call reset() first")
        return self.world_id

    def _vector(self, observation: Mapping[str, Any]) -> Observations:
        bodies = Columns(observation["bodies"])
        rows = np.hstack([bodies.pos, bodies.vel])[: self.body_slots]
        vector = np.zeros(6 * self.body_slots + 1, np.float32)
        vector[: rows.size], vector[-1] = rows.ravel(), observation["temperature_mean"]
        return vector
