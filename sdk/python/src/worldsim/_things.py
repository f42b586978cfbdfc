"""Handles to the bodies, joints and sources of a world."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._columns import Floats, Vector
    from ._world import World


class _Thing:
    __slots__ = ("id", "world")

    def __init__(self, world: World, id: int) -> None:
        self.world, self.id = world, id

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id} of world {self.world.id}>"

    def _send(self, kind: str, **fields: Any) -> None:
        self.world.apply({"type": kind, "target": {"id": self.id}, **fields})

    def _state(self, route: str, what: str) -> dict[str, Any]:
        for thing in self.world._get(route)[route]:
            if thing["id"] == self.id:
                return dict(thing)
        raise LookupError(f"world {self.world.id} has no {what} with id {self.id}")

    def remove(self) -> None:
        self._send("remove")


class Body(_Thing):
    """One rigid body. Each read asks the server, so take `World.bodies` to read many."""

    __slots__ = ()

    def _read(self, vector: str) -> Floats:
        bodies = self.world.bodies
        rows: Floats = getattr(bodies, vector)[bodies["id"] == self.id]
        if len(rows) == 0:
            raise LookupError(f"world {self.world.id} has no body with id {self.id}")
        return rows.ravel()

    @property
    def pos(self) -> Floats:
        """Shape (3,), m."""
        return self._read("pos")

    @property
    def vel(self) -> Floats:
        """Shape (3,), m/s."""
        return self._read("vel")

    @property
    def quat(self) -> Floats:
        """Shape (4,), as x, y, z, w."""
        return self._read("quat")

    @property
    def angvel(self) -> Floats:
        """Shape (3,), rad/s."""
        return self._read("angvel")

    def set(self, **fields: Any) -> None:
        """Set any of pos, quat, vel, angvel, temperature and mass."""
        self._send("set_body", **fields)

    def apply_force(self, force: Vector | None = None, ticks: int = 1, **fields: Any) -> None:
        """Push with a force in N for the next ticks. The fields are `torque` and `at`."""
        self._send("apply_force", force=force, ticks=ticks, **fields)

    def apply_impulse(self, impulse: Vector | None = None, **fields: Any) -> None:
        """Strike with an impulse in N·s. The fields are `torque` and `at`."""
        self._send("apply_impulse", impulse=impulse, **fields)


class Joint(_Thing):
    """One joint. Its position is an angle in rad or a length in m."""

    __slots__ = ()

    def state(self) -> dict[str, Any]:
        """Return its position, velocity, anchors, force and torque."""
        return self._state("joints", "joint")

    @property
    def position(self) -> float:
        return float(self.state()["position"])

    @property
    def velocity(self) -> float:
        return float(self.state()["velocity"])

    def set_motor(self, **fields: float) -> None:
        """Set one of torque, velocity and position, and if wanted max_force."""
        self._send("set_motor", **fields)


class Source(_Thing):
    """An emitter, a drain or a heat source."""

    __slots__ = ()

    def state(self) -> dict[str, Any]:
        """Return its settings, and the temperature, volume and heat of the water that has passed it."""
        return self._state("sources", "source")

    def set(self, **fields: float) -> None:
        """Set any of flow, temperature and power_watts that it has."""
        self._send("set_source", **fields)
