"""The electrical checks: what would fail, or do damage, on the real board."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from . import _parts
from ._boards import Board, PinFacts, PinFor, board_names, get_board, spans_of
from ._diagnostics import Diagnostic, Level
from ._parts import IMU, LED, Bus, Motor, Part, Pin, Servo

_VOLTS_ABOVE_SUPPLY = 0.3  # where an input's protection diode starts to conduct
_LOWEST_HIGH = 0.6  # of the supply; CMOS inputs need about this much to read 1
_ADC_TOLERANCE = 1.02  # references are no more exact than this
_SMALLEST_SWING = 0.4  # of the ADC's range
_FEWEST_STEPS = 256  # of a duty cycle, or across a servo's travel
_I2C_ADDRESSES = range(0x08, 0x78)  # the standard keeps the others for itself

_ROLES = {
    "servo": {"pin": "pwm"},
    "dcmotor": {"pwm_pin": "pwm", "dir_pins": "digital_out"},
    "encoder": {"pins": "digital_in"},
    "potentiometer": {"pin": "adc"},
    "rangefinder": {"trig_pin": "digital_out", "echo_pin": "digital_in"},
    "switch": {"pin": "digital_in"},
    "led": {"pin": "digital_out"},
    "microphone": {"pin": "adc"},
}

_Item = TypeVar("_Item")
_Found = Iterator[Diagnostic]


class Use(NamedTuple):
    """One wire from a part to the board. `role` is the part's field, and `pin` is whatever was put in it."""

    part: Part
    role: str
    function: str
    pin: Any


class _Wire(NamedTuple):
    """A use of a pin that the board has."""

    part: Part
    role: str
    function: str
    pin: PinFacts


def pin_uses(parts: Iterable[Part]) -> list[Use]:
    uses = []
    for part in parts:
        for role, function in _ROLES.get(part.kind, {}).items():
            given = getattr(part, role)
            if given is None and isinstance(part, (Servo, Motor)):
                continue  # an actuator with no pin is physics only
            for pin in given if role.endswith("pins") else [given]:
                is_dimmed = isinstance(part, LED) and isinstance(pin, PinFor) and pin.function == "pwm"
                uses.append(Use(part, role, "pwm" if is_dimmed else function, pin))
    return uses


def check_wiring(board: Board | str | None, parts: Sequence[Part]) -> list[Diagnostic]:
    """Return every problem with how parts are wired to a board."""
    uses, devices = pin_uses(parts), [part for part in parts if isinstance(part, IMU)]
    found = list(_pin_counts(parts))
    if board is None:
        fix = f"pass board= to the robot: one of {', '.join(board_names())}"
        names = dict.fromkeys([use.part.name for use in uses] + [device.name for device in devices])
        return found + [_error("PIN007", name, "it is wired up, but the robot has no board", fix) for name in names]
    board, wires, able, attached = get_board(board), [], [], []
    for use in uses:
        if problem := _no_such_pin(board, use):
            found.append(problem)
            continue
        wires.append(_Wire(use.part, use.role, use.function, board._pin_facts[use.pin.number]))
        if problem := _unable(board, wires[-1], use.pin):
            found.append(problem)
        else:
            able.append(wires[-1])
    for device in devices:
        if problem := _no_such_bus(board, device):
            found.append(problem)
        else:
            attached.append(device)
    buses = _grouped(attached, lambda device: device.bus and device.bus.name)
    outputs = [wire for wire in able if wire.function == "pwm"]
    return [
        *found,
        *_shared_pins(board, wires, buses),
        *_delicate_pins(board, able),
        *_logic_levels(board, wires, attached),
        *_adc_ranges(board, able),
        *_i2c_addresses(buses),
        *_i2c_clocks(board, buses),
        *_software_pwm(board, outputs),
        *_pwm_channels(board, outputs),
        *_pwm_timers(board, outputs),
        *_pwm_resolutions(board, outputs),
        *_pin_currents(board, able),
        *_supply_current(board, uses),
    ]


def _error(code: str, part: str, message: str, fix: str) -> Diagnostic:
    return Diagnostic(code, Level.ERROR, message, fix, part)


