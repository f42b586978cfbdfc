"""Panels that give the board inputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..._arguments import number
from .._parts import Microphone, Pin
from . import _checks
from ._events import InputEvent
from ._panel import Callback, Panel

if TYPE_CHECKING:
    from .._model import Model


def microphones_of(model: Model) -> list[str]:
    return [part.name for part in model.peripherals if isinstance(part, Microphone)]


class _Control(Panel):
    """It acts on a pin or a UART, or calls Python, or both."""

    def _connect(self, label: str, port: tuple[str, object], callback: tuple[str, Callback | None]) -> None:
        """`port` and `callback` are each the name of an argument and its value."""
        self.label, self.callback = _checks.text("label", label), callback[1]
        if port[1] is None and self.callback is None:
            raise ValueError(f"{label!r} would do nothing; give it {port[0]} or {callback[0]}")
        if self.callback is not None and not callable(self.callback):
            raise TypeError(f"{callback[0]} is {self.callback!r:.80}; it must be a function")
        self.target = None if port[1] is None else _checks.port(*port)
        self.settings.update(label=label, target=self.target)

    def _at_start(self, kind: str, value: float) -> list[InputEvent]:
        return [] if self.target is None else [InputEvent(0, kind, self.target, value)]


class ButtonPanel(_Control):
    """Its pin rests at the level of `pull`, and has the other while it is held.

    `hold` is the shortest press in simulated seconds, 0.05 by default, so that firmware sees a quick click.
    """

    def __init__(
        self,
        label: str,
        *,
        pin: int | Pin | None = None,
        pull: str = "up",
        on_press: Callback | None = None,
        title: str | None = None,
        hold: float | None = None,
    ) -> None:
        if pull not in ("up", "down"):
            raise ValueError(f"pull is {pull!r:.80}; it must be 'up' or 'down'")
        self.idle = int(pull == "up")
        super().__init__("button", title, idle=self.idle, hold=0.05 if hold is None else _checks.positive("hold", hold))
        self._connect(label, ("pin", pin), ("on_press", on_press))

    def _initial_inputs(self) -> list[InputEvent]:
        return self._at_start("pin", self.idle)


class TogglePanel(_Control):
    """A switch that holds its pin high or low."""

    def __init__(
        self,
        label: str,
        *,
        pin: int | Pin | None = None,
        initial: bool = False,
        on_change: Callback | None = None,
        title: str | None = None,
    ) -> None:
        if initial not in (False, True):
            raise ValueError(f"initial is {initial!r:.80}; it must be True or False")
        self.initial = bool(initial)
        super().__init__("toggle", title, initial=self.initial)
        self._connect(label, ("pin", pin), ("on_change", on_change))

    def _initial_inputs(self) -> list[InputEvent]:
        return self._at_start("pin", self.initial)


class SliderPanel(_Control):
    """A number, which is in volts on a pin. It starts at `initial`, or else at `low`."""

    def __init__(
        self,
        label: str,
        *,
        pin: int | Pin | None = None,
        low: float = 0.0,
        high: float = 3.3,
        initial: float | None = None,
        on_change: Callback | None = None,
        title: str | None = None,
        unit: str = "",
    ) -> None:
        ends = _checks.span(low, high)
        self.initial = ends[0] if initial is None else number("initial", initial, *ends)
        super().__init__("slider", title, range=list(ends), initial=self.initial, unit=_checks.text("unit", unit))
        self._connect(label, ("pin", pin), ("on_change", on_change))

    def _initial_inputs(self) -> list[InputEvent]:
        return self._at_start("analog", self.initial)


class TextInputPanel(_Control):
    """A line of text for a UART, or for `on_submit` in its place."""

    def __init__(
        self,
        label: str,
        *,
        uart: int | None = 0,
        on_submit: Callback | None = None,
        title: str | None = None,
        placeholder: str = "",
        newline: bool = True,
        clear: bool = True,
    ) -> None:
        hint = _checks.text("placeholder", placeholder)
        super().__init__("text", title, placeholder=hint, newline=bool(newline), clear=bool(clear))
        self._connect(label, ("uart", uart if on_submit is None else None), ("on_submit", on_submit))


class SpeakPanel(Panel):
    """Words for a microphone to hear: typed ones, and a button for each of `suggestions`."""

    def __init__(
        self,
        microphone: str,
        *,
        title: str | None = None,
        amplitude: float = 0.8,
        duration: float = 0.4,
        suggestions: Sequence[str] = (),
    ) -> None:
        self.microphone = _checks.text("microphone", microphone)
        super().__init__(
            "speak",
            title,
            microphone=microphone,
            amplitude=number("amplitude", amplitude, 0, 1),
            duration=_checks.positive("duration", duration),
            suggestions=_checks.texts("suggestions", suggestions),
        )

    def _describe(self, model: Model) -> dict[str, Any]:
        _checks.among("microphone", self.microphone, microphones_of(model))
        return super()._describe(model)


class TunablePanel(Panel):
    """A slider for each of these tunables, or for all that the board has."""

    def __init__(self, names: Sequence[str] | None = None, *, title: str | None = "tunables") -> None:
        super().__init__("tunables", title, names=None if names is None else _checks.texts("names", names))
