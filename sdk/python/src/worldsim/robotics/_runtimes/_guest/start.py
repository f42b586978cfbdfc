"""Puts the board's modules in place, runs the firmware, and reports how it ended."""

from __future__ import annotations

import builtins
import io
import os
import random
import struct
import sys
import time
from typing import Any

from . import link, machine, utime

_ON_CPYTHON = sys.implementation.name != "micropython"
_BETWEEN_LOOPS_NS = 10_000
_errors = sys.stderr


class _Console(io.TextIOBase if _ON_CPYTHON else io.IOBase):  # type: ignore[misc]
    """Logs each line that is written to it."""

    rest = ""

    def write(self, text: Any) -> int:
        lines = (self.rest + (text if isinstance(text, str) else bytes(text).decode())).split("\n")
        self.rest = lines.pop()
        for line in lines:
            link.log(line)
        return len(text)

    def finish(self) -> None:
        if self.rest:
            self.write("\n")


class _Micropython:
    """The `micropython` module. Its code emitters change nothing, as computing takes no virtual time."""

    const = native = viper = alloc_emergency_exception_buf = staticmethod(lambda value: value)
    schedule = staticmethod(lambda function, argument: function(argument))


_console = _Console()


def _report(code: str, account: str) -> None:
    _errors.write("\x1e" + code + account + "\n")
    _errors.flush()
    link.leave(1)


def _traceback(error: BaseException) -> str:
    if _ON_CPYTHON:
        return "".join(__import__("traceback").format_exception(type(error), error, error.__traceback__, chain=False))
    text = io.StringIO()
    sys.print_exception(error, text)  # type: ignore[attr-defined]
    return text.getvalue()


def _stack(frame: Any) -> str:
    import dis

    account = ""
    while frame:  # the jump that closes a loop may have no line, so the last line before it stands in
        lines = [line for at, line in dis.findlinestarts(frame.f_code) if line and at <= frame.f_lasti]
        account = f'  File "{frame.f_code.co_filename}", line {(lines or [1])[-1]}\n{account}'
        frame = frame.f_back
    return account


def _idle() -> None:
    while True:
        link.sleep_ns(link.FOREVER)


def _prepare_cpython() -> None:
    import faulthandler
    import signal

    from . import gpiozero, picamera2

    def interrupted(number: int, frame: Any) -> None:
        link.send()
        _report("FW004", _stack(frame))

    # The pipes move, so that nothing that a library prints or reads can reach them.
    link.pipe_in, link.pipe_out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = _console
    sys.modules.update(gpiozero=gpiozero, picamera2=picamera2)
    for name in ("struct", "random", "json", "binascii", "collections", "errno", "array"):
        sys.modules["u" + name] = __import__(name)
    vars(time).update({name: value for name, value in vars(utime).items() if name[0] != "_" and callable(value)})
    vars(signal)["pause"] = _idle
    faulthandler.enable(_errors, all_threads=False)
    signal.signal(signal.SIGINT, interrupted)
    if os.name == "posix":  # firmware that spins would never see its pipe close
        parent = os.getppid()
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == parent or os._exit(0))
        signal.setitimer(signal.ITIMER_REAL, 1, 1)


def _prepare_micropython() -> None:
    plain_print = print

    def logging_print(*values: Any, file: Any = None, flush: bool = False, **options: Any) -> None:
        plain_print(*values, file=_console if file in (None, sys.stdout, sys.stderr) else file, **options)

    builtins.print = logging_print
    sys.modules["time"], sys.modules["ustruct"] = utime, struct
    del sys.modules["typing"], sys.modules["__future__"]


def _globals() -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "__main__"}
    for module, offered in (
        (machine, "Pin PWM ADC I2C UART"),
        (utime, "sleep sleep_ms sleep_us ticks_ms ticks_us ticks_ns ticks_diff"),
    ):
        names.update({name: getattr(module, name) for name in offered.split()})
    for name in ("log", "tunable", "fault", "HardwareError"):  # for the modules that it imports too
        setattr(builtins, name, getattr(link, name))
    builtins.const = _Micropython.const  # type: ignore[attr-defined]
    return names


def _run(code: Any, called_main: bool, is_linux: bool) -> None:
    names = _globals()
    exec(code, names)
    if callable(names.get("main")):
        if not called_main:
            names["main"]()
    else:
        if "setup" in names:
            names["setup"]()
        while "loop" in names:
            names["loop"]()
            link.sleep_ns(_BETWEEN_LOOPS_NS)
    if not is_linux and (link.handlers or link.timers):  # a board serves them on at its prompt
        _idle()


def start(name: str, folder: str | None, size: int, called_main: bool, is_linux: bool, board: dict[str, Any]) -> None:
    (_prepare_cpython if _ON_CPYTHON else _prepare_micropython)()
    sys.modules.update({"machine": machine, "utime": utime, "micropython": _Micropython})  # type: ignore[dict-item]
    sys.path.pop(0)
    if folder:
        sys.path.insert(0, folder)
    link.board.update(board)
    random.seed(0)
    link.pipe_out.write(b"!")
    link.pipe_out.flush()
    failure = "FW002"
    try:
        try:
            code = compile(link.pipe_in.read(size).decode(), name, "exec")
            failure = "FW001"
            _run(code, called_main, is_linux)
        except SystemExit as request:
            if request.args and request.args[0]:
                raise
        finally:
            link.masked = True
            _console.finish()
            link.flush()
    except BaseException as error:
        _report(failure, _traceback(error))
    link.leave(0)