def _warning(code: str, part: str, message: str, fix: str) -> Diagnostic:
    return Diagnostic(code, Level.WARN, message, fix, part)


def _grouped(items: Iterable[_Item], key: Callable[[_Item], Any]) -> dict[Any, list[_Item]]:
    """Leave out the items whose key is None."""
    groups = defaultdict(list)
    for item in items:
        if key(item) is not None:
            groups[key(item)].append(item)
    return groups


def _listed(wires: Iterable[_Wire]) -> str:
    return ", ".join(f"{wire.part.name!r} on {wire.pin.label}" for wire in wires)


def _choices(board: Board, function: str) -> str:
    hardware, software = (
        [number for number in board._usable(function, software=each) if not board._pin_facts[number].caution]
        for each in (False, True)
    )
    if hardware:
        return f"use a pin with {function}: {spans_of(hardware)}"
    if software:
        return f"use a pin with software {function}: {spans_of(software)}"
    return f"{board.name} has no pin with {function}; use a board that has, or a digital part"


def _pin_counts(parts: Iterable[Part]) -> _Found:
    for part in parts:
        if isinstance(part, _parts.Encoder) and len(part.pins) != 2:
            message = f"an encoder has 2 pins, and it was given {len(part.pins)}"
            yield _error("PIN014", part.name, message, "give it board.pins(a, b)")
        if isinstance(part, Motor) and len(part.dir_pins) > 2:
            message = f"an H-bridge has at most 2 direction pins, and it was given {len(part.dir_pins)}"
            yield _error("PIN014", part.name, message, "give it dir_pins=board.pins(forward, reverse), or one, or none")
        if isinstance(part, Motor) and part.dir_pins and part.pwm_pin is None:
            yield _error("PIN014", part.name, "it has direction pins but no PWM pin", "give it pwm=board.pwm(n)")


def _no_such_pin(board: Board, use: Use) -> Diagnostic | None:
    if not isinstance(use.pin, Pin):
        message = f"its {use.role} is {use.pin!r:.80}, which is not a pin"
        fix = "take one from the board, as in board.gpio(n), board.pwm(n) or board.adc(n)"
    elif use.pin.board != board.name:
        message = f"its {use.role} is a pin of {use.pin.board}, and the robot's board is {board.name}"
        fix = f"take it from Board({board.name!r})"
    elif use.pin.number not in board._pin_facts:
        message, fix = f"{board.name} has no pin {use.pin.number} for its {use.role}", _choices(board, use.function)
    else:
        return None
    return _error("PIN007", use.part.name, message, fix)


def _no_such_bus(board: Board, device: IMU) -> Diagnostic | None:
    bus, code = device.bus, "PIN007"
    if not isinstance(bus, Bus):
        message = f"its bus is {bus!r:.80}, which is not a bus"
    elif bus.board != board.name:
        message = f"its bus belongs to {bus.board}, and the robot's board is {board.name}"
    elif bus.name not in board._data["buses"]:
        message = f"{board.name} has no bus {bus.name!r}"
    elif not bus.name.startswith("i2c"):
        code, message = "PIN002", f"it speaks I²C, and {bus.name} does not"
    else:
        return None
    names = [f"board.{name}" for name in board._data["buses"] if name.startswith("i2c")]
    return _error(code, device.name, message, f"use {' or '.join(names)}")


def _unable(board: Board, wire: _Wire, handle: Pin) -> Diagnostic | None:
    pin, needs = wire.pin, [wire.function, *([handle.function] if isinstance(handle, PinFor) else [])]
    if pin.reserved:
        message = f"{board.name} keeps {pin.label} for {pin.reserved}"
        return _error("PIN002", wire.part.name, message, _choices(board, wire.function))
    for function in needs:
        if function not in pin.functions:
            can = ", ".join(each for each in pin.functions if not each.startswith("pull"))
            why = pin.note if "digital_out" not in pin.functions else f"no {function.upper()} hardware reaches it"
            message = f"it needs {function} on {pin.label}, which can do only {can}: {why}"
            return _error("PIN002", wire.part.name, message, _choices(board, function))
    return None


