"""MicroPython's `machine`: pins, PWM, the ADC, timers, and physsim's camera."""

from __future__ import annotations

from typing import Any

from . import buses, link, utime
from .link import ask, tell, whole

I2C, SoftI2C, UART = buses.I2C, buses.SoftI2C, buses.UART


def _number(pin: Any) -> int:
    if isinstance(pin, Pin):
        return pin.id
    if not isinstance(pin, str):
        return whole("the pin", pin, 254)
    names: dict[str, int] = link.board["pins"]
    for name in (pin, pin.replace("GPIO", "GP"), "GPIO" + pin):
        if name in names:
            return names[name]
    raise ValueError(f"the pin is '{pin}'; it must be a number or one of {', '.join(sorted(names))}")


class Pin:
    IN, OUT, PULL_UP, PULL_DOWN = range(4)
    IRQ_RISING, IRQ_FALLING = 1, 2

    def __init__(self, id: Any, mode: int | None = -1, pull: int | None = -1, value: Any = None) -> None:
        self.id: int = _number(id)
        self.init(mode, pull, value)

    def __repr__(self) -> str:
        return f"Pin({self.id})"

    def init(self, mode: int | None = -1, pull: int | None = -1, value: Any = None) -> Pin:
        if pull not in (None, -1, Pin.PULL_UP, Pin.PULL_DOWN):
            raise ValueError(f"pull is {pull}; it must be Pin.PULL_UP, Pin.PULL_DOWN or None")
        chosen = mode if mode == Pin.OUT or pull in (None, -1) else pull
        if chosen not in (None, -1):
            ask(link.PIN_MODE, self.id, whole("mode", chosen, 3))
        if value is not None:
            self.value(value)
        return self

    def value(self, level: Any = None) -> int | None:
        if level is None:
            return ask(link.READ, self.id)[0]
        tell(link.WRITE, self.id, 1 if level else 0)
        return None

    def on(self) -> None:
        tell(link.WRITE, self.id, 1)

    def off(self) -> None:
        tell(link.WRITE, self.id, 0)

    def toggle(self) -> None:
        tell(link.WRITE, self.id, 2)

    __call__, high, low = value, on, off

    def irq(self, handler: Any = None, trigger: int = 3, *, hard: bool = False) -> None:
        link.watch(self.id, whole("trigger", trigger, 3) if handler else 0, lambda: handler(self))


class PWM:
    def __init__(self, pin: Any, freq: float = 5000, *, resolution: int = 0, **duty: int) -> None:
        self.id, self._wanted_bits, self._share = _number(pin), whole("resolution", resolution, 32), 0.0
        self.init(freq=freq, **duty)

    def init(self, *, freq: float | None = None, **duty: int) -> None:
        self.freq(self._hz if freq is None else freq)
        for name, value in duty.items():
            if name not in ("duty", "duty_u16", "duty_ns"):
                raise TypeError(f"PWM has no option '{name}'; it has freq, duty, duty_u16, duty_ns and resolution")
            getattr(self, name)(value)

    def freq(self, hz: float | None = None) -> float | None:
        if hz is None:
            return self._hz
        if not 0.001 <= hz <= 1e9:
            raise ValueError(f"freq is {hz}; it must be from 0.001 to 1e9 Hz")
        bits = self._wanted_bits or (16 if hz <= link.board["hz_of_16_bits"] else 0)  # 0 is as many as there are
        self.resolution = ask(link.PWM_SETUP, self.id, round(hz * 1000), bits)[0]
        self.max_raw = (1 << self.resolution) - 1
        self._hz: float = hz
        return None

    def _duty(self, name: str, value: float | None, full: int) -> int | None:
        if value is None:
            return round(self._share * full)
        self._share = whole(name, value, full) / full
        tell(link.PWM_DUTY, self.id, round(self._share * self.max_raw), self.max_raw)  # as ledcWrite would
        return None

    def duty_u16(self, value: float | None = None) -> int | None:
        return self._duty("duty_u16", value, 65535)

    def duty(self, value: float | None = None) -> int | None:
        return self._duty("duty", value, 1023)

    def duty_raw(self, value: float | None = None) -> int | None:
        return self._duty("duty_raw", value, self.max_raw)

    def duty_ns(self, ns: float | None = None) -> int | None:
        period = round(1e9 / self._hz)
        if ns is None:
            return round(self._share * period)
        self._share = whole("the pulse in ns", ns, period) / period
        tell(link.PWM_WIDTH, self.id, round(ns))
        return None

    def duty_us(self, us: float) -> None:
        self.duty_ns(us * 1000)

    def deinit(self) -> None:
        ask(link.PIN_MODE, self.id, Pin.OUT)
        tell(link.WRITE, self.id, 0)


