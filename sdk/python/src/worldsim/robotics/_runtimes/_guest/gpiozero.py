"""`gpiozero`, in virtual time: what it does on threads is done here by interrupts and timers."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterable
from typing import Any

from . import link, machine, utime
from .machine import Pin


class GPIOZeroError(Exception): ...


class GPIODeviceError(GPIOZeroError): ...


class OutputDeviceBadValue(GPIODeviceError, ValueError): ...


def _within(name: str, value: float, low: float, high: float) -> float:
    if not low <= value <= high:
        raise OutputDeviceBadValue(f"{name} is {value}; it must be from {low} to {high}")
    return value


def _pin(pin: int | str) -> Pin:
    return Pin(pin.upper().replace("BCM", "GPIO") if isinstance(pin, str) else pin)


class Device:
    _value: Any = None

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("source", "when_held", "when_in_range", "when_out_of_range"):
            raise NotImplementedError(f"the simulated gpiozero has no {name}; poll the device in a loop")
        super().__setattr__(name, value)

    def _get(self) -> Any:
        return self._value

    def _set(self, value: Any) -> None:
        raise AttributeError(f"the value of a {type(self).__name__} can only be read")

    @property
    def value(self) -> Any:
        return self._get()

    @value.setter
    def value(self, value: Any) -> None:
        self._set(value)

    @property
    def is_active(self) -> bool:
        return bool(self.value)

    def close(self) -> None:
        self._set(0)


class OutputDevice(Device):
    def __init__(self, pin: int | str, *, active_high: bool = True, initial_value: Any = False) -> None:
        self._pin, self.active_high, self._blinker = _pin(pin), active_high, machine.Timer()
        self.pin_number = self._pin.id
        self._open()
        self._write(initial_value or 0)

    def _open(self) -> None:
        self._pin.init(Pin.OUT)

    def _write(self, value: Any) -> None:
        self._value = int(bool(value))
        self._pin.value(bool(value) == self.active_high)

    def _set(self, value: Any) -> None:
        self._blinker.deinit()
        self._write(value)

    def on(self) -> None:
        self.value = 1

    def off(self) -> None:
        self.value = 0

    def toggle(self) -> None:
        self.value = 1 - self.value

    def blink(self, on_time: float = 1, off_time: float = 1, n: int | None = None, background: bool = True) -> None:
        self._play([(1, on_time), (0, off_time)], n, background)

    def _play(self, cycle: Iterable[tuple[float, float]], n: int | None, background: bool) -> None:
        """Step through (value, seconds), n times or for ever."""
        cycle = [step for step in cycle if step[1] > 0]
        steps = itertools.cycle(cycle) if n is None else iter(cycle * n)

        def advance(timer: machine.Timer) -> None:
            value, seconds = next(steps, (0, 0))
            self._write(value)
            if seconds:
                timer.init(mode=timer.ONE_SHOT, period=seconds * 1000, callback=advance)

        self._blinker.deinit()
        advance(self._blinker)
        while not background and self._blinker in link.timers:
            link.sleep_ns(link.timers[self._blinker] - link.now)


class DigitalOutputDevice(OutputDevice): ...


class LED(DigitalOutputDevice):
    is_lit = Device.is_active


class Buzzer(DigitalOutputDevice):
    beep = OutputDevice.blink


class PWMOutputDevice(OutputDevice):
    def __init__(self, pin: int | str, *, frequency: float = 100, **options: Any) -> None:
        self._first_hz = frequency
        super().__init__(pin, **options)

    def _open(self) -> None:
        self._pwm = machine.PWM(self._pin, self._first_hz)

    def _write(self, value: Any) -> None:
        self._value = float(_within("value", value, 0, 1))
        self._pwm.duty_u16(round(65535 * (value if self.active_high else 1 - value)))

    @property
    def frequency(self) -> float | None:
        return self._pwm.freq()

    @frequency.setter
    def frequency(self, hz: float) -> None:
        self._pwm.freq(hz)

    def blink(  # type: ignore[override]
        self,
        on_time: float = 1,
        off_time: float = 1,
        fade_in_time: float = 0,
        fade_out_time: float = 0,
        n: int | None = None,
        background: bool = True,
    ) -> None:
        rise, fall = (int(25 * seconds) for seconds in (fade_in_time, fade_out_time))  # 25 steps a second
        fade_in, fade_out = [(i / rise, 0.04) for i in range(rise)], [(1 - i / fall, 0.04) for i in range(fall)]
        self._play([*fade_in, (1, on_time), *fade_out, (0, off_time)], n, background)

    def pulse(
        self, fade_in_time: float = 1, fade_out_time: float = 1, n: int | None = None, background: bool = True
    ) -> None:
        self.blink(0, 0, fade_in_time, fade_out_time, n, background)


class PWMLED(PWMOutputDevice):
    is_lit = Device.is_active


class Servo(Device):
    def __init__(
        self,
        pin: int | str,
        *,
        initial_value: float | None = 0.0,
        min_pulse_width: float = 0.001,
        max_pulse_width: float = 0.002,
        frame_width: float = 0.02,
    ) -> None:
        # physsim also takes microseconds.
        widths = [each if each < 1 else each / 1e6 for each in (min_pulse_width, max_pulse_width, frame_width)]
        if not 0 <= widths[0] < widths[1] < widths[2]:
            raise ValueError(f"min_pulse_width, max_pulse_width and frame_width are {widths}; they must rise")
        self.min_pulse_width, self.max_pulse_width, self.frame_width = widths
        self._pwm = machine.PWM(_pin(pin), 1 / self.frame_width)
        self.pin_number, self.value = self._pwm.id, initial_value

    def _set(self, value: Any) -> None:
        self._value = None if value is None else _within("value", value, -1, 1)
        self._pwm.duty_ns(round(1e9 * (self.pulse_width or 0)))

    @property
    def pulse_width(self) -> float | None:
        span = self.max_pulse_width - self.min_pulse_width
        return None if self._value is None else self.min_pulse_width + span * float(self._value + 1) / 2

    @property
    def is_active(self) -> bool:
        return self._value is not None

    def min(self) -> None:
        self.value = -1

    def mid(self) -> None:
        self.value = 0

    def max(self) -> None:
        self.value = 1

    def detach(self) -> None:
        self.value = None

    close = detach


class AngularServo(Servo):
    def __init__(
        self,
        pin: int | str,
        *,
        initial_angle: float | None = 0.0,
        min_angle: float = -90,
        max_angle: float = 90,
        **widths: float,
    ) -> None:
        self.min_angle, self.max_angle = min_angle, max_angle
        super().__init__(pin, initial_value=self._value_at(initial_angle), **widths)

    def _value_at(self, angle: float | None) -> float | None:
        if angle is None:
            return None
        _within("angle", angle, *sorted((self.min_angle, self.max_angle)))
        return 2 * (angle - self.min_angle) / (self.max_angle - self.min_angle) - 1

    @property
    def angle(self) -> float | None:
        span = self.max_angle - self.min_angle
        return None if self._value is None else round(self.min_angle + span * float(self._value + 1) / 2, 12)

    @angle.setter
    def angle(self, angle: float | None) -> None:
        self.value = self._value_at(angle)


class _Motor(Device):
    _value: float = 0

    def forward(self, speed: float = 1) -> None:
        self.value = _within("speed", speed, 0, 1)

    def backward(self, speed: float = 1) -> None:
        self.value = -_within("speed", speed, 0, 1)

    def reverse(self) -> None:
        self.value = -self.value

    def stop(self) -> None:
        self.value = 0


class Motor(_Motor):
    def __init__(self, forward: int, backward: int, *, enable: int | None = None, pwm: bool = True) -> None:
        self.forward_device, self.backward_device = map(PWMOutputDevice if pwm else OutputDevice, (forward, backward))
        self.enable_device = None if enable is None else OutputDevice(enable, initial_value=True)

    def _set(self, value: Any) -> None:
        self._value = _within("value", value, -1, 1)
        driven, idle = (self.forward_device, self.backward_device)[:: 1 if value >= 0 else -1]
        idle.value, driven.value = 0, abs(value)


class PhaseEnableMotor(_Motor):
    def __init__(self, phase: int, enable: int, *, pwm: bool = True) -> None:
        self.phase_device, self.enable_device = OutputDevice(phase), (PWMOutputDevice if pwm else OutputDevice)(enable)

    def _set(self, value: Any) -> None:
        self._value = _within("value", value, -1, 1)
        self.phase_device.value, self.enable_device.value = value < 0, abs(value)


class InputDevice(Device):
    def __init__(self, pin: int | str, *, pull_up: bool | None = False, active_state: bool | None = None) -> None:
        if (pull_up is None) == (active_state is None):
            raise ValueError(f"pull_up is {pull_up} and active_state is {active_state}; just one must be None")
        self._pin = _pin(pin).init(Pin.IN, {None: None, True: Pin.PULL_UP, False: Pin.PULL_DOWN}[pull_up])
        self.pin_number, self.pull_up = self._pin.id, pull_up
        self._active = int(not pull_up if active_state is None else active_state)

    def _get(self) -> int:
        return int(self._pin.value() == self._active)

    def close(self) -> None:
        self._pin.irq(None)


def _call(callback: Any, device: Device) -> None:
    """Pass the device only to a function that cannot do without it."""
    try:
        inspect.signature(callback).bind()
    except TypeError:
        callback(device)
    else:
        callback()


def _event(state: int) -> Any:
    return property(lambda self: self._callbacks.get(state), lambda self, callback: self._listen(state, callback))


class DigitalInputDevice(InputDevice):
    when_activated, when_deactivated = _event(1), _event(0)

    def __init__(self, pin: int | str, *, bounce_time: float | None = None, **options: Any) -> None:
        super().__init__(pin, **options)
        self._callbacks: dict[int, Any] = {}
        self._bounce_ms, self._settling = 1000 * (bounce_time or 0), machine.Timer()

    def _listen(self, state: int, callback: Any) -> None:
        self._callbacks[state], self._value = callback, self.value
        self._pin.irq(self._edge if any(self._callbacks.values()) else None)

    def _edge(self, _: Pin) -> None:
        if self._bounce_ms:
            self._settling.init(mode=machine.Timer.ONE_SHOT, period=self._bounce_ms, callback=self._changed)
        else:
            self._changed()

    def _changed(self, _: object = None) -> None:
        before, self._value = self._value, self.value
        if before != self._value and self._callbacks.get(self._value):
            _call(self._callbacks[self._value], self)

    def _wait(self, level: int, timeout: float | None) -> bool:
        return link.wait(self._pin.id, level, link.FOREVER if timeout is None else round(timeout * 1e9)) is not None

    def wait_for_active(self, timeout: float | None = None) -> bool:
        return self._wait(self._active, timeout)

    def wait_for_inactive(self, timeout: float | None = None) -> bool:
        return self._wait(1 - self._active, timeout)


class Button(DigitalInputDevice):
    is_pressed, when_pressed, when_released = Device.is_active, _event(1), _event(0)
    wait_for_press, wait_for_release = DigitalInputDevice.wait_for_active, DigitalInputDevice.wait_for_inactive

    def __init__(self, pin: int | str, *, pull_up: bool | None = True, **options: Any) -> None:
        super().__init__(pin, pull_up=pull_up, **options)


class DistanceSensor(Device):
    """Each reading is one ping, with no median of earlier ones."""

    speed_of_sound = 343.26

    def __init__(
        self, echo: int, trigger: int, *, max_distance: float = 1, threshold_distance: float = 0.3, queue_len: int = 9
    ) -> None:
        if not max_distance > 0:
            raise ValueError(f"max_distance is {max_distance}; it must be above 0")
        self.max_distance, self.threshold_distance = max_distance, threshold_distance
        self._trigger, self._echo = _pin(trigger).init(Pin.OUT), _pin(echo).init(Pin.IN)

    @property
    def distance(self) -> float:
        self._trigger.on()
        utime.sleep_us(10)
        self._trigger.off()
        us = machine.time_pulse_us(self._echo, 1, 100_000)
        return self.max_distance if us < 0 else min(self.max_distance, us * 1e-6 * self.speed_of_sound / 2)

    @property
    def in_range(self) -> bool:
        return self.distance < self.threshold_distance

    def _get(self) -> float:
        return self.distance / self.max_distance

    def close(self) -> None:
        self._trigger.off()
