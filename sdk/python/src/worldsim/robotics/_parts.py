"""The electrical parts of a robot. Angles are in radians, and all else is SI unless its name says otherwise."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from .._arguments import checked

REALISM = {"ideal": 0.0, "typical": 1.0, "harsh": 4.0}
"""What each preset multiplies the flaws of parts by."""


@dataclass(frozen=True)
class Pin:
    """A pin of a board, from `Board.pwm` and the like."""

    board: str
    number: int


@dataclass(frozen=True)
class Bus:
    """A bus of a board, such as `Board.i2c0`."""

    board: str
    name: str


@dataclass(frozen=True)
class Part:
    name: str
    logic_volts: float | None = None
    """Of its signals, after any divider or level shifter. None is the board's own."""

    kind: ClassVar[str]
    flaws: ClassVar[tuple[str, ...]] = ()
    """The fields that `realism` scales."""


@dataclass(frozen=True)
class Servo(Part):
    kind, flaws = "servo", ("deadband_us",)
    joint: str = ""
    pin: Pin | None = None
    stall_torque: float = 1.0
    no_load_rpm: float = 60.0
    travel: tuple[float, float] = (-math.pi / 2, math.pi / 2)
    pulse_us: tuple[float, float] = (500.0, 2500.0)
    deadband_us: float = 5.0
    error_for_full_torque: float = 0.105
    frame_hz: float = 50.0
    stall_current_ma: float = 700.0
    powered_from_board: bool = True

    @property
    def top_speed(self) -> float:
        return self.no_load_rpm * math.pi / 30


@dataclass(frozen=True)
class Motor(Part):
    """A brushed DC motor behind an H-bridge. One direction pin reverses it; of two, the first is forward."""

    kind = "dcmotor"
    joint: str = ""
    pwm_pin: Pin | None = None
    dir_pins: tuple[Pin, ...] = ()
    kt: float = 0.02
    """N·m/A"""
    kv: float = 0.02
    """Of back-EMF, V·s/rad"""
    resistance: float = 2.0
    supply_volts: float = 6.0
    gear_ratio: float = 1.0
    efficiency: float = 0.8
    pwm_hz: float = 20_000.0
    powered_from_board: bool = False

    @property
    def stall_torque(self) -> float:
        return self.kt * self.supply_volts / self.resistance * self.gear_ratio * self.efficiency

    @property
    def top_speed(self) -> float:
        return self.supply_volts / (self.kv * self.gear_ratio)

    @property
    def stall_current_ma(self) -> float:
        return 1000 * self.supply_volts / self.resistance


@dataclass(frozen=True)
class Encoder(Part):
    kind = "encoder"
    joint: str = ""
    pins: tuple[Pin, ...] = ()
    """A and B, in quadrature."""
    cpr: int = 2048
    """Edges of both together, in a turn of the joint."""


@dataclass(frozen=True)
class Potentiometer(Part):
    kind, flaws = "potentiometer", ("noise_counts",)
    joint: str = ""
    pin: Pin | None = None
    span: tuple[float, float] = (-math.pi, math.pi)
    noise_counts: float = 4.0
    supply_volts: float | None = None
    """None is the full scale of the board's ADC."""


@dataclass(frozen=True)
class IMU(Part):
    """It has the registers of an MPU-6050."""

    kind, flaws = "imu", ("accel_noise", "gyro_noise", "gyro_bias_walk")
    site: str = ""
    bus: Bus | None = None
    address: int = 0x68
    rate_hz: float = 200.0
    accel_noise: float = 0.05
    gyro_noise: float = 0.005
    gyro_bias_walk: float = 0.0001
    """rad/s in √s"""
    bus_max_hz: float = 400_000.0
    bus_hz: float | None = None
    """What the firmware will clock the bus at, if it is known."""


@dataclass(frozen=True)
class Rangefinder(Part):
    """An HC-SR04."""

    kind, flaws = "rangefinder", ("noise",)
    logic_volts: float | None = 5.0
    site: str = ""
    trig_pin: Pin | None = None
    echo_pin: Pin | None = None
    max_range: float = 4.0
    min_range: float = 0.02
    noise: float = 0.003


@dataclass(frozen=True)
class Switch(Part):
    """A button that its link's contacts press, or that a person does."""

    kind, flaws = "switch", ("bounce_ms",)
    site: str = ""
    pin: Pin | None = None
    force_threshold: float = 0.5
    bounce_ms: float = 1.5
    active_low: bool = True


@dataclass(frozen=True)
class LED(Part):
    kind = "led"
    site: str = ""
    pin: Pin | None = None
    current_ma: float = 10.0


@dataclass(frozen=True)
class Microphone(Part):
    """Its pin carries the loudness. The times are those of its envelope, and how long it remembers a word."""

    kind, flaws = "microphone", ("noise_floor",)
    site: str = ""
    pin: Pin | None = None
    full_scale_v: float = 3.0
    noise_floor: float = 0.02
    attack: float = 0.005
    release: float = 0.08
    word_hold: float = 1.0


@dataclass(frozen=True)
class Camera(Part):
    """It looks along its site's -z, with y up."""

    kind = "camera"
    site: str = ""
    width: int = 320
    height: int = 240
    fovy: float = 60.0
    """Degrees"""
    rate_hz: float = 15.0


_Part = TypeVar("_Part", bound=Part)
_MAY_BE_ZERO = ("address", "min_range", "force_threshold", "word_hold")


def make(kind: type[_Part], realism: str, **fields: Any) -> _Part:
    """Return a part whose flaws, unless they are given, are those of a preset."""
    known = {field.name: field for field in dataclasses.fields(kind)}
    if unknown := [name for name in fields if name not in known]:
        raise TypeError(f"a {kind.kind} has no option {unknown[0]!r}; it has {', '.join(known)}")
    for name, value in fields.items():
        if known[name].type in ("float", "int") or (known[name].type == "float | None" and value is not None):
            checked(name, value, may_be_zero=name in kind.flaws + _MAY_BE_ZERO)
        elif known[name].type == "tuple[float, float]" and not (
            len(value) == 2 and math.isfinite(value[1] - value[0]) and value[0] != value[1]
        ):
            raise ValueError(f"{name} is {value!r:.80}; it must be two numbers that differ")
    return kind(**{**{name: getattr(kind, name) * REALISM[realism] for name in kind.flaws}, **fields})