class ADC:
    ATTN_0DB, ATTN_2_5DB, ATTN_6DB, ATTN_11DB = range(4)
    WIDTH_9BIT, WIDTH_10BIT, WIDTH_11BIT, WIDTH_12BIT = range(9, 13)

    def __init__(self, pin: Any, *, atten: int = 3) -> None:
        is_pico_channel = isinstance(pin, int) and 0 <= pin < 4 and "GP26" in link.board["pins"]
        self.id, self._bits = 26 + pin if is_pico_channel else _number(pin), 0
        self.atten(atten)

    def atten(self, atten: int) -> None:
        if atten != ADC.ATTN_11DB:
            raise ValueError(f"atten is {atten}; only ADC.ATTN_11DB, the full range, is modelled")

    def width(self, bits: int) -> None:
        self._bits = whole("width", bits, 16)

    def read(self) -> int:
        return ask(link.ADC, self.id, self._bits)[0]

    def read_u16(self) -> int:
        return ask(link.ADC, self.id, 16)[0]


class Timer:
    ONE_SHOT, PERIODIC = 0, 1
    _made = 0

    def __init__(self, id: int = -1, **options: Any) -> None:
        self.order = Timer._made = Timer._made + 1
        if options:
            self.init(**options)

    def init(self, *, mode: int = 1, freq: float = -1, period: float = -1, callback: Any = None) -> None:
        self._period_ns = round(1e9 / freq if freq > 0 else period * 1_000_000)
        if self._period_ns <= 0:
            raise ValueError(f"freq is {freq} and period is {period}; one of them must be above 0")
        self._mode, self._callback = mode, callback
        link.timers[self] = utime.ticks_ns() + self._period_ns

    def fire(self, due: int) -> None:
        if self._mode == Timer.PERIODIC:
            link.timers[self] = due + self._period_ns
        if self._callback:
            self._callback(self)

    def deinit(self) -> None:
        link.timers.pop(self, None)


class Camera:
    def __init__(self, index: int = 0, *, width: int = 160, height: int = 120) -> None:
        self.index = whole("the camera", index, 254)
        self.width, self.height = whole("width", width, 65535), whole("height", height, 65535)
        self.nbytes = self.width * self.height * 3

    def capture(self) -> bytes:
        """Wait for the next frame, and return its rows of red, green and blue."""
        size, frame = ask(link.FRAME, self.index, self.width, self.height)
        self.width, self.height, self.nbytes = size >> 16, size & 0xFFFF, len(frame)
        return frame

    def pixel(self, frame: bytes, x: int, y: int) -> tuple[int, ...]:
        start = 3 * (whole("y", y, self.height - 1) * self.width + whole("x", x, self.width - 1))
        return tuple(frame[start : start + 3])


class Microphone:
    def __init__(self, index: int = 0) -> None:
        self.index = whole("the microphone", index, 254)

    def word(self) -> str | None:
        """Return the last keyword that it heard, once."""
        return ask(link.WORD, self.index)[1].decode() or None


def time_pulse_us(pin: Any, pulse_level: int, timeout_us: int = 1_000_000) -> int:
    """Return -2 if no pulse starts in time, and -1 if it does not end."""
    level, timeout = 1 if pulse_level else 0, whole("timeout_us", timeout_us, 1 << 40) * 1000
    start = link.wait(_number(pin), level, timeout)
    if start is None:
        return -2
    end = link.wait(_number(pin), 1 - level, timeout)
    return -1 if end is None else (end - start) // 1000


def disable_irq() -> bool:
    state, link.masked = link.masked, True
    return state


def enable_irq(state: bool = False) -> None:
    link.masked = state
    link.serve()


def idle() -> None:
    utime.sleep_ms(1)


def lightsleep(time_ms: float = link.FOREVER) -> None:
    utime.sleep_ms(time_ms)
