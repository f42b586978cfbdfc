"""Firmware and physics in lockstep."""

from __future__ import annotations

import base64
import contextlib
import dataclasses
import json
import os
import sys
import time
import webbrowser
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._arguments import checked
from .._errors import WorldSimError, warn_of
from .._world import World
from ._attach import attach_event
from ._boards import Board, get_board
from ._diagnostics import Diagnostic, Level
from ._model import Model
from ._reference import CODES
from ._result import FirmwareRun, LogRecord
from ._runtimes import Program, Running, load
from ._simulator import Simulator
from ._stream import BoardStream
from ._trace import Trace
from .gui import Dashboard, InputEvent

_MOST_EVENTS = 4096  # in a request
_PAUSE_EVERY = 0.02
"""Simulated seconds, at most, between chances for the viewer and callbacks to act."""


def _diagnostic(code: str, level: Level, message: str, part: str | None = None) -> Diagnostic:
    return Diagnostic(code, level, message, CODES[code].guidance, part)


def _refresh(sim: Simulator) -> None:
    with contextlib.suppress(IndexError):  # the robot has been removed, which the stream reports
        sim._read()


@dataclasses.dataclass
class _Supervisor:
    """Carries calls to the board and replies back, and stops the world every `stride` ns to look around."""

    run: FirmwareRun
    stream: BoardStream
    end: int
    stride: int
    speed: float
    callbacks: Mapping[str, Callable[..., object]]
    on_step: Callable[[float, FirmwareRun], object] | None
    limit: int = 0
    due: float = dataclasses.field(default_factory=time.monotonic)

    def serve(self, firmware: Running, watchdog_s: float) -> None:
        while (calls := firmware.receive(watchdog_s)) is not None:
            reply = None
            while reply is None:
                if not self._may_go_on():
                    return
                reply, calls = self.stream.exchange(calls, self.limit)
            firmware.reply(reply)
        self.run.failure = firmware.failure
        self.idle()

    def idle(self) -> None:
        while self.run.ok and self._may_go_on():
            self.stream.exchange(b"", self.limit, idle=True)
            self.read_entries()

    def _may_go_on(self) -> bool:
        now = self.stream.time
        if now < self.limit:
            return True
        self.read_entries()
        if self.on_step and now:
            _refresh(self.run.sim)
            self.on_step(now / 1e9, self.run)
        if self.speed:  # time that was lost is not made up
            self.due = max(self.due + self.stride / 1e9 / self.speed, time.monotonic())
            time.sleep(max(self.due - time.monotonic(), 0))
        self.limit = min(now + self.stride, self.end)
        return now < self.end

    def read_entries(self) -> None:
        lines, run = self.stream.entries.splitlines(), self.run
        self.stream.entries.clear()
        for entry in map(json.loads, lines):
            at, text = entry["time"], entry.get("text", "")
            if entry["kind"] == "log":
                run.logs.append(LogRecord(at, text))
            elif entry["kind"] == "warning":
                run.diagnostics.append(_diagnostic(entry["code"], Level.WARN, f"at {at:.4f} s {text}", entry["part"]))
            elif entry["kind"] == "fault":
                run.failure = _diagnostic("FW003", Level.ERROR, f"the chip stopped at {at:.6f} s: {text}")
            else:
                self._take_sent(at, entry["input"])

    def _take_sent(self, at: float, fields: dict[str, Any]) -> None:
        try:
            event = InputEvent(at, **{"target": "", **fields})
        except ValueError as error:  # the server takes more than a script can say
            message = f"at {at:g} s an input was made that cannot be recorded: {error}"
            self.run.diagnostics.append(_diagnostic("RUN010", Level.WARN, message))
        else:
            self.take(event)

    def take(self, event: InputEvent) -> None:
        self.run.inputs.record(event)
        if event.kind != "call":
            return
        if callback := self.callbacks.get(str(event.target)):
            callback(event.value if event.text is None else event.text, self.run)
        else:
            message = f"at {event.t:g} s {event.target!r} was called; the callbacks are {list(self.callbacks)}"
            self.run.diagnostics.append(_diagnostic("RUN010", Level.WARN, message))


def _dashboard(view: bool | Dashboard, options: Mapping[str, Any] | None) -> Dashboard | None:
    if isinstance(view, Dashboard):
        return view
    if view not in (True, False, None):
        raise TypeError(f"view is {view!r:.80}; it must be True, False or a Dashboard")
    # The browser's window has a size of its own.
    return Dashboard(**{k: v for k, v in (options or {}).items() if k not in ("width", "height")}) if view else None


def board_of(model: Model, board: Board | str | None) -> Board:
    if not isinstance(model, Model):
        raise TypeError(f"model is {model!r:.80}; it must be what a robot's build() returns")
    if board is None and model.board is None:
        raise ValueError(f"{model.name!r} has no board; pass board= here, or to the robot")
    chosen = get_board(board or model.board or "")
    if model.board not in (None, chosen.name):
        raise ValueError(f"board is {chosen.name!r}, and {model.name!r} was wired to {model.board!r}; leave it out")
    return chosen


def _send(sim: Simulator, script: list[InputEvent]) -> list[InputEvent]:
    """Apply and return the inputs that precede the firmware, and queue the rest. It must first declare a tunable."""
    early, later = list[InputEvent](), list[InputEvent]()
    for event in script:
        (early if event._to_event(sim.dt)["tick"] == 0 and event.kind != "tune" else later).append(event)
    for first in range(0, len(early), _MOST_EVENTS):
        sim.world.apply(*(event._to_event(sim.dt) for event in early[first : first + _MOST_EVENTS]))
    for first in range(0, len(later), _MOST_EVENTS):
        sim.world._post("events", events=[event._to_event(sim.dt) for event in later[first : first + _MOST_EVENTS]])
    return early


