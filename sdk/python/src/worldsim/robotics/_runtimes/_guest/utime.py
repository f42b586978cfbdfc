"""`utime`, and the clocks of `time`. They all start at 0 and never wrap."""

from __future__ import annotations

from . import link

sleep_ns = link.sleep_ns


def sleep_us(us: float) -> None:
    sleep_ns(us * 1000)


def sleep_ms(ms: float) -> None:
    sleep_ns(ms * 1_000_000)


def sleep(seconds: float) -> None:
    sleep_ns(seconds * 1_000_000_000)


def ticks_ns() -> int:
    return link.ask(link.TIME)[0]


def ticks_us() -> int:
    return ticks_ns() // 1000


def ticks_ms() -> int:
    return ticks_ns() // 1_000_000


def time() -> float:
    return ticks_ns() / 1e9


def ticks_diff(later: int, earlier: int) -> int:
    return later - earlier


def ticks_add(ticks: int, delta: int) -> int:
    return ticks + delta


ticks_cpu = time_ns = monotonic_ns = perf_counter_ns = ticks_ns
monotonic = perf_counter = time
