"""Panels that only show. Sizes are in pixels, and a tile is never wider than its column."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..._arguments import number, whole
from . import _checks
from ._panel import Panel

if TYPE_CHECKING:
    from .._model import Model

_FORMAT = re.compile(r"([^{}]*)\{0?(?::[<>^]?([-+ ]?)\d*(?:\.(\d\d?))?([efgd%]?))?\}([^{}]*)")


def _format_of(fmt: str) -> dict[str, object]:
    """Take a format apart, since it is the browser that applies it. The column does the padding."""
    if not (match := _FORMAT.fullmatch(_checks.text("fmt", fmt))):
        raise ValueError(f"fmt is {fmt!r:.80}; it must have one field such as {{:+.3f}}, of the type f, e, g, d or %")
    before, sign, digits, style, after = match.groups()
    places = 0 if style == "d" else int(digits or 6)
    style = "f" if style == "d" else style or "g"
    return {"before": before, "plus": sign == "+", "digits": places, "style": style, "after": after}


def _some(signals: list[str]) -> list[str]:
    if not signals:
        raise ValueError("signals is empty; it must name some, such as 'shoulder.angle_deg'")
    return signals


class CameraPanel(Panel):
    """The picture of one of the robot's cameras, within `width` and `height` if they are given."""

    def __init__(
        self, camera: str, *, width: int | None = None, height: int | None = None, title: str | None = None
    ) -> None:
        self.camera = _checks.text("camera", camera)
        given = {"width": width, "height": height}
        size = {name: whole(name, side) for name, side in given.items() if side is not None}
        super().__init__("camera", camera if title is None else title, camera=camera, **size)

    def _describe(self, model: Model) -> dict[str, Any]:
        _checks.among("camera", self.camera, model.camera_names)
        return super()._describe(model)


class ValuePanel(Panel):
    """Signals as numbers. A mapping goes from each label to its signal."""

    def __init__(
        self, signals: Sequence[str] | Mapping[str, str], *, title: str | None = "values", fmt: str = "{:+9.3f}"
    ) -> None:
        labels = _some(_checks.texts("signals", signals))
        names = _checks.texts("signals", signals.values()) if isinstance(signals, Mapping) else labels
        rows = [{"label": label, "signal": name} for label, name in zip(labels, names)]
        super().__init__("values", title, rows=rows, format=_format_of(fmt))


class MeterPanel(Panel):
    """A signal as a bar from `low` to `high`, which changes colour above `warn_above`."""

    def __init__(
        self,
        signal: str,
        *,
        low: float = 0.0,
        high: float = 1.0,
        title: str | None = None,
        width: int = 220,
        height: int = 22,
        warn_above: float | None = None,
        unit: str = "",
    ) -> None:
        super().__init__(
            "meter",
            title,
            signal=_checks.text("signal", signal),
            range=list(_checks.span(low, high)),
            width=whole("width", width),
            height=whole("height", height),
            warn_above=None if warn_above is None else number("warn_above", warn_above),
            unit=_checks.text("unit", unit),
        )


class TracePanel(Panel):
    """Signals against the last `window` seconds of simulated time. An end that is not given follows the values."""

    def __init__(
        self,
        signals: Sequence[str],
        *,
        window: float = 5.0,
        low: float | None = None,
        high: float | None = None,
        title: str | None = None,
        width: int = 320,
        height: int = 140,
    ) -> None:
        if low is not None and high is not None:
            _checks.span(low, high)
        super().__init__(
            "trace",
            title,
            signals=_some(_checks.texts("signals", signals)),
            window=_checks.positive("window", window),
            range=[None if end is None else number(name, end) for name, end in (("low", low), ("high", high))],
            width=whole("width", width),
            height=whole("height", height),
        )


class LogPanel(Panel):
    """What the firmware printed, in a box `lines` high and at most `width` characters wide."""

    def __init__(self, *, title: str | None = "firmware log", lines: int = 10, width: int = 52) -> None:
        super().__init__("log", title, lines=whole("lines", lines), characters=whole("width", width))


class StatusPanel(Panel):
    """The board, the simulated time, and how fast it passes."""

    def __init__(self, *, title: str | None = None) -> None:
        super().__init__("status", title)


class ScenePanel(Panel):
    """It adds no tile, since the 3D view is always there."""

    def __init__(
        self, *, width: int = 480, height: int = 360, title: str | None = "scene", camera: int | str = -1
    ) -> None:
        super().__init__("", title)


class ControlPanel(Panel):
    """It adds no tile: the pace is the dashboard's `speed`."""

    def __init__(self, *, title: str | None = "playback", speeds: Sequence[float] = (0.0, 0.25, 1.0, 4.0)) -> None:
        super().__init__("", title)
