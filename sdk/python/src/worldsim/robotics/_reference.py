"""What the package says about itself, as plain data that JSON can hold."""

from __future__ import annotations

import copy
import dataclasses
from typing import Any, NamedTuple

from . import _parts
from ._boards import Board, board_names, get_board
from ._model import Model
from ._wiring import pin_uses


class Code(NamedTuple):
    level: str
    meaning: str
    guidance: str


CODES = {
    "FW001": Code(
        "error",
        "The firmware raised an exception, or the board refused one of its calls.",
        "Mend the line that is named. A refused write to a pin shows at the next read or long sleep.",
    ),
    "FW002": Code("error", "The firmware does not compile.", "Mend the first error, which often causes the others."),
    "FW003": Code(
        "error",
        "The firmware crashed.",
        "Look for a bad pointer or index, a division by zero, or recursion without end.",
    ),
    "FW004": Code(
        "error",
        "The firmware went on for watchdog_s real seconds with no call to the board.",
        "Put a sleep or a read in the loop, or raise watchdog_s if it only computes for long.",
    ),
    "PHY001": Code(
        "error",
        "The server refuses the mechanism, as it does a moving link with no mass.",
        "Mend the link or the joint that the message names.",
    ),
    "PHY006": Code(
        "warn",
        "An actuator cannot hold its joint against gravity somewhere in its range.",
        "Use a stronger actuator, gearing, shorter or lighter links, or a smaller range.",
    ),
    "PIN001": Code(
        "error or warn",
        "A pin has two wires, or is a line of a bus in use. It is a warning if firmware can move the bus.",
        "Give each wire a pin of its own.",
    ),
    "PIN002": Code(
        "error",
        "A pin or a bus lacks the function that the part needs, or the board has reserved it.",
        "Pick a pin from board_info(name)['usable'].",
    ),
    "PIN003": Code(
        "warn",
        "A part is on a strapping pin, which chooses how the chip boots.",
        "Use another pin, or a part that lets it float at reset.",
    ),
    "PIN004": Code(
        "error",
        "Two devices on an I²C bus have one address, or an address is outside 0x08-0x77.",
        "Change addr=, or use another bus.",
    ),
    "PIN005": Code(
        "error or warn",
        "PWM channels run out, two pins are one channel, or a frequency is out of reach. "
        "It is a warning if a part is left with under 256 steps.",
        "Move a pin, lower the frequency, or use an external PWM driver.",
    ),
    "PIN006": Code(
        "warn",
        "LEDs draw more current than one pin, or all pins together, can give.",
        "Use larger resistors, or transistors.",
    ),
    "PIN007": Code(
        "error",
        "A pin or a bus does not exist or belongs to another board, or the robot has no board.",
        "Pass board= to the robot, and take its pins from that Board.",
    ),
    "PIN008": Code(
        "error or warn",
        "An output drives an input beyond its voltage, as 5 V does a 3.3 V pin. "
        "It is a warning if the voltage is too low to read as high.",
        "Fit a divider or a level shifter, and give the part the voltage that is left.",
    ),
    "PIN009": Code(
        "warn",
        "Stalled actuators draw more than the board's supply pin can give, so the board can brown out.",
        "Give them their own supply, and set powered_from_board=False.",
    ),
    "PIN010": Code(
        "error or warn",
        "An analogue signal exceeds the ADC's range, and clipping follows. It is a warning if it fills under 40%.",
        "Divide or amplify the signal, and set supply_volts= or full_scale_v= to match.",
    ),
    "PIN011": Code(
        "warn",
        "An I²C bus is clocked faster than a device on it allows. The clock is bus_hz=, or else the board's default.",
        "Slow the bus in the firmware, and set bus_hz= to match.",
    ),
    "PIN012": Code(
        "error or warn",
        "PWM pins that share a timer need different frequencies, or the timers run out. "
        "It is a warning if Arduino's Servo library would take the timer.",
        "Use one frequency, or pins of different timers.",
    ),
    "PIN013": Code(
        "warn",
        "PWM on the pin is made in software, with jitter.",
        "Use a pin with hardware PWM, or an external PWM driver.",
    ),
    "PIN014": Code(
        "error",
        "An encoder or a motor has a wrong number of pins.",
        "Give an encoder two, and a motor a PWM pin and at most two for direction.",
    ),
    "PIN015": Code(
        "warn",
        "A pin has another job on some boards, or lacks the pull resistor that a switch needs.",
        "Check your board or fit a resistor, or use another pin.",
    ),
    "RUN001": Code("warn", "A voltage was outside the ADC's range, so readings clipped.", "Divide the signal."),
    "RUN002": Code(
        "warn",
        "Setting one pin's PWM frequency changed that of another on its timer.",
        "Use one frequency, or pins of different timers.",
    ),
    "RUN003": Code("warn", "PWM has fewer bits than were asked for.", "Lower the frequency, or ask for fewer."),
    "RUN004": Code("warn", "PWM was timed by software, with jitter.", "Use a pin with hardware PWM."),
    "RUN005": Code("warn", "A pin was written while it was an input.", "Make it an output first."),
    "RUN006": Code("warn", "An I²C device was clocked faster than it is rated for.", "Slow the bus."),
    "RUN007": Code("warn", "An MPU-6050 was read while asleep.", "Write 0 to its register 0x6B first."),
    "RUN008": Code(
        "warn",
        "A servo or a rangefinder got a pulse of a width that it does not take.",
        "Check the PWM's frequency and duty, or the trigger's delay.",
    ),
    "RUN009": Code("warn", "An encoder made over 4,096 edges in a tick.", "Lower its cpr, or the timestep."),
    "RUN010": Code(
        "warn", "An input, a push or a payload could not be applied.", "Mend the target or the value that it names."
    ),
    "RUN011": Code(
        "error",
        "The world halted, or something else stepped, restored or deleted it during the run.",
        "If it halted, try a smaller timestep.",
    ),
    "SPC001": Code("error", "Two links, joints, sites or parts have one name.", "Give each its own name=."),
    "SPC002": Code(
        "error",
        "A part or a site is on a joint, site or body that does not exist or cannot carry it.",
        "Use one of the names that the fix lists.",
    ),
    "SPC003": Code("error", "Several actuators drive one joint.", "Keep one, or add a joint for each."),
    "SPC004": Code("error", "The robot has no base.", "Start with robot.base(mass=...)."),
}

