"""What came of running firmware."""

from __future__ import annotations

import dataclasses
import functools
import struct
import types
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._diagnostics import Diagnostic, DiagnosticList
from ._model import Model
from ._parts import Microphone, Motor
from ._simulator import Simulator
from ._trace import Trace, as_series
from .gui import EventLog


class LogRecord(NamedTuple):
    time: float
    text: str

    @property
    def t(self) -> float:
        return self.time

    @property
    def message(self) -> str:
        return self.text

    def __str__(self) -> str:
        return f"[{self.time:9.4f} s] {self.text}"


class Transition(NamedTuple):
    t: float
    level: int


class _Snapshot(NamedTuple):
    snapshot: Callable[[], Any]


def _owned_by(owner: str, signals: Mapping[str, float]) -> dict[str, float]:
    return {key.rpartition(".")[2]: x for key, x in signals.items() if key.rpartition(".")[0] == owner}


@dataclasses.dataclass(repr=False)
class FirmwareRun:
    """`sim` is the robot as the run left it, and `sim.world` its world, to fork or draw."""

    model: Model
    sim: Simulator
    runtime: str
    trace: Trace
    logs: list[LogRecord] = dataclasses.field(default_factory=list)
    diagnostics: DiagnosticList = dataclasses.field(default_factory=DiagnosticList)
    failure: Diagnostic | None = None
    """What ended it early."""
    inputs: EventLog = dataclasses.field(default_factory=EventLog)
    """Give its `to_script()` to another run as `inputs`, to repeat this one."""
    _edges: bytes = b""

    def __repr__(self) -> str:
        return f"<FirmwareRun {self.model.name!r}, {'ok' if self.ok else 'failed'} at {self.sim_time:g} s>"

    @property
    def ok(self) -> bool:
        return self.failure is None

    @property
    def sim_time(self) -> float:
        return self.sim.time

    guest_time = sim_time

    @property
    def outcome(self) -> FirmwareRun:
        """Itself, for code that reads `run.outcome.ok` as it would with physsim."""
        return self

    @property
    def time(self) -> Any:
        return as_series(self.trace.time)

    def series(self, name: str) -> Any:
        """Return a signal at each of `time`, as a NumPy array if NumPy is installed."""
        return as_series(self.trace.column(name))

    @property
    def _joint_kinds(self) -> list[str]:
        return [joint["kind"] for link in self.model.description["links"] for joint in link.get("joints", ())]

    @functools.cached_property
    def trajectory_hash(self) -> str:
        """Equal for runs whose joints had the same bits at every sample."""
        return self.trace._digest(self._joint_kinds)

    def transitions(self, pin: Any) -> list[Transition]:
        """Return each change of a pin's level, to the nanosecond. PWM makes edges only on the emulated Uno."""
        number, edges = getattr(pin, "number", pin), struct.iter_unpack("<qii", self._edges)
        return [Transition(time / 1e9, level) for time, on, level in edges if on == number]

    def edge_times(self, pin: Any, level: bool | int | None = None) -> list[float]:
        return [each.t for each in self.transitions(pin) if level is None or each.level == level]

    @property
    def signals(self) -> Mapping[str, float]:
        """The value that each has now."""
        return dict(self.sim.world._get("board")["signals"])

    def peripheral(self, name: str) -> types.SimpleNamespace:
        """Return a part's `kind` and `spec`, and its signals as attributes."""
        part = self.model.peripheral(name)
        own: dict[str, Any] = _owned_by(name, self.signals)
        if isinstance(part, Motor):
            own.update(duty=abs(own["ctrl"]), torque_nm=own["force"])
        if isinstance(part, Microphone):
            said = [each for each in self.inputs if each.kind == "say" and each.target in (name, "") and each.text]
            own["heard"] = [(each.t, each.text) for each in said]
        return types.SimpleNamespace(name=name, kind=part.kind, spec=part, **own)

    @property
    def peripherals(self) -> _Snapshot:
        """Its `snapshot()` is a dict for each part."""
        return _Snapshot(lambda: [vars(self.peripheral(each.name)) for each in self.model.peripherals])

    @property
    def state(self) -> _Snapshot:
        """Its `snapshot()` has the level of each pin that has changed, and the duty of each that is on."""

        def snapshot() -> dict[str, dict[int, float]]:
            outputs = {pin: level for _, pin, level in struct.iter_unpack("<qii", self._edges)}
            return {"outputs": outputs, "pwm": {int(n): x for n, x in _owned_by("pwm", self.signals).items() if x}}

        return _Snapshot(snapshot)

    def summary(self) -> str:
        most_lines = 10
        ending = "ran" if self.ok else "FAILED after"
        lines = [f"{self.model.name} on {self.model.board} ({self.runtime}): {ending} {self.sim_time:g} s"]
        for name, axis in self.model._axes.items():
            lines.append(f"{name}: {self.sim.joint_angle(name) * axis.scale:.3f}{'°' if axis.is_hinge else ' m'}")
        if len(self.logs) > most_lines:
            lines.append(f"{len(self.logs) - most_lines} lines of the log, and then:")
        return "\n  ".join([*lines, *map(str, self.logs[-most_lines:]), *map(str, self.diagnostics)])

    def to_dict(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "runtime": self.runtime,
            "sim_time": self.sim_time,
            "trajectory_hash": self.trajectory_hash,
            "logs": [each._asdict() for each in self.logs],
            "diagnostics": self.diagnostics.to_list(),
        }