def _execute(supervisor: _Supervisor, program: Program, watchdog_s: float) -> None:
    run = supervisor.run
    try:
        supervisor.stream.exchange(b"", 0)  # for the first sample
        if program.failure or program.image is not None:
            run.failure = program.failure
            supervisor.idle()
            return
        firmware = program.start()
        try:
            supervisor.serve(firmware, watchdog_s)
        finally:
            firmware.stop()
    except WorldSimError as error:
        if error.code not in ("run_failed", "world_not_found"):
            raise
        run.failure = _diagnostic("RUN011", Level.ERROR, error.message)


def _sample_now(world: World) -> bytearray:
    with contextlib.closing(BoardStream(world, 1)) as stream:
        stream.exchange(b"", 0)
        return stream.samples


def _conclude(run: FirmwareRun, stream: BoardStream, columns: list[str], every: int) -> None:
    world = run.sim.world
    try:
        _refresh(run.sim)
        if run.ok and run.sim.steps % every and len(last := _sample_now(world)) == 8 * (1 + len(columns)):
            stream.samples += last
        if unended := world._get("board").get("unended"):
            run.logs.append(LogRecord(run.sim_time, unended))
        run.diagnostics += [_diagnostic("RUN010", Level.WARN, text) for text in world._get("state")["event_errors"]]
    except WorldSimError as error:
        if error.code not in ("world_not_found", "no_board"):
            raise
        run.failure = run.failure or _diagnostic("RUN011", Level.ERROR, error.message)
    run.trace, run._edges = Trace(columns, stream.samples), bytes(stream.edges)
    run.diagnostics += [run.failure] if run.failure else []


def run_firmware(
    model: Model,
    firmware: str | bytes | os.PathLike[str],
    *,
    duration: float,
    board: Board | str | None = None,
    seed: int = 0,
    runtime: str = "auto",
    compiler: str | None = None,
    interpreter: str | None = None,
    watchdog_s: float = 30.0,
    record_hz: float = 200.0,
    sim: Simulator | None = None,
    view: bool | Dashboard = False,
    view_options: Mapping[str, Any] | None = None,
    inputs: Iterable[InputEvent] | None = None,
    callbacks: Mapping[str, Callable[..., object]] | None = None,
    on_step: Callable[[float, FirmwareRun], object] | None = None,
) -> FirmwareRun:
    """Run source text, a file, or an Uno's image for some simulated seconds. Firmware that fails raises nothing.

    `watchdog_s` is the real time that firmware may go without a call. `sim` is a new `model.simulator()` whose world
    has been added to. `on_step` is called after every tick, which is slow.
    """
    chosen, dashboard = board_of(model, board), _dashboard(view, view_options)
    duration, watchdog_s = checked("duration", duration), checked("watchdog_s", watchdog_s)
    if duration > 1e9:
        raise ValueError(f"duration is {duration:g}; it must be at most 1e9 s")
    every = max(round(1 / (checked("record_hz", record_hz) * model.timestep)), 1)
    if sim is not None and (sim.model is not model or sim.steps):
        raise ValueError(f"sim is of {sim.model.name!r} at step {sim.steps}; it must be of this model, at step 0")
    if sim is not None and seed:
        warn_of([f"seed is {seed!r}, and was ignored; sim has its own, from Simulator(model, config={{'seed': …}})"])
    program = load(firmware, board=chosen.name, runtime=runtime, compiler=compiler, interpreter=interpreter)
    sim = sim or Simulator(model, config={"seed": seed})
    run = FirmwareRun(dataclasses.replace(model, board=chosen.name), sim, program.runtime, Trace([], b""))
    attach, script = attach_event(model, chosen), list(inputs or ())
    if program.image is not None:
        attach["firmware"] = base64.b64encode(program.image).decode()
    if dashboard:
        attach["panel"], dashboard.events = dashboard._describe(model), run.inputs
        script, callbacks = (
            [*dashboard._initial_inputs(), *(dashboard.script or ()), *script],
            {**dashboard.callbacks, **(callbacks or {})},
        )
    if late := [event.t for event in script if event.t >= duration]:
        warn_of([f"{len(late)} inputs, from {min(late):g} s on, come after the run's {duration:g} s and will not act"])
    sim.world._post("events", events=[attach], now=True)
    columns, early = sim.world._get("board")["columns"], _send(sim, script)
    if dashboard:
        print(f"The run is at {sim.world.viewer_url}", file=sys.stderr)
        webbrowser.open(sim.world.viewer_url)
    tick = round(sim.dt * 1e9)
    stride = tick * (1 if on_step else max(round((_PAUSE_EVERY if dashboard or callbacks else 1) / sim.dt), 1))
    with contextlib.closing(BoardStream(sim.world, every)) as stream:
        end, speed = tick * max(round(duration / sim.dt), 1), dashboard.speed if dashboard else 0
        supervisor = _Supervisor(run, stream, end, stride, speed, callbacks or {}, on_step)
        for event in early:
            supervisor.take(event)
        _execute(supervisor, program, watchdog_s)
        supervisor.read_entries()
        _conclude(run, stream, columns, every)
    return run
