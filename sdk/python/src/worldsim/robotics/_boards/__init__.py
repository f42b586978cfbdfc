"""The catalogue of boards. Each is a JSON file here, in which a set of pins is written like "0-5, 12"."""

from __future__ import annotations

import functools
import json
import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any, NamedTuple

from .._parts import Bus, Pin

_KERNEL_FUNCTIONS = ("digital_in", "digital_out", "adc", "pwm", "pull_up", "pull_down")
_KERNEL_FIGURES = {
    "logic_volts": float,
    "call_ns": int,
    "adc_bits": int,
    "adc_volts": float,
    "adc_ns": int,
    "pwm_clock_hz": float,
    "pwm_bits": int,
    "pwm_timers": int,
    "pwm_channels": int,
}


def numbers_in(text: str) -> list[int]:
    """Return [0, 1, 2, 5] for "0-2, 5"."""
    spans = [[int(end) for end in span.split("-")] for span in text.split(",") if span]
    return [number for span in spans for number in range(span[0], span[-1] + 1)]


def spans_of(numbers: Iterable[int]) -> str:
    """Return "0-2, 5" for [0, 1, 2, 5]."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs) or "none"


class PinFacts(NamedTuple):
    number: int
    label: str
    functions: tuple[str, ...]
    """It has "pwm" whether a timer or software makes the pulses."""
    software_pwm: bool
    timer: int | None
    channel: int | None
    hz: float | None
    """Of Arduino's analogWrite, where the core fixes it."""
    strapping: bool
    reserved: str | None
    """What the board itself uses it for."""
    caution: str | None
    """Why it is not free on every such board."""
    note: str | None


@dataclass(frozen=True, eq=False)
class PinFor(Pin):
    """A pin that was asked for by function. It equals the plain pin."""

    function: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pin) and (self.board, self.number) == (other.board, other.number)

    __hash__ = Pin.__hash__


@functools.cache
def _files() -> dict[str, str]:
    found = (each for each in resources.files(__name__).iterdir() if each.name.endswith(".json"))
    return dict(sorted((each.name.removesuffix(".json"), each.read_text("utf-8")) for each in found))


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]", "", name.lower())


@functools.cache
def _names() -> dict[str, str]:
    return {_plain(alias): name for name, text in _files().items() for alias in (name, *json.loads(text)["aliases"])}


def _pin_facts(data: Mapping[str, Any]) -> dict[int, PinFacts]:
    def by_pin(key: str) -> dict[int, Any]:
        return {number: value for pins, value in data.get(key, {}).items() for number in numbers_in(pins)}

    having = {function: numbers_in(pins) for function, pins in data["functions"].items()}
    software, strapping = numbers_in(data.get("software_pwm", "")), numbers_in(data.get("strapping", ""))
    having["pwm"] = having.get("pwm", []) + software
    timers, channels, hz = map(by_pin, ("timer", "channel", "hz"))
    reserved, cautions, notes = map(by_pin, ("reserved", "caution", "pin_notes"))
    labels = {number: label for label, number in data.get("labels", {}).items()}
    return {
        number: PinFacts(
            number,
            labels.get(number, f"{data['pin_prefix']}{number}"),
            tuple(function for function, pins in having.items() if number in pins),
            number in software,
            timers.get(number),
            channels.get(number),
            hz.get(number),
            number in strapping,
            reserved.get(number),
            cautions.get(number),
            notes.get(number),
        )
        for number in sorted({number for pins in having.values() for number in pins})
    }


class Board:
    """A board of the catalogue. It hands out any pin for any function: `build()` judges the wiring as a whole."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str) or _plain(name) not in _names():
            raise KeyError(f"no board is named {name!r:.80}; the names are {', '.join(board_names())}")
        self.name = _names()[_plain(name)]
        self._data: dict[str, Any] = json.loads(_files()[self.name])
        self._pin_facts = _pin_facts(self._data)

    def __repr__(self) -> str:
        return f"Board({self.name!r})"

    def _number(self, pin: int | str) -> int:
        labels = {each.label: each.number for each in self._pin_facts.values()}
        if isinstance(pin, str) and pin.upper() in labels:
            return labels[pin.upper()]
        if isinstance(pin, (bool, str)) or not hasattr(pin, "__index__"):
            raise ValueError(f"the pin is {pin!r:.80}; it must be a whole number, or a label like {[*labels][-1]!r}")
        return operator.index(pin)

    def gpio(self, number: int | str) -> Pin:
        return Pin(self.name, self._number(number))

    def input(self, number: int | str) -> Pin:
        return self.gpio(number)

    def pwm(self, number: int | str) -> Pin:
        return PinFor(self.name, self._number(number), "pwm")

    def adc(self, number: int | str) -> Pin:
        return PinFor(self.name, self._number(number), "adc")

    def dac(self, number: int | str) -> Pin:
        return PinFor(self.name, self._number(number), "dac")

    def pins(self, *numbers: int | str) -> tuple[Pin, ...]:
        return tuple(map(self.gpio, numbers))

    def bus(self, name: str) -> Bus:
        if name not in self._data["buses"]:
            raise KeyError(f"{self.name} has no bus {name!r:.80}; it has {', '.join(self._data['buses'])}")
        return Bus(self.name, name)

    def __getattr__(self, name: str) -> Bus:
        buses = vars(self).get("_data", {}).get("buses", ())  # a copy has no data while it is being made
        if name not in buses:
            raise AttributeError(f"the board has no attribute or bus {name!r}; its buses are {', '.join(buses)}")
        return self.bus(name)

    def _usable(self, function: str, *, software: bool = False) -> list[int]:
        """Return the pins that have a function and are not reserved. PWM is by hardware, unless `software`."""
        return [
            pin.number
            for pin in self._pin_facts.values()
            if function in pin.functions and not pin.reserved and (function != "pwm" or pin.software_pwm == software)
        ]

    def _pwm_bits_at(self, hz: float) -> int:
        """Return the resolution of the duty cycle, which falls as the frequency rises."""
        return int(min(self._data["pwm_bits"], math.floor(math.log2(self._data["pwm_clock_hz"] / hz))))

    def spec(self) -> dict[str, Any]:
        """Return the board as the kernel takes it."""
        ports = {
            kind: [int(name.removeprefix(kind)) for name in self._data["buses"] if name.startswith(kind)]
            for kind in ("i2c", "uart")
        }
        pins = [
            {
                "number": pin.number,
                "functions": [each for each in _KERNEL_FUNCTIONS if each in pin.functions],
                **{key: getattr(pin, key) for key in ("timer", "channel", "hz") if getattr(pin, key) is not None},
                **({"software_pwm": True} if pin.software_pwm else {}),
            }
            for pin in self._pin_facts.values()
        ]
        figures = {key: kind(self._data[key]) for key, kind in _KERNEL_FIGURES.items()}
        return {"name": self.name, **figures, **ports, "pins": pins}


def board_names() -> list[str]:
    return list(_files())


def get_board(name: str | Board) -> Board:
    """Return the board of a name or an alias, in any case and with any punctuation."""
    return name if isinstance(name, Board) else Board(name)
