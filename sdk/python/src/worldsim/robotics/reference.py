"""Search the reference of boards, pins and diagnostic codes, or write it as a page of the docs."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ._boards import Board, PinFacts, board_names, spans_of
from ._reference import CODES, board_info, board_summary, capabilities, describe, explain, realism_presets

__all__ = ["board_info", "board_summary", "capabilities", "describe", "explain", "page", "realism_presets", "search"]

_FIGURES = {
    "clock_hz": ("CPU clock", "MHz", 1e6),
    "ram_bytes": ("RAM", "KiB", 1024),
    "logic_volts": ("Logic", "V", 1),
    "max_input_volts": ("Highest input", "V", 1),
    "pin_ma": ("Current from a pin", "mA", 1),
    "total_pin_ma": ("From all pins", "mA", 1),
    "rail_ma": ("From the {rail} pin", "mA", 1),
    "adc_bits": ("ADC", "bits", 1),
    "adc_volts": ("ADC full scale", "V", 1),
    "adc_ns": ("A conversion", "µs", 1000),
    "pwm_channels": ("PWM channels", "", 1),
    "pwm_timers": ("PWM timers", "", 1),
    "pwm_bits": ("PWM at most", "bits", 1),
    "pwm_clock_hz": ("PWM counter", "MHz", 1e6),
    "i2c_default_hz": ("Default I²C clock", "kHz", 1000),
    "call_ns": ("A pin call, estimated", "µs", 1000),
}

_INTRODUCTION = """\
# Boards, pins and diagnostic codes

`worldsim.robotics.Board(name)` gives the pins and buses of a board, and `build()` checks the wiring against it. \
`board_info(name)`, `explain(code)` and `capabilities()` return the same facts as data.

```sh
python -m worldsim.robotics.reference esp32 34    # the entries that have every word
python -m worldsim.robotics.reference timer share
python -m worldsim.robotics.reference --write docs/boards.md    # makes this page from the catalogue
```

A † marks an estimate, or a figure that is not confirmed in the board's sources. \
The time of a pin call is an estimate on every board. \
PWM at f Hz has log₂(counter / f) bits, rounded down, up to the board's most. \
SPI and DAC pins are listed but not simulated.

## Diagnostic codes

