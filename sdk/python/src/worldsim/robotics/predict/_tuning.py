"""PID gains, from many copies of a robot that the server steps together."""

from __future__ import annotations

import dataclasses
import itertools
import math
import struct
from collections.abc import Mapping, Sequence
from typing import Any

from ..._arguments import checked, named
from ..._scene import scene_text
from ..._transport import path_of
from .._metrics import StepMetrics
from .._model import Model, shared_client
from .._parts import Servo

_LONGEST_SUBSTEP = 0.0025  # s


@dataclasses.dataclass(frozen=True)
class PIDGains:
    """They turn an error in degrees into an effort from -1 to 1: a motor's duty, or a servo's whole travel."""

    kp: float
    ki: float = 0.0
    kd: float = 0.0

    def to_dict(self) -> dict[str, float]:
        return dataclasses.asdict(self)


@dataclasses.dataclass(frozen=True)
class Prediction:
    signal: str
    target: float
    metrics: StepMetrics
    gains: PIDGains
    unmet: str | None = None
    """What the best gains that were found still fail at."""

    @property
    def settling_time(self) -> float | None:
        return self.metrics.settling_time

    @property
    def overshoot_pct(self) -> float:
        return self.metrics.overshoot_pct

    @property
    def final(self) -> float:
        return self.metrics.final

    @property
    def acceptable(self) -> bool:
        return self.unmet is None

    def __str__(self) -> str:
        gains = ", ".join(f"{name} {value:.4g}" for name, value in self.gains.to_dict().items())
        return f"{gains}: {self.metrics}" + (f"; but {self.unmet}" if self.unmet else "")

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def _task(
    model: Model, joint: str, actuator: str, target: float, start: Mapping[str, float] | None, period: float
) -> dict[str, Any]:
    """Return the task whose action is the gains. The integral stands still while the output is saturated."""
    axis, index = (
        model._axis(joint),
        named("actuator", actuator, {name: i for i, name in enumerate(model.actuator_names)}),
    )
    low, high = model.description["actuators"][index].get("control_range", (-1, 1))
    if any(isinstance(each, Servo) and each.name == actuator for each in model.peripherals):
        low, high = model.peripheral(actuator).travel  # type: ignore[attr-defined]
    ticks = math.ceil(period / 0.02)
    config, events = model._scene(model._start(start), period / ticks, math.ceil(period / ticks / _LONGEST_SUBSTEP))
    angle, output = f"robot('robot').qpos[{axis.q}] * {axis.scale!r}", "dot(action, [error, integral, rate])"
    return {
        "scene": scene_text({"world": config, "events": events}),
        "action_low": [-1e30] * 3,
        "action_high": [1e30] * 3,
        "randomize": {"error": f"{target!r} - {angle}", "integral": "0"},
        "actions": {
            "rate": f"({target!r} - {angle} - error) / {period!r}",
            "error": f"{target!r} - {angle}",
            "integral": f"integral + (abs({output}) < 1 ? error * {period!r} : 0)",
            f"robot('robot').controls[{index}]": f"{low!r} + {(high - low) / 2!r} * (1 + clamp({output}, -1, 1))",
        },
        "observations": [angle],
        "ticks_per_step": ticks,
    }


def _responses(task: Mapping[str, Any], trials: Sequence[PIDGains], steps: int) -> list[Sequence[float]]:
    """Return each trial's angles, from before the first step."""
    http, n = shared_client()._http, len(trials)
    path = path_of("envs", http.json("POST", "/v1/envs", {"task": task, "count": n, "autoreset": "disabled"})["id"])
    actions = struct.pack(f"<{3 * n}f", *(x for each in trials for x in dataclasses.astuple(each)))
    try:
        replies = [http.raw("POST", f"{path}/reset", b"{}")]
        replies += [http.raw("POST", f"{path}/step", actions, "application/octet-stream") for _ in range(steps)]
    finally:
        http.json("DELETE", path)
    return list(zip(*(struct.unpack_from(f"<{n}f", reply, 8 * n) for reply in replies)))


@dataclasses.dataclass
class _Experiment:
    model: Model
    joint: str
    actuator: str
    target: float
    duration: float
    tolerance: float
    start: Mapping[str, float] | None
    control_hz: float

    def run(self, trials: Sequence[PIDGains]) -> list[Prediction]:
        period = 1 / checked("control_hz", self.control_hz)
        signal = self.joint + (".angle_deg" if self.model._axis(self.joint).is_hinge else ".position")
        steps, tolerance = math.ceil(checked("duration", self.duration) / period), checked("tolerance", self.tolerance)
        task = _task(self.model, self.joint, self.actuator, float(self.target), self.start, period)
        times = [i * period for i in range(steps + 1)]
        measured = (
            StepMetrics._of(signal, times, angles, self.target, tolerance) for angles in _responses(task, trials, steps)
        )
        return [
            Prediction(signal, self.target, m, gains, None if m.settling_time is not None else "it does not settle")
            for gains, m in zip(trials, measured)
        ]