def _shared_pins(board: Board, wires: Sequence[_Wire], buses: Iterable[str]) -> _Found:
    by_pin = _grouped(wires, lambda wire: wire.pin.number)
    for first, *others in by_pin.values():
        for wire in others:
            message = f"{wire.pin.label} is its {wire.role}, and also the {first.role} of {first.part.name!r}"
            yield _error("PIN001", wire.part.name, message, "give each wire a pin of its own")
    for bus in buses:
        for line, number in board._data["buses"][bus].items():
            for wire in by_pin.get(number, ()):
                message = f"{wire.pin.label} is its {wire.role}, and also the {line.upper()} of {bus}, which is in use"
                if board._data["i2c_movable"]:
                    fix = "move it to another pin, or have the firmware give the bus other pins than its defaults"
                    yield _warning("PIN001", wire.part.name, message, fix)
                else:
                    yield _error("PIN001", wire.part.name, message, "move it to another pin, since the bus cannot move")


def _delicate_pins(board: Board, wires: Iterable[_Wire]) -> _Found:
    for part, _, function, pin in wires:
        if pin.strapping:
            message = f"{board.name} reads {pin.label} at reset, so a part that pulls it can change how it boots"
            fix = f"make sure that the part lets it float at reset, or keep off pins {board._data['strapping']}"
            yield _warning("PIN003", part.name, message, fix)
        if pin.caution:
            yield _warning(
                "PIN015", part.name, f"{pin.label} may not be free: {pin.caution}", _choices(board, function)
            )
        if isinstance(part, _parts.Switch):
            pull = "up" if part.active_low else "down"
            if f"pull_{pull}" not in pin.functions:
                message = f"{pin.label} has no internal pull-{pull}, so it floats while the switch is open"
                yield _warning("PIN015", part.name, message, f"fit a pull-{pull} resistor of about 10 kΩ")


def _analog_volts(board: Board, part: Part) -> tuple[str, float] | None:
    """Return the field that sets the top of a part's analogue signal, and that voltage."""
    if isinstance(part, _parts.Microphone):
        return "full_scale_v", part.full_scale_v
    if isinstance(part, _parts.Potentiometer):
        return "supply_volts", part.supply_volts or board._data["adc_volts"]
    return None


def _logic_levels(board: Board, wires: Iterable[_Wire], devices: Iterable[IMU]) -> _Found:
    own, most = board._data["logic_volts"], board._data["max_input_volts"]
    lines = [(wire.part, f"{wire.pin.label} ({wire.role})", wire.function) for wire in wires]
    for part, line, function in [*lines, *((device, "the I²C bus", "i2c") for device in devices)]:
        field, volts = "logic_volts", part.logic_volts or own
        if (analog := _analog_volts(board, part)) and analog[1] > volts:
            field, volts = analog
        is_read, is_driven = function not in ("digital_out", "pwm"), function not in ("digital_in", "adc")
        remedy = "a divider" if volts > own and not is_driven else "a level shifter"
        fix = f"put {remedy} on the line, and say so with {field}={own:g}"
        if is_read and volts > most:
            message = (
                f"it drives {line} at {volts:g} V, and the {own:g} V inputs of {board.name} take at most {most:g} V; "
                "the simulation would work, and the real pin would be damaged"
            )
            yield _error("PIN008", part.name, message, fix)
        elif is_driven and own > volts + _VOLTS_ABOVE_SUPPLY and not isinstance(part, LED):
            yield _error("PIN008", part.name, f"{board.name} drives {line} at {own:g} V into a {volts:g} V input", fix)
        elif function == "digital_in" and volts < _LOWEST_HIGH * own:
            message = f"its {volts:g} V on {line} may not read as high on a {own:g} V board"
            yield _warning("PIN008", part.name, message, fix)


