"""A model in a world of its own."""

from __future__ import annotations

import contextlib
import hashlib
import os
import struct
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

from .._arguments import named
from .._errors import WorldSimError
from .._rotation import rotated
from .._world import World
from ._model import Model, shared_client


def _delete(owner: int, world: World) -> None:
    with contextlib.suppress(WorldSimError):  # the server may have ended first
        if owner == os.getpid():
            world.delete()


class Simulator:
    """Steps a model. Write to the lists `qpos`, `qvel` and `ctrl` between steps. Units are SI, and z is up.

    `world` is the `worldsim.World` that it runs in, to fork, draw or add to. That is deleted with this object.
    """

    def __init__(
        self, model: Model, start: Mapping[str, float] | None = None, config: Mapping[str, Any] | None = None
    ) -> None:
        own, events = model._scene(model._start(start), model.timestep)
        self.model, self.dt, self.world = (
            model,
            model.timestep,
            shared_client().new_world({**own, **(config or {})}, name=model.name),
        )
        weakref.finalize(self, _delete, os.getpid(), self.world).atexit = False
        self.world.apply(*events)
        self._first = self.world.snapshot()
        self._read()

    def _read(self) -> None:
        reply = self.world._get("robots")
        self._state, self.steps = reply["robots"][0], int(reply["tick"])
        self.qpos: list[float] = list(self._state["qpos"])
        self.qvel: list[float] = list(self._state["qvel"])
        self.ctrl: list[float] = [each["control"] for each in self._state["actuators"]]

    @property
    def data(self) -> Simulator:
        """Itself, for code that writes `sim.data.ctrl` as it would with MuJoCo."""
        return self

    @property
    def time(self) -> float:
        return self.steps * self.dt

    def step(self, n: int = 1) -> None:
        target, events = {"id": self._state["id"]}, list[Mapping[str, Any]]()
        if (list(self.qpos), list(self.qvel)) != (self._state["qpos"], self._state["qvel"]):
            events.append({"type": "set_robot", "target": target, "qpos": self.qpos, "qvel": self.qvel})
        if list(self.ctrl) != [each["control"] for each in self._state["actuators"]]:
            events.append({"type": "set_controls", "target": target, "controls": self.ctrl})
        self.world.step(n, events)
        self._read()

    def step_until(self, t: float) -> None:
        if (n := round(t / self.dt) - self.steps) > 0:
            self.step(n)

    def reset(self) -> None:
        self.world.restore(self._first)
        self._read()

    def state_hash(self) -> str:
        """Equal for runs that left the robot's joints with the same bits."""
        numbers = [self.steps, *self._state["qpos"], *self._state["qvel"]]
        return hashlib.sha256(struct.pack(f"<{len(numbers)}d", *numbers)).hexdigest()[:16]

    def joint_angle(self, name: str) -> float:
        return self.qpos[self.model._axis(name).q]

    def joint_velocity(self, name: str) -> float:
        return self.qvel[self.model._axis(name).dof]

    def actuator_id(self, name: str) -> int:
        return named("actuator", name, {each: i for i, each in enumerate(self.model.actuator_names)})

    def _point(self, body: str, point: Sequence[float]) -> list[float]:
        link = named("link", body, {each["name"]: each for each in reversed(self._state["links"])})
        x, y, z = (at + offset for at, offset in zip(link["pos"], rotated(link["quat"], point)))
        return [x, -z, y]

    def body_pos(self, name: str) -> list[float]:
        return self._point(name, (0, 0, 0))

    def site_pos(self, name: str) -> list[float]:
        site = named("site", name, self.model.sites)
        return self._point(site.body, site.pos)
