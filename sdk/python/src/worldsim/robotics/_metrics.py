"""How a signal answers a step."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any


def settling_time(times: Sequence[float], values: Sequence[float], target: float, within: float) -> float | None:
    """Return when it enters the band for good, or None if it ends outside."""
    inside = next((i + 1 for i in reversed(range(len(values))) if not abs(values[i] - target) <= within), 0)
    return float(times[inside]) if inside < len(values) else None


def _shown(value: float | None, unit: str = "") -> str:
    return "never" if value is None else f"{value:.3f}{unit}"


@dataclasses.dataclass(frozen=True)
class StepMetrics:
    signal: str
    target: float
    tolerance: float
    rise_time: float | None
    """From 10% to 90% of the step, s."""
    overshoot_pct: float
    settling_time: float | None
    steady_state_error: float
    """The mean over the last tenth."""
    rms_error: float
    final: float

    @classmethod
    def _of(
        cls, signal: str, times: Sequence[float], values: Sequence[float], target: float, tolerance: float
    ) -> StepMetrics:
        step = target - values[0]
        shares = [(value - values[0]) / step for value in values] if step else [1.0]
        low, high = (next((t for t, share in zip(times, shares) if share >= level), None) for level in (0.1, 0.9))
        tail = values[-max(len(values) // 10, 1) :]
        return cls(
            signal,
            target,
            tolerance,
            None if low is None or high is None else float(high - low),
            float(100 * max(max(shares) - 1, 0)),
            settling_time(times, values, target, tolerance),
            float(sum(tail) / len(tail) - target),
            math.sqrt(sum((value - target) ** 2 for value in values) / len(values)),
            float(values[-1]),
        )

    def __str__(self) -> str:
        return (
            f"{self.signal} to {self.target:g} ± {self.tolerance:g}: rise {_shown(self.rise_time, ' s')}, "
            f"overshoot {self.overshoot_pct:.1f}%, settles {_shown(self.settling_time, ' s')}, ends at {self.final:.3f}"
        )

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)
