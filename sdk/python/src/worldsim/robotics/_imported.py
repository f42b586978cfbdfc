"""A robot from a file, to put parts on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._robot_files import RobotFile
from ._design import Design, Joint, Site
from ._diagnostics import DiagnosticList
from ._model import shared_client
from ._parts import Bus, Pin


class ImportedRobot(Design):
    """Each `bind_` method is that of a built robot's joint or site, after the name of one."""

    def __init__(self, file: RobotFile, name: str | None, board: Any, realism: str, options: dict[str, Any]) -> None:
        self._bare = shared_client().robot_model(file, **options)._source["model"]
        super().__init__(name or self._bare.get("name", "robot"), board, realism, self._bare.get("timestep", 0.001))
        self._joints = {j["name"]: j for link in self._bare["links"] for j in link.get("joints", ()) if "name" in j}

    def _mechanism(self, problems: DiagnosticList) -> dict[str, Any]:
        return {"file": self._bare}

    @property
    def joints(self) -> list[str]:
        return list(self._joints)

    @property
    def bodies(self) -> list[str]:
        return [link["name"] for link in self._bare["links"] if "name" in link and not link.get("scenery")]

    @property
    def sites(self) -> list[str]:
        """Those that `add_site` has made."""
        return [name for name, _ in self._sites]

    def add_site(
        self,
        body: str,
        *,
        pos: Sequence[float] | None = None,
        euler: Sequence[float] | None = None,
        name: str | None = None,
    ) -> str:
        return self._add_site(body, name, pos, euler).name

    def _joint(self, name: str) -> Joint:
        bounds = self._joints.get(name, {}).get("range")
        return Joint(self, name, (bounds[0], bounds[1]) if bounds else None)

    def bind_servo(self, joint: str, pin: Pin | None = None, **options: Any) -> ImportedRobot:
        self._joint(joint).servo(pin, **options)
        return self

    def bind_motor(self, joint: str, **options: Any) -> ImportedRobot:
        self._joint(joint).motor(**options)
        return self

    def bind_encoder(self, joint: str, pins: Iterable[Pin], **options: Any) -> ImportedRobot:
        self._joint(joint).encoder(pins, **options)
        return self

    def bind_potentiometer(self, joint: str, pin: Pin, **options: Any) -> ImportedRobot:
        self._joint(joint).potentiometer(pin, **options)
        return self

    def bind_imu(self, site: str, bus: Bus, **options: Any) -> ImportedRobot:
        Site(self, site).imu(bus, **options)
        return self

    def bind_rangefinder(self, site: str, **options: Any) -> ImportedRobot:
        Site(self, site).rangefinder(**options)
        return self

    def bind_switch(self, site: str, pin: Pin, **options: Any) -> ImportedRobot:
        Site(self, site).switch(pin, **options)
        return self


def from_urdf(
    file: RobotFile, *, name: str | None = None, board: Any = None, realism: str = "typical", **options: Any
) -> ImportedRobot:
    """Read a path or some text. The options are those of `spawn_robot`, such as `base`."""
    return ImportedRobot(file, name, board, realism, {"format": "urdf", **options})


def from_mjcf(
    file: RobotFile, *, name: str | None = None, board: Any = None, realism: str = "typical", **options: Any
) -> ImportedRobot:
    """Like `from_urdf`."""
    return ImportedRobot(file, name, board, realism, {"format": "mjcf", **options})
