"""Handles to robots, in a world and by themselves. Their own vectors have z up, and their quaternions w first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Union

from ._errors import warn_of
from ._things import Body, _Thing

if TYPE_CHECKING:
    from ._columns import Vector
    from .client import Client

    Values = Union[Sequence[float], Mapping[str, Any], Any]
    """All of a robot's numbers of one kind, or some of them by name."""


class Robot(_Thing):
    """One robot in a world. Each read asks the server, so take `state()` to read much."""

    __slots__ = ()

    def state(self) -> dict[str, Any]:
        """Return its qpos, qvel, joints, actuators, links and sensors."""
        return self._state("robots", "robot")

    @property
    def qpos(self) -> list[float]:
        return list(self.state()["qpos"])

    @property
    def qvel(self) -> list[float]:
        return list(self.state()["qvel"])

    def _named(self, part: str, name: str) -> dict[str, Any]:
        named = {each["name"]: each for each in reversed(self.state()[part])}
        if name not in named:
            raise KeyError(f"{name!r} is not among the robot's {part}, which are {sorted(filter(None, named))!s:.400}")
        return dict(named[name])

    def link(self, name: str) -> Body:
        return Body(self.world, self._named("links", name)["id"])

    def sensor(self, name: str) -> list[float]:
        return list(self._named("sensors", name)["value"])

    def set(self, **fields: Any) -> None:
        """Set any of qpos, qvel, keyframe, pos and quat."""
        self._send("set_robot", **fields)

    def set_controls(self, controls: Values | None = None, **motors: Values) -> None:
        """Set actuators, or drive joints by `torque`, `velocity` or `position`."""
        self._send("set_controls", controls=controls, **motors)


class RobotModel:
    """A robot's mechanics, with no world. `Client.robot_model` makes one."""

    def __init__(self, client: Client, source: Mapping[str, Any]) -> None:
        self._client, self._source = client, source
        self._source = {"model": self._ask("dynamics", with_model=True)["model"]}  # so that no file is sent again

    def _ask(self, route: str, **fields: Any) -> dict[str, Any]:
        reply = self._client._http.json("POST", f"/v1/robots/{route}?strict=true", {**self._source, **fields})
        warn_of(reply.pop("warnings", ()))
        return reply

    def dynamics(self, qpos: Values | None = None, qvel: Values | None = None, **fields: Any) -> dict[str, Any]:
        """Return the links' poses, the mass matrix, the forces and qacc. The fields are `torque` and `gravity`."""
        return self._ask("dynamics", qpos=qpos, qvel=qvel, **fields)

    def jacobian(self, body: str, qpos: Values | None = None, point: Vector = (0, 0, 0)) -> dict[str, Any]:
        """Return the `pos` of a point of a link, and its `linear` and `angular` Jacobians, each of shape (3, nv)."""
        return dict(self.dynamics(qpos, jacobians=[{"body": body, "point": point}])["jacobians"][0])

    def ik(self, body: str, position: Vector, **fields: Any) -> dict[str, Any]:
        """Return the `qpos` that comes nearest, and whether it `reached`. The fields are the route's."""
        return self._ask("ik", body=body, position=position, **fields)

    def loads(self, body: str | None = None, point: Vector = (0, 0, 0), **fields: Any) -> dict[str, Any]:
        """Return the most that gravity asks of each of the `joints`, and the `payload` that a point can carry."""
        return self._ask("loads", payload=None if body is None else {"body": body, "point": point}, **fields)