_PERIPHERALS: dict[type[_parts.Part], tuple[str, str]] = {
    _parts.Servo: ("joint.servo(pin, stall_torque=)", "A hobby servo, which turns to where its pulse width says."),
    _parts.Motor: ("joint.motor(pwm=, dir_pins=)", "A geared DC motor with back-EMF, behind an H-bridge."),
    _parts.Encoder: ("joint.encoder(pins)", "A quadrature encoder on two pins."),
    _parts.Potentiometer: ("joint.potentiometer(pin)", "A joint's angle as a voltage on an ADC pin."),
    _parts.IMU: ("site.imu(bus)", "An MPU-6050 on an I²C bus."),
    _parts.Rangefinder: ("site.rangefinder(trig=, echo=)", "An HC-SR04, whose echo lasts as the distance says."),
    _parts.Switch: ("site.switch(pin)", "A button with bounce, pressed by contacts or by a person."),
    _parts.LED: ("site.led(pin)", "A light on an output pin."),
    _parts.Microphone: ("site.microphone(pin)", "Loudness as a voltage on an ADC pin, and keywords."),
    _parts.Camera: ("link.camera()", "A camera that gives raw RGB888 frames."),
}

_RUNTIMES = {
    "micropython": {"language": "Python", "api": "MicroPython's machine and utime"},
    "native": {"language": "C++", "api": "Arduino, built by the host's compiler"},
    "pi": {"language": "Python", "api": "gpiozero and picamera2, with no emulated CPU"},
    "avr": {"language": "AVR machine code", "api": "the registers of an emulated ATmega328P"},
}

