"""A design that has been checked."""

from __future__ import annotations

import dataclasses
import functools
import math
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .._arguments import named
from .._robot import RobotModel
from .._server import _Process
from ..client import Client
from ._diagnostics import Diagnostic, DiagnosticList
from ._parts import Camera, Motor, Part, Servo

if TYPE_CHECKING:
    from ._simulator import Simulator


@functools.cache
def _client_of(process: int) -> Client:
    return Client(_Process(["--port=0", "--memory"]).url, timeout=None, token="", retries=0)


def shared_client() -> Client:
    """Return the client of a private server, which lasts as long as this process."""
    return _client_of(os.getpid())


class Frame(NamedTuple):
    """A site in its link. The quaternion is [x, y, z, w]."""

    body: str
    pos: Sequence[float]
    quat: Sequence[float]


class Axis(NamedTuple):
    """A hinge or a slide: its places among qpos and qvel, and the degrees or metres in a unit of it."""

    q: int
    dof: int
    scale: float
    joint: Mapping[str, Any]

    @property
    def is_hinge(self) -> bool:
        return bool(self.joint["kind"] == "hinge")


@dataclasses.dataclass(frozen=True, repr=False)
class Model:
    """What `build()` returns, and all else takes."""

    name: str
    description: Mapping[str, Any]
    """The robot as the server takes it: give it to `World.spawn_robot`."""
    timestep: float
    peripherals: tuple[Part, ...]
    sites: Mapping[str, Frame]
    initial: Mapping[str, float]
    board: str | None
    diagnostics: DiagnosticList

    def __repr__(self) -> str:
        return f"<Model {self.name!r}>"

    @functools.cached_property
    def _mechanics(self) -> RobotModel:
        return shared_client().robot_model(self.description)

    @functools.cached_property
    def _axes(self) -> dict[str, Axis]:
        axes, q, dof = {}, 0, 0
        for joint in (each for link in self.description["links"] for each in link.get("joints", ())):
            if joint["kind"] in ("hinge", "slide") and "name" in joint:
                axes[joint["name"]] = Axis(q, dof, math.degrees(1) if joint["kind"] == "hinge" else 1.0, joint)
            positions, velocities = {"free": (7, 6), "ball": (4, 3)}.get(joint["kind"], (1, 1))
            q, dof = q + positions, dof + velocities
        return axes

    def _axis(self, joint: str) -> Axis:
        return named("joint", joint, self._axes)

    def _unit(self, joint: str) -> str:
        return "N·m" if self._axis(joint).is_hinge else "N"

    def _drive_of(self, joint: str) -> Servo | Motor | None:
        return next(
            (each for each in self.peripherals if isinstance(each, (Servo, Motor)) and each.joint == joint), None
        )

    def _start(self, pose: Mapping[str, float] | None = None) -> dict[str, float]:
        """Return the first positions by name, with those of a pose in degrees in their place."""
        return {**self.initial, **{joint: value / self._axis(joint).scale for joint, value in (pose or {}).items()}}

    def _scene(
        self, start: Mapping[str, float], dt: float, substeps: int = 1
    ) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """Return a config and the events of a world that has the robot as "robot", with its servos holding it still."""
        x, y, z = self.description.get("gravity", (0, 0, -9.81))
        config = {"dt": dt, "gravity": [x, z, -y], "container": False, "systems": {"rigid": {"substeps": substeps}}}
        servos = [each for each in self.peripherals if isinstance(each, Servo)]
        held = {each.name: min(max(start.get(each.joint, 0), min(each.travel)), max(each.travel)) for each in servos}
        spawn = {"type": "spawn_robot", "name": "robot", "model": self.description, "qpos": start}
        return config, [spawn, {"type": "set_controls", "target": {"name": "robot"}, "controls": held}]

    def simulator(self) -> Simulator:
        """Return the robot in a world of its own, to step with no firmware."""
        from ._simulator import Simulator

        return Simulator(self)

    @property
    def joint_names(self) -> list[str]:
        return [j["name"] for link in self.description["links"] for j in link.get("joints", ()) if "name" in j]

    @property
    def body_names(self) -> list[str]:
        return [link["name"] for link in self.description["links"] if "name" in link and not link.get("scenery")]

    @property
    def actuator_names(self) -> list[str]:
        return [each.get("name", "") for each in self.description["actuators"]]

    @property
    def sensor_names(self) -> list[str]:
        return [each.name for each in self.peripherals if each.kind not in ("servo", "dcmotor", "led", "camera")]

    @property
    def camera_names(self) -> list[str]:
        return [each.name for each in self.peripherals if isinstance(each, Camera)]

    @property
    def total_mass(self) -> float:
        return float(sum(link.get("mass", 0) for link in self.description["links"]))

    @property
    def warnings(self) -> list[Diagnostic]:
        return self.diagnostics.warnings

    def peripheral(self, name: str) -> Part:
        return named("part", name, {each.name: each for each in self.peripherals})

    def summary(self) -> str:
        counts = f"{len(self.body_names)} links, {len(self.joint_names)} joints, {len(self.peripherals)} parts"
        heading = f"{self.name}: {counts}, {self.total_mass:.3f} kg" + (f", on {self.board}" if self.board else "")
        return "\n  ".join([heading, *map(str, self.diagnostics)])
