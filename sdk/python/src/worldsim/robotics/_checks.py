"""What a scenario requires of its signals."""

from __future__ import annotations

import dataclasses
import math
from typing import Any, Protocol

from ._metrics import settling_time
from ._trace import Trace


@dataclasses.dataclass(frozen=True)
class CheckResult:
    name: str
    passed: bool
    detail: str

    def __str__(self) -> str:
        return f"{'PASS' if self.passed else 'FAIL'} {self.name}: {self.detail}"

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


class Check(Protocol):
    def evaluate(self, trace: Trace) -> CheckResult: ...


def _window(trace: Trace, signal: str, start: float, end: float) -> tuple[list[float], list[float]]:
    slack = 1e-9
    pairs = [(t, x) for t, x in zip(trace.time, trace.column(signal)) if start - slack <= t <= end + slack]
    return [t for t, _ in pairs], [x for _, x in pairs]


@dataclasses.dataclass(frozen=True)
class Settles:
    """Between `start` and `by`, it enters the band and stays there. What comes later does not count."""

    name: str
    signal: str
    target: float
    within: float
    start: float
    by: float | None

    def evaluate(self, trace: Trace) -> CheckResult:
        times, values = _window(trace, self.signal, self.start, math.inf if self.by is None else self.by)
        # A run ends on the nearest tick, which may be just before `by`.
        slack = (trace.time[-1] - trace.time[-2]) / 2 if len(trace) > 1 else 0
        if not times or (self.by is not None and trace.time[-1] < self.by - slack):
            return CheckResult(self.name, False, f"the trace ends at {trace.time[-1]:g} s, or has no sample then")
        figures = f"it is {values[-1]:.4g} at {times[-1]:g} s"
        if self.start:
            figures += f", and was up to {max(abs(x - self.target) for x in values):.4g} off"
        if (settled := settling_time(times, values, self.target, self.within)) is None:
            return CheckResult(self.name, False, f"still {abs(values[-1] - self.target):.4g} off; {figures}")
        return CheckResult(self.name, True, f"in the band from {settled:g} s; {figures}")


@dataclasses.dataclass(frozen=True)
class Bounded:
    """From `start` on it is from `low` to `high`. With no start, only its last value counts."""

    name: str
    signal: str
    low: float
    high: float
    start: float | None

    def evaluate(self, trace: Trace) -> CheckResult:
        times, values = _window(trace, self.signal, trace.time[-1] if self.start is None else self.start, math.inf)
        if not times:
            return CheckResult(self.name, False, f"the trace ends at {trace.time[-1]:g} s")
        time, worst = max(zip(times, values), key=lambda pair: max(self.low - pair[1], pair[1] - self.high))
        return CheckResult(self.name, self.low <= worst <= self.high, f"at worst it is {worst:.4g}, at {time:g} s")