def _adc_ranges(board: Board, wires: Iterable[_Wire]) -> _Found:
    full = board._data["adc_volts"]
    for wire in wires:
        if not (analog := _analog_volts(board, wire.part)):
            continue
        field, volts = analog
        heading = f"it reaches {volts:g} V on {wire.pin.label}, and the ADC reads up to {full:g} V"
        if volts > full * _ADC_TOLERANCE:
            message = f"{heading}, so the top {1 - full / volts:.0%} of its range is clipped"
            yield _error("PIN010", wire.part.name, message, f"divide the signal down, and say so with {field}={full:g}")
        elif volts < full * _SMALLEST_SWING:
            message = f"{heading}, so {1 - volts / full:.0%} of the counts go unused"
            yield _warning("PIN010", wire.part.name, message, f"amplify the signal, and say so with {field}={full:g}")


def _i2c_addresses(buses: dict[str, list[IMU]]) -> _Found:
    for bus, devices in buses.items():
        for address, (first, *others) in _grouped(devices, lambda device: device.address).items():
            if not hasattr(address, "__index__") or address not in _I2C_ADDRESSES:
                message = f"its address is {address!r}, which no I²C device can have"
                yield _error("PIN004", first.name, message, "use a whole number from 0x08 to 0x77")
                continue
            for device in others:
                message = f"it and {first.name!r} both answer at {address:#04x} on {bus}"
                yield _error("PIN004", device.name, message, "give one another addr=, such as 0x69, or another bus")


def _i2c_clocks(board: Board, buses: dict[str, list[IMU]]) -> _Found:
    for bus, devices in buses.items():
        stated = [device.bus_hz for device in devices if device.bus_hz]
        clock = max(stated, default=board._data["i2c_default_hz"])
        for device in devices:
            if clock > device.bus_max_hz:
                message = (
                    f"{bus} runs at {clock / 1000:g} kHz{'' if stated else ' by default'}, "
                    f"and it allows {device.bus_max_hz / 1000:g} kHz"
                )
                fix = f"slow the bus in the firmware, and say so with bus_hz={device.bus_max_hz:.0f}"
                yield _warning("PIN011", device.name, message, fix)


def _frequency(wire: _Wire) -> float | None:
    """An LED has none of its own: it can be dimmed at any."""
    part = wire.part
    return part.frame_hz if isinstance(part, Servo) else part.pwm_hz if isinstance(part, Motor) else None


def _software_pwm(board: Board, outputs: Iterable[_Wire]) -> _Found:
    fix = _choices(board, "pwm") if board._usable("pwm") else "use an external PWM driver, or a board with hardware PWM"
    for wire in outputs:
        if wire.pin.software_pwm:
            message = f"{board.name} makes PWM on {wire.pin.label} in software, so its pulses jitter under load"
            yield _warning("PIN013", wire.part.name, message, fix)


def _pwm_channels(board: Board, outputs: Iterable[_Wire]) -> _Found:
    hardware = list({wire.pin.number: wire for wire in outputs if not wire.pin.software_pwm}.values())
    for first, *others in _grouped(hardware, lambda wire: wire.pin.channel).values():
        for wire in others:
            message = f"{_listed([first, wire])}: these pins are one PWM channel, so they carry the same pulses"
            yield _error("PIN005", wire.part.name, message, "move one to a pin of another channel")
    if len(hardware) > (most := board._data["pwm_channels"]):
        message = f"the robot needs {len(hardware)} PWM outputs, and {board.name} has {most}"
        yield _error("PIN005", hardware[most].part.name, message, "use an external PWM driver, or a larger board")


