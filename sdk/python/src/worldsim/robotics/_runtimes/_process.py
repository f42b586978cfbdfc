"""The child process of a firmware: its pipes, its watchdog, and why it ended.

The child sends one byte when it is ready. If it fails, it writes REPORT, a code and its account to stderr.
"""

from __future__ import annotations

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from .._boards import Board
from .._diagnostics import Diagnostic, Level
from .._reference import CODES

REPORT = "\x1e"
_PYTHON_CRASH = "Fatal Python error"
_START_S, _GRACE_S, _POLL_S = 60.0, 2.0, 0.05
_LEDS = {"arduino_uno": 13, "arduino_mega": 13, "teensy41": 13, "esp32": 2, "esp8266": 2, "rp2040": 25, "rp2350": 25}


def failed(code: str, message: str, place: str | None) -> Diagnostic:
    """`place` is file:line."""
    return Diagnostic(code, Level.ERROR, f"{place}: {message}" if place else message, CODES[code].guidance, place)


def pin_names(board: Board) -> dict[str, int]:
    names = {pin.label: pin.number for pin in board._pin_facts.values()}
    return {**names, "LED": _LEDS[board.name]} if board.name in _LEDS else names


@dataclass(frozen=True)
class Program:
    runtime: str
    name: str
    image: bytes | None = field(default=None, repr=False)
    failure: Diagnostic | None = None
    command: Sequence[str] = ()
    source: bytes = field(default=b"", repr=False)
    """Sent to the child once it is ready."""
    interpret: Callable[[str], tuple[str, str | None]] = field(default=lambda account: (account, None), repr=False)
    """Turns the child's account of a failure into a message and a place."""

    def start(self) -> Running:
        if not self.command:
            raise ValueError(f"{self.name} has no process to start: {self.failure or 'the server emulates it'}")
        return Running(self)


class Running:
    def __init__(self, program: Program) -> None:
        self.failure: Diagnostic | None = None
        self._program = program
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (a file, as a pipe would fill and block the child)
        self._process = subprocess.Popen(
            program.command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env={**os.environ, "PYTHONHASHSEED": "0"},
        )
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self._timeout, self._deadline = _START_S, time.monotonic() + _START_S
        self._spun, self._stopped = False, threading.Event()
        threading.Thread(target=self._watch, name="firmware watchdog", daemon=True).start()
        self._output.read(1)
        self._deadline = math.inf
        self.reply(program.source)

    def receive(self, timeout: float) -> bytes | None:
        """Return the next batch of calls, or None once the firmware has ended or been silent for `timeout` seconds."""
        if self._output.closed:
            return None
        self._timeout, self._deadline = timeout, time.monotonic() + timeout
        size = int.from_bytes(self._output.read(4), "little")
        batch = self._output.read(size) if size < 1 << 24 else b""
        if size and len(batch) == size:
            self._deadline = math.inf
            return batch
        if size >= 1 << 24:
            self.failure = failed("FW003", "it wrote to the pipe that links it to the board; use print()", None)
        else:
            self.failure = self._diagnose(self._process.wait())
        self.stop()
        return None

    def reply(self, frame: bytes) -> None:
        try:
            self._input.write(frame)
            self._input.flush()
        except OSError:  # it has ended, and receive() will say why
            pass

    def stop(self) -> None:
        self._stopped.set()
        self._process.kill()
        self._process.wait()
        for file in (self._input, self._output, self._errors):
            with contextlib.suppress(OSError):
                file.close()

    def _watch(self) -> None:
        # A thread keeps the timeout, so that a call costs one blocking read, on any platform.
        while time.monotonic() < self._deadline:
            if self._stopped.wait(_POLL_S):
                return
        self._spun = True
        if os.name == "posix":
            self._process.send_signal(signal.SIGINT)  # it answers with where it was
            self._stopped.wait(_GRACE_S)
        self._process.kill()

    def _diagnose(self, status: int) -> Diagnostic | None:
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - (1 << 18)))
        said, reported, report = self._errors.read().decode(errors="replace").rpartition(REPORT)
        if not reported:
            said, _, stack = report.partition(_PYTHON_CRASH)
            report = stack and "FW003" + "".join(
                reversed(stack.splitlines(keepends=True))
            )  # it has the innermost first
        message, place = self._program.interpret(report[5:]) if report else ("", None)
        if self._spun:
            return failed("FW004", f"timeout: the firmware made no call to the board for {self._timeout:g} s", place)
        if report and report[:5] != "FW003":
            return failed(report[:5], message, place)
        said = f"; it said: {said.strip()[-1000:]}" if said.strip() else ""
        if status < 0:
            name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
            return failed("FW003", f"the firmware crashed with {name} ({signal.strsignal(-status)}){said}", place)
        if status:
            crashed = status >= 0xC0000000  # an exception code of Windows
            return failed("FW003" if crashed else "FW001", f"the firmware exited with status {status}{said}", place)
        return None
