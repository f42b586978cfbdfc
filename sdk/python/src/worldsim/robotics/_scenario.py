"""A run of firmware with things that happen to the robot, and what must hold."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._arguments import checked, named, number, vector
from ._attach import attach_event
from ._checks import Bounded, Check, Settles
from ._metrics import StepMetrics
from ._model import Model
from ._report import RunReport
from ._run import board_of, run_firmware
from ._simulator import Simulator
from ._trace import UnknownSignal


class _Push(NamedTuple):
    body: str
    at: float
    duration: float
    force: list[float]
    torque: list[float]


class Scenario:
    """Times are simulated seconds from the start, `by` too. Other options go to `run_firmware`."""

    def __init__(
        self,
        model: Model,
        firmware: str | bytes | os.PathLike[str],
        *,
        duration: float,
        seed: int = 0,
        record: Sequence[str] | None = None,
        name: str | None = None,
        **options: Any,
    ) -> None:
        self._board = board_of(model, options.get("board"))
        self.model, self.firmware, self.duration = model, firmware, checked("duration", duration)
        self.name, self._seed, self._options = name or model.name, seed, options
        self._start: dict[str, float] = {}
        self._pushes: list[_Push] = []
        self._payloads: list[tuple[float, str, float]] = []
        self._checks: list[Check] = []
        self._measures: list[tuple[str, float, float]] = []
        self._recorded: list[str] = []
        self._signals: list[str] | None = None
        self.record(*record or ())

    def available_signals(self) -> list[str]:
        if self._signals is None:
            sim = Simulator(self.model)
            sim.world.apply(attach_event(self.model, self._board))
            self._signals = sim.world._get("board")["columns"]
        return list(self._signals)

    def record(self, *signals: str) -> Scenario:
        """Add signals to the report's CSV. Every signal can be had from `series`."""
        for signal in signals:
            if signal not in self.available_signals():
                raise UnknownSignal(signal, self.available_signals())
        self._recorded += signals
        return self

    def _time(self, name: str, value: float) -> float:
        if checked(name, value, may_be_zero=True) > self.duration:
            raise ValueError(f"{name} is {value!r}; it must be at most the duration, {self.duration:g}")
        return float(value)

    def _body(self, name: str) -> str:
        return named("link", name, {each: each for each in self.model.body_names})

    def start_at(self, **joints: float) -> Scenario:
        """Set where joints start, in degrees or metres."""
        self.model._start(joints)
        self._start.update(joints)
        return self

    def disturb(
        self,
        *,
        body: str,
        at: float,
        force: Sequence[float] = (0, 0, 0),
        torque: Sequence[float] = (0, 0, 0),
        duration: float = 0.05,
    ) -> Scenario:
        """Push a link at its centre of mass, in N and N·m along the world's axes."""
        span = self._time("at", at), checked("duration", duration)
        self._pushes.append(_Push(self._body(body), *span, vector("force", force), vector("torque", torque)))
        return self

    def payload(self, *, body: str, mass: float, at: float = 0.0) -> Scenario:
        """Add kilograms to a link, spread as its own are."""
        self._payloads.append((self._time("at", at), self._body(body), checked("mass", mass)))
        return self

    def check(self, check: Check) -> Scenario:
        """Add anything whose `evaluate(trace)` returns a `CheckResult`."""
        self._checks.append(check)
        return self

    def measure(self, signal: str, *, target: float, tolerance: float) -> Scenario:
        """Add a signal's rise, overshoot and settling to the report."""
        self._measures.append((signal, number("target", target), checked("tolerance", tolerance)))
        return self.record(signal)

    def _settles(self, verb: str, signal: str, target: float, within: float, at: float, by: float | None) -> Scenario:
        target, within = number("target", target), checked("within", within)
        if by is not None and self._time("by", by) <= at:
            raise ValueError(f"by is {by!r}; it counts from the start of the run, so it must be above {at:g}")
        name = f"{signal} {verb} {target:g} ± {within:g}" + ("" if by is None else f" by {by:g} s")
        return self.record(signal).check(Settles(name, signal, target, within, at, by))

    def assert_settles(self, signal: str, *, target: float, within: float, by: float | None = None) -> Scenario:
        return self._settles("settles at", signal, target, within, 0, by)

    def assert_recovers(self, signal: str, *, target: float, within: float, at: float, by: float) -> Scenario:
        return self._settles(f"recovers after {self._time('at', at):g} s to", signal, target, within, at, by)

    def assert_never_exceeds(self, signal: str, limit: float, *, absolute: bool = True) -> Scenario:
        name = f"{signal} never exceeds {'±' * absolute}{number('limit', limit):g}"
        return self.record(signal).check(Bounded(name, signal, -limit if absolute else -math.inf, limit, 0))

    def _near(self, verb: str, signal: str, target: float, tolerance: float, start: float | None) -> Scenario:
        name = f"{signal} {verb} {number('target', target):g} ± {checked('tolerance', tolerance):g}"
        return self.record(signal).check(Bounded(name, signal, target - tolerance, target + tolerance, start))

    def assert_stays_within(self, signal: str, *, target: float, tolerance: float, after: float = 0.0) -> Scenario:
        return self._near(f"stays from {self._time('after', after):g} s at", signal, target, tolerance, after)

    def assert_final(self, signal: str, *, equals: float, tolerance: float) -> Scenario:
        return self._near("ends at", signal, equals, tolerance, None)

    def _events(self, sim: Simulator) -> list[dict[str, Any]]:
        ids = {link["name"]: link["id"] for link in sim._state["links"]}
        masses = {link.get("name"): link.get("mass", 0) for link in self.model.description["links"]}
        events = []

        def add(kind: str, body: str, at: float, **fields: Any) -> None:
            events.append({"type": kind, "target": {"id": ids[body]}, "tick": round(at / sim.dt), **fields})

        for push in self._pushes:
            ticks = max(round(push.duration / sim.dt), 1)
            share = push.duration / (ticks * sim.dt)  # keeps the impulse
            force, torque = ([share * x, share * z, -share * y] for x, y, z in (push.force, push.torque))
            add("apply_force", push.body, push.at, force=force, torque=torque, ticks=ticks)
        for at, body, mass in sorted(self._payloads):
            masses[body] += mass
            add("set_body", body, at, mass=masses[body])
        return events

    def run(self) -> RunReport:
        sim = Simulator(self.model, self._start, {"seed": self._seed})
        if events := self._events(sim):
            sim.world.apply(*events)
        run = run_firmware(self.model, self.firmware, duration=self.duration, sim=sim, **self._options)
        trace = run.trace
        metrics = [StepMetrics._of(name, trace.time, trace.column(name), *band) for name, *band in self._measures]
        usual = [name for name in trace.signals if name.split(".")[0] not in ("pin", "pwm", "adc")]
        checks = [each.evaluate(trace) for each in self._checks]
        return RunReport(self.name, run, checks, metrics, list(dict.fromkeys(usual + self._recorded)))
