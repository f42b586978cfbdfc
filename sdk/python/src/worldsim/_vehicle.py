"""The handle to a car."""

from __future__ import annotations

from typing import Any

from ._things import Body


class Vehicle(Body):
    """One car, which is also the body of its chassis."""

    __slots__ = ()

    def state(self) -> dict[str, Any]:
        """Return its speed, wheels, inputs and progress."""
        return self._state("vehicles", "vehicle")

    def drive(
        self, *, up: bool = False, right: bool = False, down: bool = False, left: bool = False, reset: bool = False
    ) -> None:
        """Hold these inputs, and let the others go."""
        self._send("set_controls", up=up, right=right, down=down, left=left, reset=reset)