_SIGNALS = {
    "joint": ("angle_deg", "angle", "velocity", "velocity_deg"),
    "prismatic joint": ("position", "velocity"),
    "actuator": ("ctrl", "force"),
    "site": ("x", "y", "z"),
    "encoder": ("count",),
    "rangefinder": ("distance",),
    "microphone": ("level",),
    "led": ("level",),
    "switch": ("pressed",),
    "imu": ("ax", "ay", "az", "gx", "gy", "gz"),
}
_PIN_SIGNALS = {"pin": "the level of a digital pin", "pwm": "the output of a PWM pin", "adc": "the input of an ADC pin"}

_NOT_YET_IMPLEMENTED = (
    "an emulated ESP32 that runs an Xtensa ELF: no package registry carries Espressif's tools",
    "SPI and DAC",
    "several boards in a run",
    "FreeRTOS tasks",
    "memory limits outside the emulated Uno",
    "audio waveforms and speech recognition",
    "camera formats other than raw RGB888",
)

_PRESET_USES = {
    "ideal": "telling a fault of the controller from noise",
    "typical": "everyday work, with the flaws of hobby parts",
    "harsh": "finding out whether a controller has margin",
}
_FLAWS = {
    "deadband_us": "the change of pulse width that a servo ignores, µs",
    "noise_counts": "a potentiometer's noise, in counts of the ADC",
    "accel_noise": "an accelerometer's noise, m/s²",
    "gyro_noise": "a gyroscope's noise, rad/s",
    "gyro_bias_walk": "the drift of a gyroscope's bias, rad/s in √s",
    "noise": "a rangefinder's noise, m",
    "bounce_ms": "how long a switch bounces, ms",
    "noise_floor": "a microphone's level in silence, as a share of its full scale",
}


def _peripheral(kind: type[_parts.Part]) -> dict[str, Any]:
    """The fields are those of the built part, with their defaults. Angles in them are radians."""
    builder, summary = _PERIPHERALS[kind]
    defaults = {field.name: field.default for field in dataclasses.fields(kind) if field.name != "name"}
    fields = {name: list(value) if isinstance(value, tuple) else value for name, value in defaults.items()}
    return {"builder": builder, "summary": summary, "fields": fields}


def capabilities() -> dict[str, Any]:
    """Return the boards, parts, runtimes, signals and diagnostics that there are, and what is missing."""
    from .. import __version__

    return {
        "version": __version__,
        "boards": {name: board_summary(name) for name in board_names()},
        "peripherals": {kind.kind: _peripheral(kind) for kind in _PERIPHERALS},
        "runtimes": copy.deepcopy(_RUNTIMES),
        "signals": {
            **{f"<{owner}>": list(fields) for owner, fields in _SIGNALS.items()},
            **{f"{prefix}.<n>": [meaning] for prefix, meaning in _PIN_SIGNALS.items()},
        },
        "diagnostics": {code: each.meaning for code, each in CODES.items()},
        "realism": realism_presets(),
        "not_yet_implemented": list(_NOT_YET_IMPLEMENTED),
    }


def board_summary(name: str | Board) -> dict[str, Any]:
    """Return a board's main figures. `pins` is how many it has."""
    board = get_board(name)
    keys = ("title", "mcu", "clock_hz", "adc_bits", "pwm_channels", "pwm_timers", "linux", "notes")
    return {
        **{key: copy.copy(board._data[key]) for key in keys},
        "pins": len(board._pin_facts),
        "has_adc": board._data["adc_bits"] > 0,
        "rail_volts": board._data["logic_volts"],
        "buses": list(board._data["buses"]),
    }


