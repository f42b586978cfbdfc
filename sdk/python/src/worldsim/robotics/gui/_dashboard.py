"""Panels, put together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..._arguments import number, whole
from . import _checks
from ._controls import SpeakPanel, TextInputPanel, TunablePanel, microphones_of
from ._events import EventLog, InputEvent, InputScript
from ._panel import Callback, Panel
from ._readouts import CameraPanel, LogPanel, MeterPanel, StatusPanel, TracePanel, ValuePanel

if TYPE_CHECKING:
    from .._model import Model


def _default_panels(model: Model) -> list[Panel]:
    most_traces = 6  # the viewer has that many colours
    panels: list[Panel] = [*map(CameraPanel, model.camera_names), LogPanel()]
    if hinges := {name: f"{name}.angle_deg" for name, axis in model._axes.items() if axis.is_hinge}:
        panels.append(TracePanel(list(hinges.values())[:most_traces]))
        panels.append(ValuePanel(hinges, title="joints", fmt="{:.1f}°"))
    for name in microphones_of(model):
        panels += [MeterPanel(f"{name}.level"), SpeakPanel(name)]
    return [*panels, StatusPanel(), TextInputPanel("serial input"), TunablePanel()]


class Dashboard:
    """The tiles beside the 3D view, in rows of `columns`. With no panels, it shows what the robot has.

    `speed` is simulated seconds in a real one, or 0 for no limit. `fps` is the most refreshes in a second, of which the
    viewer makes at most ten. `script` acts beside the user, and `events` has the inputs of both in the last run.
    `callbacks` has those that were given, and each panel's under its label, with " #2" and so on after one that is
    taken. `scene` and `scene_size` change nothing, since the 3D view is always there.
    """

    def __init__(
        self,
        panels: Sequence[Panel] | None = None,
        *,
        columns: int = 3,
        fps: float = 30.0,
        speed: float = 1.0,
        title: str | None = None,
        script: InputScript | None = None,
        callbacks: Mapping[str, Callback] | None = None,
        scene: str | None = "auto",
        scene_size: tuple[int, int] = (460, 345),
    ) -> None:
        if script is not None and not isinstance(script, InputScript):
            raise TypeError(f"script is {script!r:.80}; it must be an InputScript, such as a log's to_script()")
        if isinstance(panels, Panel):
            raise TypeError(f"panels is {panels!r}; it must be a list of panels")
        self.panels = None if panels is None else list(panels)
        self.columns, self.fps = whole("columns", columns), _checks.positive("fps", fps)
        self.speed, self.title = number("speed", speed, 0), title and _checks.text("title", title)
        self.script, self.events, self.callbacks = script, EventLog(), dict(callbacks or {})
        for name, callback in self.callbacks.items():
            if not isinstance(name, str) or not callable(callback):
                raise TypeError(f"callbacks has {name!r:.80}: {callback!r:.80}; it must have functions, by name")
        self._calls: dict[Panel, str] = {}
        for index, panel in enumerate(self.panels or ()):
            if not isinstance(panel, Panel):
                raise TypeError(f"panels[{index}] is {panel!r:.80}; it must be a panel, such as LogPanel()")
            if panel.callback is not None:
                self._calls[panel] = self._register(panel.label, panel.callback)

    def _register(self, label: str, callback: Callback) -> str:
        name, uses = label, 1
        while not name or name in self.callbacks:
            name = f"{label} #{(uses := uses + 1)}"
        self.callbacks[name] = callback
        return name

    def _describe(self, model: Model) -> dict[str, Any]:
        """Return the JSON from which the viewer builds the tiles."""
        panels = _default_panels(model) if self.panels is None else self.panels
        tiles = [
            {**panel._describe(model), **({"call": self._calls[panel]} if panel in self._calls else {})}
            for panel in panels
            if panel.kind
        ]
        return {"title": self.title or model.name, "columns": self.columns, "fps": self.fps, "panels": tiles}

    def _initial_inputs(self) -> list[InputEvent]:
        """Return what puts the pins of the toggles, sliders and buttons in their first states."""
        return [event for panel in self.panels or () for event in panel._initial_inputs()]