def predict_step_response(
    model: Model,
    joint: str,
    actuator: str,
    gains: PIDGains,
    *,
    target: float,
    duration: float = 5.0,
    tolerance: float = 2.0,
    start: Mapping[str, float] | None = None,
    control_hz: float = 100.0,
) -> Prediction:
    """Return how a joint goes to a target under some gains, while other servos hold and other motors are idle."""
    return _Experiment(model, joint, actuator, target, duration, tolerance, start, control_hz).run([gains])[0]


def _spread(low: float, high: float, count: int) -> list[float]:
    """Return some gains that crowd towards the low end, where a small change matters most."""
    return [low + (high - low) * (i / (count - 1)) ** 3 for i in range(count)]


def tune_pid(
    model: Model,
    joint: str,
    actuator: str,
    *,
    target: float,
    duration: float = 5.0,
    tolerance: float = 2.0,
    start: Mapping[str, float] | None = None,
    control_hz: float = 100.0,
    rounds: int = 3,
    max_overshoot_pct: float = 20.0,
    kp_range: tuple[float, float] = (0.005, 2.0),
    ki_range: tuple[float, float] = (0.0, 2.0),
    kd_range: tuple[float, float] = (0.0, 0.5),
    grid: int = 5,
) -> Prediction:
    """Return the gains that settle soonest, from `rounds` grids that close in. Of those that are near alike, it takes
    the gentlest, since those amplify the least noise.
    """
    if not (isinstance(grid, int) and 2 <= grid <= 20 and isinstance(rounds, int) and rounds >= 1):
        raise ValueError(f"grid is {grid!r} and rounds {rounds!r}; they must be whole numbers, from 2 to 20 and from 1")

    def cost(each: Prediction) -> float:
        m, effort = each.metrics, each.gains.kp + each.gains.kd * control_hz
        if m.settling_time is None:
            return 2e3 + m.rms_error
        lingering = abs(m.steady_state_error) / tolerance
        return m.settling_time + 0.2 * (effort * tolerance + lingering) + 1e3 * (m.overshoot_pct > max_overshoot_pct)

    experiment = _Experiment(model, joint, actuator, target, duration, tolerance, start, control_hz)
    choices, tried = [_spread(*bounds, grid) for bounds in (kp_range, ki_range, kd_range)], list[Prediction]()
    for _ in range(rounds):
        tried += experiment.run([PIDGains(*each) for each in itertools.product(*choices)])
        for values, gain in zip(choices, dataclasses.astuple(min(tried, key=cost).gains)):
            low, high = (
                max((x for x in values if x < gain), default=gain),
                min((x for x in values if x > gain), default=gain),
            )
            values[:] = [low + (high - low) * i / (grid - 1) for i in range(grid)]
    best = min(tried, key=cost)
    if best.acceptable and best.overshoot_pct > max_overshoot_pct:
        return dataclasses.replace(best, unmet=f"it overshoots by more than {max_overshoot_pct:g}%")
    return best


@dataclasses.dataclass(frozen=True)
class Verification:
    signal: str
    predicted: StepMetrics
    actual: StepMetrics
    tolerance: float

    @property
    def final_error(self) -> float:
        return self.actual.final - self.predicted.final

    @property
    def settling_error(self) -> float | None:
        """How much later the run settled, s, or None unless both did."""
        actual, predicted = self.actual.settling_time, self.predicted.settling_time
        return None if actual is None or predicted is None else actual - predicted

    @property
    def held(self) -> bool:
        return self.settling_error is not None and abs(self.final_error) <= self.tolerance

    def __str__(self) -> str:
        verdict = "held" if self.held else "did not hold"
        return f"the prediction {verdict}\npredicted {self.predicted}\nactual    {self.actual}"

    def to_dict(self) -> dict[str, Any]:
        return {
            **dataclasses.asdict(self),
            "final_error": self.final_error,
            "settling_error": self.settling_error,
            "held": self.held,
        }


def verify(
    prediction: Prediction, report: Any, *, signal: str | None = None, tolerance: float | None = None
) -> Verification:
    """Measure the gap to a run: a scenario's report, or a dict of columns that has "time" and the signal."""
    signal, tolerance = signal or prediction.signal, prediction.metrics.tolerance if tolerance is None else tolerance
    if isinstance(report, Mapping):
        times, values = named("column", "time", report), named("column", signal, report)
    else:
        times, values = report.time, report.series(signal)
    return Verification(
        signal, prediction.metrics, StepMetrics._of(signal, times, values, prediction.target, tolerance), tolerance
    )