def board_info(name: str | Board) -> dict[str, Any]:
    """Return what each pin of a board can do, the pins to avoid, its limits, and the sources of all these."""
    board = get_board(name)
    data, pins = copy.deepcopy(board._data), board._pin_facts.values()
    timers = sorted({pin.timer for pin in pins if pin.timer is not None})
    return {
        "name": board.name,
        **board_summary(board),
        "pins": {
            pin.number: {
                "capabilities": "|".join(pin.functions),
                **{key: value for key, value in pin._asdict().items() if key != "number"},
                "functions": list(pin.functions),
            }
            for pin in pins
        },
        "usable": {
            **{function: board._usable(function) for function in ("digital_in", "digital_out", "adc", "pwm")},
            "soft_pwm_only": board._usable("pwm", software=True),
        },
        "avoid": {
            "strapping": [pin.number for pin in pins if pin.strapping],
            "reserved": {pin.number: pin.reserved for pin in pins if pin.reserved},
            "caution": {pin.number: pin.caution for pin in pins if pin.caution},
        },
        "default_bus_pins": {bus: list(lines.values()) for bus, lines in data["buses"].items()},
        "pwm_groups": [[pin.number for pin in pins if pin.timer == timer] for timer in timers],
        "max_input_v": data["max_input_volts"],
        "pin_current_ma": data["pin_ma"],
        "total_gpio_current_ma": data["total_pin_ma"],
        "rail_current_ma": data["rail_ma"],
        "adc_full_scale_v": data["adc_volts"] or None,
        **{key: data[key] for key in ("aliases", "ram_bytes", "sources", "unconfirmed")},
    }


def explain(code: str) -> dict[str, str]:
    """Return what the code of a diagnostic means, and what to do about it."""
    if not isinstance(code, str) or code.upper() not in CODES:
        raise KeyError(f"no diagnostic has the code {code!r:.80}; the codes are {', '.join(CODES)}")
    code = code.upper()
    return {"code": code, "family": code.rstrip("0123456789"), **CODES[code]._asdict()}


def realism_presets() -> dict[str, Any]:
    """Return the values that `realism=` takes, and the flaws of parts that they scale."""
    return {
        "presets": {name: {"scale": scale, "use_for": _PRESET_USES[name]} for name, scale in _parts.REALISM.items()},
        "scaled_fields": {flaw: _FLAWS[flaw] for kind in _PERIPHERALS for flaw in kind.flaws},
        "rules": ["A flaw that is given to a part is not scaled.", "Rates and resolutions are never scaled."],
    }


def describe(model: Model) -> dict[str, Any]:
    """Return the names that a built robot offers to firmware, scenarios and assertions."""
    if not isinstance(model, Model):
        raise TypeError(f"model is {model!r:.80}; it must be what build() returns")
    wires = [use for use in pin_uses(model.peripherals) if isinstance(use.pin, _parts.Pin)]
    wires.sort(key=lambda use: use.pin.number)
    owners = [
        *(("joint" if axis.is_hinge else "prismatic joint", name) for name, axis in model._axes.items()),
        *(("actuator", name) for name in model.actuator_names if name),
        *(("site", name) for name in model.sites),
        *((part.kind, part.name) for part in model.peripherals),
    ]
    signals = [f"{name}.{field}" for kind, name in owners for field in _SIGNALS.get(kind, ())]
    signals += [f"{use.function if use.function in _PIN_SIGNALS else 'pin'}.{use.pin.number}" for use in wires]
    return {
        "name": model.name,
        "board": model.board,
        "joints": model.joint_names,
        "actuators": model.actuator_names,
        "sensors": model.sensor_names,
        "cameras": model.camera_names,
        "bodies": model.body_names,
        "sites": list(model.sites),
        "peripherals": [{"name": part.name, "kind": part.kind} for part in model.peripherals],
        "pin_map": [
            {"pin": use.pin.number, "role": use.role, "owner": use.part.name, "intent": use.function} for use in wires
        ],
        "total_mass_kg": model.total_mass,
        "timestep_s": model.timestep,
        "signals": list(dict.fromkeys(signals)),
        "diagnostics": model.diagnostics.to_list(),
    }
