"""Arguments are checked where they are given, so that a mistake is not first seen in the browser."""

from __future__ import annotations

from collections.abc import Iterable

from ..._arguments import number, whole
from .._parts import Pin


def positive(name: str, value: object) -> float:
    if (checked := number(name, value)) <= 0:
        raise ValueError(f"{name} is {value!r}; it must be above 0")
    return checked


def span(low: object, high: object) -> tuple[float, float]:
    ends = number("low", low), number("high", high)
    if ends[0] >= ends[1]:
        raise ValueError(f"low is {low!r} and high is {high!r}; low must be the lesser")
    return ends


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r:.80}; it must be text")
    return value


def texts(name: str, values: Iterable[str]) -> list[str]:
    """One text stands for a list of it, and not of its letters."""
    return [values] if isinstance(values, str) else [text(f"each of {name}", value) for value in values]


def port(name: str, value: object) -> str:
    """Return the number of a pin or a UART as the text that an event names it by."""
    if isinstance(value, str) and value.isdecimal():
        value = int(value)
    return str(whole(name, value.number if isinstance(value, Pin) else value, 0))


def among(what: str, name: str, known: list[str]) -> str:
    if name not in known:
        raise ValueError(f"the robot has no {what} named {name!r}; it has {', '.join(map(repr, known)) or 'none'}")
    return name