`build()` raises a `BuildError` with every problem if any is an error. `diagnose()` returns them and raises nothing. \
PIN001-PIN013 and PHY006 have physsim's numbers; its PHY009 is SPC001 here, and its IMP002 is SPC002.
"""


def _mark(board: Board, key: str) -> str:
    return " †" if key in board._data["unconfirmed"] else ""


def _figures(board: Board) -> str:
    return " · ".join(
        f"{title.format(rail=board._data['rail'])}: {board._data[key] / size:g} {unit}".rstrip() + _mark(board, key)
        for key, (title, unit, size) in _FIGURES.items()
        if board._data[key]
    )


def _bus(board: Board, name: str) -> str:
    lines = ", ".join(f"{line.upper()} {number}" for line, number in board._data["buses"][name].items())
    return f"{name} ({lines or 'no default pins'}){_mark(board, name)}"


def _remarks(pin: PinFacts) -> list[str]:
    remarks = [pin.reserved and f"reserved for {pin.reserved}", pin.strapping and "strapping", pin.caution, pin.note]
    return [each for each in remarks if isinstance(each, str)]


def _pin_rows(board: Board) -> Iterator[tuple[str, str]]:
    pins = board._pin_facts.values()
    for function, numbers in board._data["functions"].items():
        yield function + _mark(board, function), numbers
    if "software_pwm" in board._data:
        yield "software pwm", board._data["software_pwm"]
    if labels := board._data.get("labels"):
        names = list(labels)
        yield "-".join(dict.fromkeys([names[0], names[-1]])) + _mark(board, "labels"), spans_of(labels.values())
    for key in ("timer", "channel"):
        if shared := [numbers for numbers in board._data.get(key, ()) if not numbers.isdigit()]:
            yield f"share a PWM {key}", " / ".join(shared)
    for numbers, hz in board._data.get("hz", {}).items():
        yield f"analogWrite at {hz:.0f} Hz", numbers
    if "servo_timer" in board._data:
        taken = (pin.number for pin in pins if pin.timer == board._data["servo_timer"])
        yield "lose PWM to the Servo library" + _mark(board, "servo_timer"), spans_of(taken)
    if "strapping" in board._data:
        yield "strapping", board._data["strapping"]
    for key, heading in (("reserved", "reserved for "), ("caution", "caution: "), ("pin_notes", "")):
        for numbers, text in board._data.get(key, {}).items():
            yield heading + text + _mark(board, key), numbers


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def _section(board: Board) -> str:
    data = board._data
    buses = ", ".join(_bus(board, name) for name in data["buses"])
    sources = (f"[{title}]({url})" if url else title for title, url in data["sources"].items())
    return "\n\n".join(
        [
            f"## {board.name}",
            f"{data['title']}: {data['mcu']}. Also named {', '.join(f'`{alias}`' for alias in data['aliases'])}.",
            _figures(board),
            _table(("Function or remark", "Pins"), _pin_rows(board)),
            f"Buses: {buses}. I²C {'can move to other pins' if data['i2c_movable'] else 'stays on its pins'}.",
            " ".join(data["notes"]),
            f"Sources: {'; '.join(sources)}.",
        ]
    )


def page() -> str:
    """Return the whole reference as Markdown."""
    codes = _table(("Code", "Level", "Meaning", "Fix"), ((code, *each) for code, each in CODES.items()))
    return "\n\n".join([_INTRODUCTION.rstrip(), codes, *(_section(Board(name)) for name in board_names())]) + "\n"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower().replace("²", "2"))


def _entries() -> Iterator[tuple[str, list[str]]]:
    """Yield each line of the reference, and the words that find it."""
    for code, each in CODES.items():
        line = f"{code} ({each.level}): {each.meaning} {each.guidance}"
        yield line, _words(line)
    for board in map(Board, board_names()):
        data, names = board._data, _words(" ".join([board.name, *board._data["aliases"]]))
        lines = [f"{data['title']}: {data['mcu']}. {_figures(board)}", *data["notes"]]
        for line in lines + [f"bus {_bus(board, name)}" for name in data["buses"]]:
            yield f"{board.name}: {line}", names + _words(line)
        for pin in board._pin_facts.values():
            functions = ["software pwm" if pin.software_pwm and each == "pwm" else each for each in pin.functions]
            timer = [] if pin.timer is None else [f"PWM timer{pin.timer}"]
            line = f"pin {pin.number} ({pin.label}): " + "; ".join([", ".join(functions), *timer, *_remarks(pin)])
            yield f"{board.name}: {line}", names + _words(line)


def search(*words: str) -> list[str]:
    """Return the entries that have every word. A word with no digit may be the start of a longer one."""
    wanted = _words(" ".join(words))
    return [
        line
        for line, known in _entries()
        if all(word in known or (word.isalpha() and any(each.startswith(word) for each in known)) for word in wanted)
    ]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m worldsim.robotics.reference", description=__doc__)
    parser.add_argument("words", nargs="*", help="what an entry must contain; with none, the whole page is printed")
    parser.add_argument(
        "--write", nargs="?", type=Path, const=Path("docs/boards.md"), metavar="PATH", help="default: %(const)s"
    )
    options = parser.parse_args(arguments)
    if options.write and options.words:
        parser.error("--write writes the whole page, so it takes no words")
    if options.write:
        try:
            options.write.write_bytes(page().encode())
        except OSError as cause:
            parser.error(f"cannot write {options.write}: {cause.strerror}; run it in the checkout, or give a path")
        return 0
    found = search(*options.words) if options.words else page().splitlines()
    if not found:
        print(f"no entry has {' '.join(options.words)!r}; the boards are {', '.join(board_names())}", file=sys.stderr)
        return 1
    print(*found, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
