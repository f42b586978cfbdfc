"""Checks of users' arguments. Each returns the value, or raises an error that names it and what is allowed."""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Mapping
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(value, numbers.Real) or not (math.isfinite(value) and low <= float(value) <= high):
        span = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more" if low > -math.inf else ""
        raise ValueError(f"{name} is {value!r:.80}; it must be a finite number{span}")
    return float(value)


def checked(name: str, value: Any, *, may_be_zero: bool = False) -> float:
    if (
        isinstance(value, bool)
        or not hasattr(value, "__float__")
        or not (0 <= value < 1e15)
        or not (value or may_be_zero)
    ):
        raise ValueError(f"{name} is {value!r:.80}; it must be a number {'of 0 or more' if may_be_zero else 'above 0'}")
    return float(value)


def whole(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise ValueError(f"{name} is {value!r:.80}; it must be a whole number, at least {least}")
    return operator.index(value)


def vector(name: str, value: Any, length: int = 3) -> list[float]:
    try:
        values = [float(x) for x in value]
    except (TypeError, ValueError):
        values = []
    if len(values) != length or not all(map(math.isfinite, values)):
        raise ValueError(f"{name} is {value!r:.80}; it must be {length} numbers")
    return values


def named(what: str, name: str, known: Mapping[str, _Value]) -> _Value:
    if name not in known:
        raise KeyError(f"no {what} is named {name!r}; the names are {list(known)!s:.600}")
    return known[name]
