"""A model's board and parts, as the server takes them."""

from __future__ import annotations

from typing import Any

from . import _parts
from ._boards import Board
from ._model import Model

_AS_THEY_ARE = (
    *("pulse_us", "deadband_us", "cpr", "span", "noise", "address", "bus_max_hz", "rate_hz", "gyro_noise"),
    *("gyro_bias_walk", "force_threshold", "bounce_ms", "active_low", "attack", "release", "word_hold"),
    *("width", "height", "fovy", "joint"),
)


def _own_fields(part: _parts.Part, spec: dict[str, Any]) -> dict[str, Any]:
    if isinstance(part, _parts.Servo):
        return {"span": part.travel}
    if isinstance(part, _parts.Motor):
        return {"pins": [part.pwm_pin, *part.dir_pins] if part.pwm_pin else []}
    if isinstance(part, _parts.Encoder):
        return {"pins": part.pins}
    if isinstance(part, _parts.Potentiometer):
        count = spec["adc_volts"] / 2 ** spec["adc_bits"]
        return {"volts": part.supply_volts or spec["adc_volts"], "noise": part.noise_counts * count}
    if isinstance(part, _parts.IMU):
        return {"bus": int(part.bus.name.removeprefix("i2c")) if part.bus else 0, "noise": part.accel_noise}
    if isinstance(part, _parts.Rangefinder):
        return {"pins": [part.trig_pin, part.echo_pin], "span": [part.min_range, part.max_range]}
    if isinstance(part, _parts.Microphone):
        return {"volts": part.full_scale_v, "noise": part.noise_floor * part.full_scale_v}
    return {}


def _described(part: _parts.Part, model: Model, spec: dict[str, Any]) -> dict[str, Any]:
    fields = {name: getattr(part, name) for name in _AS_THEY_ARE if hasattr(part, name)}
    fields.update({"pins": [getattr(part, "pin", None)], **_own_fields(part, spec)})
    if site := model.sites.get(getattr(part, "site", "")):
        fields.update(link=site.body, pos=site.pos, quat=site.quat)
    return {"kind": part.kind, "name": part.name, **fields, "pins": [pin.number for pin in fields["pins"] if pin]}


def attach_event(model: Model, board: Board) -> dict[str, Any]:
    spec = board.spec()
    return {
        "type": "attach_board",
        "target": {"name": "robot"},
        "board": spec,
        "parts": [_described(part, model, spec) for part in model.peripherals],
        "sites": [{"name": name, "link": site.body, "pos": site.pos} for name, site in model.sites.items()],
    }
