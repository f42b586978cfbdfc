from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._errors import WorldSimError


class _Unknown(KeyError, ValueError):
    __str__ = ValueError.__str__  # a KeyError would put the message in quotes


class UnknownEntityError(_Unknown):
    """No entity has an id."""


class UnknownComponentError(_Unknown):
    """The world, or the entity, has no such component."""


@dataclass(frozen=True)
class TickFailure:
    table_id: str
    """The archetype's components, or "" if the server failed the tick."""
    error: Exception


class TickExecutionError(RuntimeError):
    """A tick failed, and nothing of it was written. It is safe to step again."""

    def __init__(self, phase: str, failures: Sequence[TickFailure]) -> None:
        super().__init__(phase, tuple(failures))
        self.phase, self.failures = phase, tuple(failures)

    def __str__(self) -> str:
        causes = (f"[{each.table_id}] {each.error!r}" if each.table_id else str(each.error) for each in self.failures)
        return f"the tick was not written: {'; '.join(causes)}"


_BY_CODE = {
    "unknown_entity": UnknownEntityError,
    "unknown_component": UnknownComponentError,
    "forbidden": PermissionError,
    "quota_exceeded": PermissionError,
    **dict.fromkeys(("bad_events", "event_failed", "component_redefined"), ValueError),
}


def translated(failure: WorldSimError) -> Exception:
    """Return the exception that this package documents for a refusal of the server's."""
    if failure.code in ("tick_failed", "world_moved"):
        return TickExecutionError("compute" if failure.code == "tick_failed" else "commit", [TickFailure("", failure)])
    return _BY_CODE[failure.code](failure.message) if failure.code in _BY_CODE else failure
