"""Inputs at simulated times: one, a record of those of a run, and a script for another."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ..._arguments import number
from ..._text import parse_json, read_text
from .._parts import Pin
from . import _checks

_FIELDS = {
    "pin": ((), ("value", "duration")),
    "analog": (("value",), ()),
    "text": (("text",), ()),
    "say": ((), ("value", "text", "duration")),
    "tune": (("value",), ()),
    "call": ((), ("value", "text")),
}
"""Those that each kind must have, and those that it may."""


@dataclasses.dataclass(frozen=True)
class InputEvent:
    """Something done to a board at `t` seconds.

    | kind   | target               | fields                                                  |
    | pin    | a number or a switch | value 0 or 1 drives it, for any duration; None lets go  |
    | analog | a pin's number       | value, V                                                |
    | text   | a UART's number      | text                                                    |
    | say    | a microphone's name  | text is the word, value the loudness to 1, duration s   |
    | tune   | a tunable's name     | value                                                   |
    | call   | a callback's name    | value or text                                           |
    """

    t: float
    kind: str
    target: str | int | Pin
    """It is kept as text."""
    value: float | None = None
    text: str | None = None
    duration: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in _FIELDS:
            raise ValueError(f"kind is {self.kind!r:.80}; it must be one of {', '.join(_FIELDS)}")
        is_named = isinstance(self.target, str) and self.kind != "analog"  # the board knows its switches
        is_numbered = self.kind in ("pin", "analog", "text") and not is_named
        tidy: dict[str, object] = {
            "t": number("t", self.t, 0),
            "target": (_checks.port if is_numbered else _checks.text)("target", self.target),
        }
        needed, optional = _FIELDS[self.kind]
        for name, check in (("value", number), ("text", _checks.text), ("duration", _checks.positive)):
            if (given := getattr(self, name)) is not None and name not in needed + optional:
                takes = ", ".join(needed + optional)
                raise ValueError(f"{name} is {given!r:.80}; an input of the kind {self.kind!r} takes only {takes}")
            if given is not None or name in needed:
                tidy[name] = check(name, given)
        if self.kind == "pin" and self.value not in (None, 0, 1):
            raise ValueError(f"value is {self.value!r}; for a pin it must be 0, 1 or None")
        if self.kind == "say" and self.value is not None:
            number("the loudness", self.value, 0, 1)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    def _fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def _to_event(self, dt: float) -> dict[str, Any]:
        """Return the `board_input` event for a world whose ticks last `dt` seconds."""
        fields = self._fields()
        return {"type": "board_input", "tick": round(fields.pop("t") / _checks.positive("dt", dt)), **fields}


def _checked(event: object) -> InputEvent:
    if not isinstance(event, InputEvent):
        raise TypeError(f"an event is {event!r:.80}; it must be an InputEvent")
    return event


class _Events:
    def __init__(self, events: Iterable[InputEvent] | None = None) -> None:
        self.events = [_checked(event) for event in events or ()]

    def __len__(self) -> int:
        return len(self.events)

    def __iter__(self) -> Iterator[InputEvent]:
        return iter(self.events)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.events!r})"

    def to_list(self) -> list[dict[str, Any]]:
        return [event._fields() for event in self.events]

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write JSON that `InputScript.load` reads."""
        Path(path).write_text(json.dumps(self.to_list(), indent=1) + "\n", encoding="utf-8")
        return Path(path)


class EventLog(_Events):
    """The inputs of a run, in the order that they acted."""

    def record(self, event: InputEvent) -> InputEvent:
        self.events.append(_checked(event))
        return event

    def to_script(self) -> InputScript:
        return InputScript(self.events)


class InputScript(_Events):
    """Inputs for a run, with or without a viewer. `events` is in order of time, and then of adding."""

    def __init__(self, events: Iterable[InputEvent] | None = None) -> None:
        super().__init__(events)
        self._add()

    def _add(self, *events: InputEvent) -> InputScript:
        self.events = sorted([*self.events, *events], key=lambda event: event.t)
        return self

    @classmethod
    def of(cls, *events: InputEvent | Sequence[Any]) -> InputScript:
        """Take events, or their arguments as tuples such as `(0.5, "pin", 18, 1)` and `(1, "text", 0, "go\\n")`."""

        def build(fields: Sequence[Any]) -> InputEvent:
            if not isinstance(fields, (tuple, list)) or not 3 <= len(fields) <= 6:
                raise TypeError(f"an event is {fields!r:.80}; it must be an InputEvent or (t, kind, target, value)")
            if len(fields) == 4 and isinstance(fields[3], str):
                return InputEvent(fields[0], fields[1], fields[2], text=fields[3])
            return InputEvent(*fields)

        return cls(event if isinstance(event, InputEvent) else build(event) for event in events)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> InputScript:
        """Read what `save` wrote."""
        where, events = "", []
        try:
            entries = parse_json(read_text(path))
            if not isinstance(entries, list):
                raise TypeError("it must hold a list of events")
            for index, entry in enumerate(entries):
                where = f", event {index}"
                if not isinstance(entry, dict):
                    raise TypeError(f"it is {entry!r:.80}; it must be an object")
                fields = {key.strip().lower(): value for key, value in entry.items()}
                if isinstance(fields.get("kind"), str):
                    fields["kind"] = fields["kind"].strip().lower()
                events.append(InputEvent(**fields))
        except (TypeError, ValueError) as error:
            raise ValueError(f"{os.fspath(path)}{where}: {error}") from None
        return cls(events)

    def press(self, t: float, pin: int | Pin, *, hold: float = 0.05, active_low: bool = True) -> InputScript:
        """Hold a button for `hold` seconds. By default it grounds the pin, as a `ButtonPanel` does."""
        down = InputEvent(t, "pin", pin, not active_low)
        return self._add(down, InputEvent(t + _checks.positive("hold", hold), "pin", pin, bool(active_low)))

    def say(
        self, t: float, microphone: str, word: str, *, amplitude: float = 0.8, duration: float = 0.4
    ) -> InputScript:
        return self._add(InputEvent(t, "say", microphone, amplitude, word, duration))

    def tune(self, t: float, name: str, value: float) -> InputScript:
        return self._add(InputEvent(t, "tune", name, value))

    def type(self, t: float, text: str, *, port: int = 0, newline: bool = True) -> InputScript:
        """Send text to a UART of the board."""
        return self._add(InputEvent(t, "text", port, text=_checks.text("text", text) + ("\n" if newline else "")))
