"""A camera's frame, for firmware that uses NumPy and for firmware that loops over pixels."""

from __future__ import annotations

from typing import Any

import numpy as np


class Frame(np.ndarray):
    """An array of (height, width, 3) bytes. `frame[y][x]` is a tuple of ints, so that sums of it do not wrap."""

    buf = b""
    """Empty in an array that is derived from a frame."""
    width: int
    height: int

    def __new__(cls, buf: bytes, width: int, height: int) -> Frame:
        frame = np.frombuffer(bytearray(buf), np.uint8).reshape(height, width, 3).view(cls)
        frame.buf, frame.width, frame.height = buf, width, height
        return frame

    def __getitem__(self, key: Any) -> Any:
        part = self.to_numpy()[key]
        return tuple(map(tuple, part.tolist())) if self.buf and isinstance(key, int) else part

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        return tuple(self[y, x].tolist())

    def to_numpy(self) -> Any:
        return self.view(np.ndarray)


def _plain(value: Any) -> Any:
    return value.to_numpy() if isinstance(value, Frame) else value
