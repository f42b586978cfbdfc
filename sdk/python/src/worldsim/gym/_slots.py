"""The wire of a vector environment."""

from __future__ import annotations

import contextlib
import io
import numbers
import os
import secrets
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from .._errors import WorldSimError, warn_of
from .._server import SharedServer
from .._transport import Transport, Urls, path_of, to_json, with_query
from ._task import Task

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]

_PICTURE_SIZE = {"width": 480, "height": 360}
_DELETE_SECONDS = 5


class Step(NamedTuple):
    observations: Observations
    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    final: Observations  # a row for each episode that ended and was reset in this step


def check_render_mode(mode: str | None, allowed: Sequence[str]) -> None:
    if mode is not None and mode not in allowed:
        raise ValueError(f"render_mode is {mode!r}; it must be None or one of {', '.join(allowed)}")


def fetch_rgb(http: Transport, path: str, **query: Any) -> NDArray[np.uint8]:
    """Return a picture of shape (height, width, 3)."""
    from PIL import Image

    png = http.raw("GET", with_query(f"{path}/image.png", {**_PICTURE_SIZE, **query}))
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def _release(owner: int, http: Transport, path: str, server: SharedServer | None) -> None:
    if os.getpid() != owner:
        return
    http.timeout = http.patience = _DELETE_SECONDS
    with contextlib.suppress(WorldSimError):  # a server that has gone holds nothing
        http.json("DELETE", path)
    http.close()
    if server is not None:
        server.release()


class Slots:
    """Some environments of one task on a server. They are deleted by `close()`, or with this object."""

    def __init__(self, task: Task, count: int, autoreset: str, base_url: Urls | None, token: str | None) -> None:
        request = {"task": task._definition(), "count": count, "autoreset": autoreset}
        server = SharedServer() if base_url is None else None
        try:
            self._http = (
                Transport(server.url, None, "") if server else Transport(base_url or "", None, token, retries=4)
            )
            created = self._http.json("POST", "/v1/envs?strict=true", request)
        except BaseException:
            if server is not None:
                server.release()
            raise
        self._path = path_of("envs", created["id"])
        self.close = weakref.finalize(self, _release, os.getpid(), self._http, self._path, server)
        warn_of(created.get("warnings", ()))
        self.count, self._size, self._task, self._autoreset = count, created["observation_size"], task, autoreset
        self._action_shape = (count, *(task.action_space.shape or ()))
        self._whole_actions = not np.issubdtype(task.action_space.dtype, np.floating)
        self._seeded = np.zeros(count, bool)
        self._over = np.zeros(count, bool)
        self.observation_space = Box(-np.inf, np.inf, (self._size,), task.observation_dtype)
        self.steps_per_second: float = 1 / created["step_time"]

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an environment lives in its server and cannot be copied or pickled; make another from its Task"
        )

    def _post(self, route: str, body: bytes, media: str) -> Step:
        if not self.close.alive:
            raise RuntimeError("the environment is closed")
        reply, n = bytearray(self._http.raw("POST", f"{self._path}/{route}", body, media)), self.count
        flags = np.frombuffer(reply, np.bool_, offset=len(reply) - 2 * n)
        rows = np.frombuffer(reply, "<f4", (len(reply) - 10 * n) // 4, 8 * n).reshape(-1, self._size)
        rows = rows.astype(self._task.observation_dtype, copy=False)
        return Step(rows[:n], np.frombuffer(reply, "<f8", n), flags[:n], flags[n:], rows[n:])

    def reset(self, seeds: Sequence[int | None], mask: ArrayLike | None = None) -> Observations:
        """Start an episode in each slot that the mask picks. A slot that has never had a seed gets a random one."""
        picked = np.ones(self.count, bool) if mask is None else np.asarray(mask)
        if picked.shape != (self.count,) or picked.dtype != bool:
            raise ValueError(f"reset_mask is {picked.dtype} of shape {picked.shape}; it must be {self.count} bools")
        if len(seeds) != self.count:
            raise ValueError(f"seed has {len(seeds)} items; it must have one for each of the {self.count} environments")
        for seed in seeds:
            if seed is not None and not (isinstance(seed, numbers.Integral) and 0 <= int(seed) < 2**64):
                raise ValueError(f"a seed is {seed!r}; it must be a whole number from 0 to 2**64 - 1, or None")
        chosen = [secrets.randbits(64) if s is None and not had else s for s, had in zip(seeds, self._seeded)]
        step = self._post("reset", to_json({"seeds": chosen, "mask": picked}).encode(), "application/json")
        self._seeded |= picked
        self._over &= ~picked
        return step.observations

    def step(self, actions: NDArray[Any]) -> Step:
        """Take one action for each slot."""
        if actions.shape != self._action_shape:
            raise ValueError(f"the actions have shape {actions.shape}; it must be {self._action_shape}")
        if actions.dtype.kind not in ("biu" if self._whole_actions else "biuf"):
            raise ValueError(f"the actions are of type {actions.dtype}; they must fit {self._task.action_space}")
        try:
            step = self._post("step", actions.astype("<f4", copy=False).tobytes(), "application/octet-stream")
        except WorldSimError as refusal:
            if refusal.code == "bad_actions":
                raise ValueError(refusal.message) from None
            raise
        if callable(self._task.reward):
            self._reward(step, self._task.reward(self._reached(step), actions))
        return step

    def _reached(self, step: Step) -> Observations:
        """Return what each action led to, from before any reset."""
        reached = step.observations.copy()
        if len(step.final):
            reached[step.terminated | step.truncated] = step.final
        return reached

    def _reward(self, step: Step, given: ArrayLike) -> None:
        rewards, was_reset = np.asarray(given, float), self._over
        if self._autoreset == "next_step":
            self._over = step.terminated | step.truncated
        if rewards.shape != (self.count,):
            raise ValueError(f"the reward function returned shape {rewards.shape}; it must be {(self.count,)}")
        step.rewards[:] = np.where(was_reset, 0, rewards)
        if not np.isfinite(step.rewards).all():
            slot = int(np.argmin(np.isfinite(step.rewards)))
            raise ValueError(f"the reward function gave {rewards[slot]} for environment {slot}; it must be finite")

    def picture(self, slot: int) -> NDArray[np.uint8]:
        return fetch_rgb(self._http, self._path, slot=slot)
