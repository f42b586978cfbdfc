"""The signals of a run over time."""

from __future__ import annotations

import array
import csv
import difflib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any


class UnknownSignal(KeyError):
    def __init__(self, name: str, known: Sequence[str]) -> None:
        nearest = difflib.get_close_matches(str(name), known, 5, 0.4)
        hint = f"the nearest are {nearest}" if nearest else f"the first are {list(known[:5])}"
        super().__init__(f"no signal is named {name!r:.80}; {hint}, of {len(known)} in all")


def as_series(values: Sequence[float]) -> Any:
    """Return a NumPy array, or a list where there is no NumPy."""
    try:
        import numpy
    except ImportError:
        return list(values)
    return numpy.array(values)


class Trace:
    """Samples, each of the time and then of every signal."""

    def __init__(self, signals: Sequence[str], samples: bytes | bytearray) -> None:
        self.signals, self._numbers, self._width = list(signals), array.array("d", bytes(samples)), len(signals) + 1

    def __len__(self) -> int:
        return len(self._numbers) // self._width

    @property
    def time(self) -> Sequence[float]:
        return self._numbers[:: self._width]

    def column(self, name: str) -> Sequence[float]:
        if name not in self.signals:
            raise UnknownSignal(name, self.signals)
        return self._numbers[1 + self.signals.index(name) :: self._width]

    def _positions(self, joints: Sequence[str]) -> list[list[float]]:
        """Return the robot's qpos at each sample, from its joints' kinds. Their signals come first."""
        places, at = list[int](), 1
        for kind in joints:
            positions, signals = {"hinge": (1, 4), "slide": (1, 2), "ball": (4, 4), "free": (7, 7)}[kind]
            places, at = [*places, *range(at, at + positions)], at + signals
        return [[self._numbers[row + i] for i in places] for row in range(0, len(self._numbers), self._width)]

    def _digest(self, joints: Sequence[str]) -> str:
        numbers = array.array("d", (x for row in self._positions(joints) for x in row))
        return hashlib.sha256(numbers).hexdigest()[:16]

    def save_csv(self, path: str | os.PathLike[str], signals: Sequence[str]) -> Path:
        columns = [self.time, *map(self.column, signals)]
        with Path(path).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            # A spreadsheet would run a name that begins like a formula.
            writer.writerow(["time", *("'" + name if name[0] in "=+-@\t\r" else name for name in signals)])
            writer.writerows(zip(*columns))
        return Path(path)
