"""What all panels share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from . import _checks
from ._events import InputEvent

if TYPE_CHECKING:
    from .._model import Model

Callback = Callable[..., object]


class Panel:
    """One tile of a dashboard. Its settings go to the viewer, which has the code for each kind."""

    label = ""
    callback: Callback | None = None

    def __init__(self, kind: str, title: str | None, **settings: object) -> None:
        self.kind, self.title = kind, None if title is None else _checks.text("title", title)
        self.settings = settings

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title or self.label!r}>"

    def _describe(self, model: Model) -> dict[str, Any]:
        """Return the tile's JSON, or raise if the robot lacks what it names."""
        return {"kind": self.kind, "title": self.title, **self.settings}

    def _initial_inputs(self) -> list[InputEvent]:
        return []
