"""Calls to the board, and the interrupts and timers that run between them. arduino/link.cpp is its twin."""

from __future__ import annotations

import struct
import sys
from typing import Any

SLEEP, TIME, PIN_MODE, WRITE, READ, PWM_SETUP, PWM_DUTY, PWM_WIDTH, ADC, I2C_SETUP, I2C_TRANSFER = range(1, 12)
UART_SETUP, UART_WRITE, UART_READ, IRQ, TAKE_IRQ, WAIT, FRAME, WORD, LOG, TUNABLE = range(12, 22)
FIRST_BUS = 255
MOST_DATA = 32768
FOREVER = 1 << 60
_MOST_CALLS, _MOST_SLEEP_NS, _WAIT_SLICE_NS = 256, 20_000_000, 1_000_000

pipe_in: Any = sys.stdin.buffer
pipe_out: Any = sys.stdout.buffer
now = 0
"""In ns, as of the last reply. While there are handlers or timers, every call has a reply."""
handlers: dict[int, Any] = {}
timers: dict[Any, int] = {}
"""When each `machine.Timer` is due."""
masked = False
board: dict[str, Any] = {}
_batch: list[bytes] = []
_slept = _pending = 0


class HardwareError(OSError):
    """The board refused a call."""


class Fault(BaseException):
    """The firmware gave up. `except Exception` lets it through."""


def whole(name: str, value: Any, high: int) -> int:
    if not 0 <= value <= high:
        raise ValueError(f"{name} is {value}; it must be from 0 to {high}")
    return int(value)


def _read(size: int) -> bytes:
    data: bytes = pipe_in.read(size)
    if len(data) < size:  # the supervisor has gone, and firmware must not be able to catch that
        leave(0)
    return data


def leave(status: int) -> None:
    import os

    if hasattr(os, "_exit"):
        os._exit(status)
    __import__("ffi").open(None).func("v", "_exit", "i")(status)


def send() -> bool:
    """Send what has gathered, without waiting for the reply. Return whether there was anything."""
    global _slept
    body = b"".join(_batch)
    _batch.clear()
    _slept = 0
    if body:
        pipe_out.write(struct.pack("<I", len(body)) + body)
        pipe_out.flush()
    return bool(body)


def flush() -> tuple[int, bytes]:
    global now, _pending
    if not send():
        return 0, b""
    value, now, status, _pending, size = struct.unpack("<qqHHI", _read(24))
    data = _read(size) if size else b""
    if status:
        raise HardwareError(data.decode())
    return value, data


def _exchange(op: int, unit: int = 0, a: int = 0, b: int = 0, data: bytes = b"") -> tuple[int, bytes]:
    _batch.append(struct.pack("<BBHqq", op, unit, len(data), a, b) + data)
    return flush()


def ask(op: int, unit: int = 0, a: int = 0, b: int = 0, data: bytes = b"") -> tuple[int, bytes]:
    result = _exchange(op, unit, a, b, data)
    if _pending or timers:
        serve()
    return result


def tell(op: int, unit: int = 0, a: int = 0, b: int = 0, data: bytes = b"") -> None:
    if handlers or timers or len(_batch) >= _MOST_CALLS - 1 or _slept >= _MOST_SLEEP_NS or len(data) > 1024:
        ask(op, unit, a, b, data)
    else:
        _batch.append(struct.pack("<BBHqq", op, unit, len(data), a, b) + data)


def serve() -> None:
    """Run the handlers of pending interrupts, and the timers that are due. They do not interrupt one another."""
    global masked
    if masked:
        return
    masked = True
    try:
        while _pending:
            handler = handlers.get(_exchange(TAKE_IRQ)[0])
            if handler is None:
                break
            handler()
        # MicroPython's dicts have no order, so ties go by the order of making.
        for timer in sorted([each for each in timers if timers[each] <= now], key=lambda t: (timers[t], t.order)):
            if timer in timers:
                timer.fire(timers.pop(timer))
    finally:
        masked = False


def _until_timer(ns: int) -> int:
    return max(0, min(ns, min(timers.values()) - now)) if timers and not masked else ns


def sleep_ns(ns: float) -> None:
    global _slept
    ns = min(max(round(ns), 0), FOREVER)
    if masked or not (handlers or timers):
        _slept += ns
        tell(SLEEP, 0, ns)
        return
    deadline = now + ns
    ask(SLEEP, 0, _until_timer(ns), 1)
    while now < deadline:
        ask(SLEEP, 0, _until_timer(deadline - now), 1)


def wait(pin: int, level: int, timeout_ns: int) -> int | None:
    """Return the time at which a pin has a level, or None at the timeout."""
    if masked or not (handlers or timers):
        return now if _exchange(WAIT, pin, level, timeout_ns)[0] else None
    deadline = now + timeout_ns
    while True:  # in slices, so that handlers and timers go on
        found, when = _exchange(WAIT, pin, level, _until_timer(min(deadline - now, _WAIT_SLICE_NS)))[0], now
        serve()
        if found or now >= deadline:
            return when if found else None


def watch(pin: int, edges: int, handler: Any) -> None:
    _exchange(IRQ, pin, edges)
    if edges:
        handlers[pin] = handler
    else:
        handlers.pop(pin, None)


def log(message: object = "", level: int = 1) -> None:
    text = str(message)
    step = MOST_DATA // 4  # characters, of up to four bytes
    for start in range(0, len(text) or 1, step):
        tell(LOG, 0, int(level), 0, text[start : start + step].encode())


def tunable(name: str, default: float, low: float, high: float) -> float:
    bits = ask(TUNABLE, 0, 0, 0, struct.pack("<ddd", default, low, high) + name.encode())[0]
    return float(struct.unpack("<d", struct.pack("<q", bits))[0])


def fault(message: object) -> None:
    raise Fault(message)
