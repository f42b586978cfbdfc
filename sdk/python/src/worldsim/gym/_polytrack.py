"""A car of the game PolyTrack, on a server that has the game's files."""

from __future__ import annotations

import contextlib
import math
import os
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from .._errors import WorldSimError
from .._rotation import unrotated
from .._text import read_text
from .._transport import Urls
from ..client import DEFAULT_URL, Client

_PREFIXES = ("polytrack1", "polytrack2")
_RACES = "/v1/polytrack/races"
_BONUS = 10.0


class PolyTrackEnv(gymnasium.Env[NDArray[np.float32], Any]):
    """`track` is the game's export string or a file of it. Each step holds the five keys for `frames` milliseconds."""

    def __init__(
        self,
        track: str | os.PathLike[str],
        *,
        base_url: Urls = DEFAULT_URL,
        token: str | None = None,
        frames: int = 20,
    ) -> None:
        is_export = isinstance(track, str) and track.lstrip("\ufeff \t\r\n")[:10].lower() in _PREFIXES
        text = str(track) if is_export and not os.path.exists(track) else read_text(track)
        if not (isinstance(frames, int) and 1 <= frames <= 60_000):
            raise ValueError(f"frames is {frames!r}; it must be a whole number from 1 to 60000")
        self._client, self.frames = Client(base_url, token=token), frames
        created = self._client._http.json("POST", _RACES, {"track": text})
        self._path, self._state = f"{_RACES}/{created['id']}", created["state"]
        self.action_space = gymnasium.spaces.MultiBinary(5)
        most = np.finfo(np.float32).max
        self.observation_space = gymnasium.spaces.Box(-most, most, (22,), np.float32)

    def _observe(self) -> NDArray[np.float32]:
        s = self._state
        ahead = unrotated(s["quaternion"], np.subtract(s["target"], s["position"]).tolist())
        wheels = [wheel[key] for key in ("contact", "grip") for wheel in s["wheels"]]
        progress = [s["speed_kmh"], s["steering"], s["next_checkpoint"], s["target_is_finish"]]
        return np.array([*s["position"], *s["quaternion"], *ahead, *progress, *wheels], np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._client._http.json("POST", self._path + "/reset")["state"]
        return self._observe(), {"state": self._state}

    def step(self, action: Any) -> tuple[NDArray[np.float32], float, bool, bool, dict[str, Any]]:
        if np.shape(action) != (5,) or any(held not in (0, 1) for held in action):
            raise ValueError(f"action is {action!r:.80}; it must be five of 0 or 1: up, right, down, left and reset")
        inputs = sum(int(held) << key for key, held in enumerate(action))
        reply = self._client._http.json("POST", self._path + "/step", {"inputs": inputs, "frames": self.frames})
        was, now = self._state, reply["state"]
        self._state, gates = now, now["next_checkpoint"] - was["next_checkpoint"] + now["finished"] - was["finished"]
        nearer = math.dist(was["position"], was["target"]) - math.dist(now["position"], was["target"])
        info = {key: value for key, value in reply.items() if key in ("state", "recording")}
        return self._observe(), nearer + _BONUS * gates, now["finished"], False, info

    def recording(self) -> str:
        """Return the inputs since the last reset, as the game reads them."""
        return str(self._client._http.json("GET", self._path)["recording"])

    def close(self) -> None:
        with contextlib.suppress(WorldSimError):  # it may be closed twice, or after its server
            self._client._http.json("DELETE", self._path)
        self._client.close()