def _pwm_timers(board: Board, outputs: Sequence[_Wire]) -> _Found:
    timed = [wire for wire in outputs if _frequency(wire)]
    has_servo = any(isinstance(wire.part, Servo) for wire in outputs)
    for timer, wires in _grouped(outputs, lambda wire: wire.pin.timer).items():
        pins = spans_of(pin.number for pin in board._pin_facts.values() if pin.timer == timer)
        rates, others = _grouped(wires, _frequency), [wire for wire in wires if not isinstance(wire.part, Servo)]
        if len(rates) > 1:
            wants = "; ".join(f"{hz:g} Hz for {_listed(each)}" for hz, each in rates.items())
            message = f"pins {pins} share timer {timer}, which has one frequency, and the robot needs {wants}"
            fix = "run them at one frequency, or move one to a pin of another timer"
            yield _error("PIN012", wires[-1].part.name, message, fix)
        elif has_servo and others and timer == board._data.get("servo_timer"):
            message = f"Arduino's Servo library takes timer {timer} for itself, which stops PWM for {_listed(others)}"
            yield _warning("PIN012", others[0].part.name, message, f"keep other PWM off pins {pins}")
    free = _grouped((wire for wire in timed if wire.pin.timer is None and not wire.pin.software_pwm), _frequency)
    width = board._data.get("pwm_channels_per_timer", board._data["pwm_channels"])
    needed = sum(math.ceil(min(len(wires), board._data["pwm_channels"]) / width) for wires in free.values())
    if needed > board._data["pwm_timers"]:
        message = (
            f"PWM at {', '.join(f'{hz:g}' for hz in sorted(free))} Hz takes {needed} timers, "
            f"and {board.name} has {board._data['pwm_timers']} for its pins to share"
        )
        yield _error("PIN012", timed[-1].part.name, message, "use fewer frequencies, or an external PWM driver")


def _pwm_resolutions(board: Board, outputs: Iterable[_Wire]) -> _Found:
    for wire in outputs:
        part, hz = wire.part, _frequency(wire)
        if hz is None or wire.pin.hz:  # Arduino's AVR core sets the frequency, and times servos with 16 bits
            continue
        bits, clock = board._pwm_bits_at(hz), board._data["pwm_clock_hz"]
        if bits < 1:
            message = f"{board.name} cannot make {hz:g} Hz PWM from its {clock / 1e6:g} MHz counter"
            yield _error("PIN005", part.name, message, f"use {clock / _FEWEST_STEPS:g} Hz or less")
            continue
        used = abs(part.pulse_us[1] - part.pulse_us[0]) * 1e-6 * hz if isinstance(part, Servo) else 1
        if (steps := 2**bits * used) < _FEWEST_STEPS:
            message = f"at {hz:g} Hz the duty cycle has {bits} bits, which leaves it {steps:.0f} steps"
            fix = "lower the frequency" if bits < board._data["pwm_bits"] else "use a board with finer PWM"
            yield _warning("PIN005", part.name, message, f"{fix}, unless such steps will do")


def _pin_currents(board: Board, wires: Iterable[_Wire]) -> _Found:
    """Only LEDs are fed by their pins: the inputs of other parts draw next to nothing."""
    loads = [(wire.part, wire.pin) for wire in wires if isinstance(wire.part, LED)]
    each, together = board._data["pin_ma"], board._data["total_pin_ma"]
    fix = "lower current_ma with a larger resistor, or switch the load with a transistor"
    for led, pin in loads:
        if led.current_ma > each:
            message = f"it draws {led.current_ma:g} mA from {pin.label}, which can give {each:g} mA"
            yield _warning("PIN006", led.name, message, fix)
    if (total := sum(led.current_ma for led, _ in loads)) > together:
        message = f"the pins give {total:g} mA in all, and {board.name} allows {together:g} mA"
        yield _warning("PIN006", loads[-1][0].name, message, fix)


def _supply_current(board: Board, uses: Iterable[Use]) -> _Found:
    drives = [use.part for use in uses if isinstance(use.part, (Servo, Motor)) and use.function == "pwm"]
    loads = [drive for drive in drives if drive.powered_from_board]
    if (total := sum(load.stall_current_ma for load in loads)) > board._data["rail_ma"]:
        shares = ", ".join(f"{load.name!r} {load.stall_current_ma:.0f} mA" for load in loads)
        message = (
            f"at stall, {total:.0f} mA is drawn from the {board._data['rail']} pin of {board.name} ({shares}), "
            f"and {board._data['rail_ma']:g} mA is available, so the board can brown out"
        )
        fix = "give the actuators their own supply, with a common ground, and say so with powered_from_board=False"
        yield _warning("PIN009", loads[-1].name, message, fix)
