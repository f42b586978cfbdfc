"""A handle to a world's grid."""

from __future__ import annotations

import base64
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._columns import decode
from ._errors import warn_of
from ._picture import Picture
from ._text import read_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._world import World

    Cells = NDArray[np.float32]


def cells_of(reply: Mapping[str, Any]) -> Cells:
    window = reply["window"]
    return decode(reply["cells"], "<f4").reshape(reply["channels"], -(-window["rows"] // window["stride"]), -1)


def cells_event(cells: ArrayLike, shape: tuple[int, int, int], what: str) -> dict[str, Any]:
    import numpy as np

    values = np.asarray(cells, "<f4")
    if values.shape not in (shape, shape[1:] if shape[0] == 1 else None):
        raise ValueError(f"{what} has the shape {values.shape}; it must be {shape}: channels, rows and columns")
    return {"type": "set_grid_cells", "cells": base64.b64encode(values.tobytes()).decode()}


class Grid:
    """A world's cellular automaton. Changes apply at once, and `World.step` takes a generation a tick.

    A `window` is any of `row`, `col`, `rows`, `cols` and `stride`. Keyword `fields` are those of the event.
    """

    __slots__ = ("world",)

    def __init__(self, world: World) -> None:
        self.world = world

    def __repr__(self) -> str:
        return f"<Grid of {self.world.id}>"

    def _repr_png_(self) -> bytes:
        return bytes(self.picture())

    def _report(self) -> dict[str, Any]:
        return self.world._get("grid", rows=1, cols=1)

    def _apply(self, kind: str, /, **fields: Any) -> None:
        path = self.world._path("events", strict=True)
        reply = self.world.client._http.json("POST", path, {"events": [{"type": kind, **fields}], "now": True})
        warn_of(reply.get("warnings", ()))

    def cells(self, *, at_tick: int | None = None, **window: int) -> Cells:
        """Return the cells as they are or as they were: shape (channels, rows, columns)."""
        return cells_of(self.world._get("grid", at_tick=at_tick, strict=True, **window))

    @property
    def population(self) -> int:
        """Cells of the shown channel that are at least a half."""
        return int(self._report()["population"])

    @property
    def mass(self) -> float:
        """The sum of the shown channel."""
        return float(self._report()["mass"])

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._report()["params"] or {})

    def picture(self, *, at_tick: int | None = None, **window: int) -> Picture:
        """Draw the grid in its palette, a pixel to a cell."""
        path = self.world._path("grid.png", at_tick=at_tick, strict=True, **window)
        return Picture(self.world.client._http.raw("GET", path))

    def rle(self, *, at_tick: int | None = None) -> str:
        """Return a grid of two states as a pattern file."""
        return bytes(self.world.client._http.raw("GET", self.world._path("grid.rle", at_tick=at_tick))).decode()

    def set_cells(self, cells: ArrayLike) -> None:
        """Set them all, each from 0 to 1. A grid of one channel also takes the shape (rows, columns)."""
        report = self._report()
        event = cells_event(cells, (report["channels"], report["height"], report["width"]), "cells")
        self._apply(event.pop("type"), **event)

    def load_pattern(self, pattern: str | os.PathLike[str], at: Sequence[int] | None = None, **fields: Any) -> None:
        """Add a pattern, given as text or as a `Path`, with its middle at a row and a column."""
        self._apply("load_pattern", text=pattern if isinstance(pattern, str) else read_text(pattern), at=at, **fields)

    def paint(self, row: int, col: int, **fields: Any) -> None:
        self._apply("paint_grid", row=row, col=col, **fields)

    def set_params(self, **params: float | str | Sequence[float]) -> None:
        self._apply("set_grid_params", params=params)

    def reset(self, **fields: Any) -> None:
        """Start again, with any other `rule`, `preset`, `width`, `height` or `seed`; or give the world a grid."""
        self._apply("reset_grid", **fields)
