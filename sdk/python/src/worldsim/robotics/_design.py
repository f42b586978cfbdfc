"""What built and imported robots share: their parts, and the checks that make a model of them."""

from __future__ import annotations

import abc
import copy
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._arguments import checked, vector
from .._errors import WorldSimError
from . import _parts
from ._boards import get_board
from ._diagnostics import BuildError, Diagnostic, DiagnosticList, Level
from ._model import Frame, Model, shared_client
from ._parts import Bus, Part, Pin
from ._wiring import check_wiring

_PREFIXES = {"dcmotor": "motor", "encoder": "enc", "potentiometer": "pot", "rangefinder": "range", "microphone": "mic"}


def turned(euler: Sequence[float] | None) -> list[float]:
    """Return [x, y, z, w] for degrees about x, then the new y, then the new z."""
    halves = [math.radians(angle) / 2 for angle in vector("euler", (0, 0, 0) if euler is None else euler)]
    (sx, sy, sz), (cx, cy, cz) = map(math.sin, halves), map(math.cos, halves)
    return [
        sx * cy * cz + cx * sy * sz,
        cx * sy * cz - sx * cy * sz,
        cx * cy * sz + sx * sy * cz,
        cx * cy * cz - sx * sy * sz,
    ]


class Design(abc.ABC):
    def __init__(self, name: str, board: Any, realism: str, timestep: float) -> None:
        if realism not in _parts.REALISM:
            raise ValueError(f"realism is {realism!r}; it must be one of {', '.join(_parts.REALISM)}")
        self.name, self.realism, self.timestep = name, realism, checked("timestep", timestep)
        self._parts: list[Part] = []
        self._sites: list[tuple[str, Frame]] = []
        self._initial: dict[str, float] = {}
        self._numbers = Counter[str]()
        self.use_board(board)

    def use_board(self, board: Any) -> Any:
        self.board_name: str | None = None if board is None else get_board(board).name
        return self

    def _named(self, given: str | None, prefix: str) -> str:
        if given is not None and not (isinstance(given, str) and given):
            raise ValueError(f"name is {given!r:.80}; it must be some text")
        self._numbers[prefix] += given is None
        return given or f"{prefix}{self._numbers[prefix]}"

    def _add(self, kind: type[Part], name: str | None, **fields: Any) -> None:
        self._parts.append(
            _parts.make(kind, self.realism, name=self._named(name, _PREFIXES.get(kind.kind, kind.kind)), **fields)
        )

    def _add_site(
        self, body: str, name: str | None, pos: Sequence[float] | None, euler: Sequence[float] | None
    ) -> Site:
        frame = Frame(body, vector("pos", (0, 0, 0) if pos is None else pos), turned(euler))
        self._sites.append((self._named(name, "site"), frame))
        return Site(self, self._sites[-1][0])

    @abc.abstractmethod
    def _mechanism(self, problems: DiagnosticList) -> dict[str, Any] | None:
        """Return the fields that give the server the robot without its parts, or None after adding why not."""

    def diagnose(self) -> DiagnosticList:
        """Return all that `build()` would find, and raise nothing."""
        return self._compile()[1]

    def build(self, *, strict: bool = True) -> Model:
        """Return the model, or raise a `BuildError` with every problem. If not `strict`, it raises only if it must."""
        model, problems = self._compile()
        if model is None or (strict and problems.errors):
            raise BuildError(self.name, problems)
        return model

    def _compile(self) -> tuple[Model | None, DiagnosticList]:
        problems = DiagnosticList(repeats("part", (part.name for part in self._parts)))
        problems += repeats("site", (name for name, _ in self._sites))
        problems += check_wiring(self.board_name, self._parts)
        source = self._mechanism(problems)
        try:
            bare = shared_client().robot_model(**source)._source["model"] if source else None
        except WorldSimError as refusal:
            problems.append(
                Diagnostic("PHY001", Level.ERROR, refusal.message, "mend the link or the joint that it names")
            )
            bare = None
        if bare is not None:
            problems += _misplaced(bare, self._parts, self._sites)
        if bare is None or any(each.code in ("SPC001", "SPC002", "SPC003") for each in problems):
            return None, problems
        sites = dict(self._sites)
        model = Model(
            self.name,
            _driven(bare, self._parts),
            self.timestep,
            tuple(self._parts),
            sites,
            self._initial,
            self.board_name,
            problems,
        )
        problems += _too_weak(model)
        return model, problems


def repeats(what: str, names: Iterable[str]) -> list[Diagnostic]:
    return [
        Diagnostic(
            "SPC001", Level.ERROR, f"{count} {what}s are named {name!r}", f"give each {what} its own name=", name
        )
        for name, count in Counter(names).items()
        if count > 1
    ]


def _misplaced(model: dict[str, Any], parts: Sequence[Part], sites: Sequence[tuple[str, Frame]]) -> list[Diagnostic]:
    axes = [
        j["name"]
        for link in model["links"]
        for j in link.get("joints", ())
        if j["kind"] in ("hinge", "slide") and "name" in j
    ]
    known = {
        "joint": axes,
        "site": [name for name, _ in sites],
        "body": [link["name"] for link in model["links"] if "name" in link],
    }
    uses = [
        (part.name, what, getattr(part, what)) for part in parts for what in ("joint", "site") if hasattr(part, what)
    ]
    problems = [
        Diagnostic(
            "SPC002",
            Level.ERROR,
            f"it is on {name!r}, which is no {what} that it can be on",
            f"use one of {known[what]}",
            owner,
        )
        for owner, what, name in uses + [(name, "body", frame.body) for name, frame in sites]
        if name not in known[what]
    ]
    drives = Counter(part.joint for part in parts if isinstance(part, (_parts.Servo, _parts.Motor)))
    return problems + [
        Diagnostic(
            "SPC003", Level.ERROR, f"{count} actuators drive this joint", "keep one, or add a joint for each", joint
        )
        for joint, count in drives.items()
        if count > 1
    ]


def _driven(bare: dict[str, Any], parts: Sequence[Part]) -> dict[str, Any]:
    """Add the actuators, in place of any that a file has on their joints. Back-EMF is the joint's damping."""
    model = copy.deepcopy(bare)
    joints = {joint.get("name"): joint for link in model["links"] for joint in link.get("joints", ())}
    drives = {part.joint: part for part in parts if isinstance(part, (_parts.Servo, _parts.Motor))}
    kept = [
        each
        for each in model.get("actuators", ())
        if not any(gear["joint"] in drives for gear in each.get("gears", ()))
    ]
    for name, part in drives.items():
        joints[name].update(damping=joints[name].get("damping", 0) + part.stall_torque / part.top_speed, effort=0)
        actuator: dict[str, Any] = {"name": part.name, "gears": [{"joint": name}]}
        if isinstance(part, _parts.Servo):
            gain, most = part.stall_torque / part.error_for_full_torque, part.stall_torque
            actuator.update(
                gain=gain,
                bias=[0, -gain, 0],
                damping_ratio=1,
                control_range=sorted(part.travel),
                force_range=[-most, most],
            )
        else:
            actuator.update(gain=part.stall_torque, control_range=[-1, 1])
        kept.append(actuator)
    sensors = [each for each in model.get("sensors", ()) if each["kind"] != "actuator_force" or not drives]
    return {**model, "actuators": kept, "sensors": sensors, "keyframes": []}


def _too_weak(model: Model) -> list[Diagnostic]:
    fix = "use a stronger actuator, gear it down, shorten or lighten the links beyond it, or narrow the joint's range"
    return [
        Diagnostic(
            "PHY006",
            Level.WARN,
            f"it gives {load['available']:.3g} {model._unit(load['name'])}, and holding {load['name']!r} against "
            f"gravity takes up to {load['needed']:.2g} ({load['needed'] / load['available']:.3g}x) within its range",
            fix,
            part.name,
        )
        for load in model._mechanics.loads()["joints"]
        if (part := model._drive_of(load["name"])) and load["needed"] > load["available"]
    ]


@dataclass(frozen=True)
class Joint:
    """A joint, to put parts on. Each method returns it, and takes the other fields of its part as options."""

    _design: Design = field(repr=False)
    name: str
    range: tuple[float, float] | None = None

    def servo(
        self,
        pin: Pin | None = None,
        *,
        stall_torque: float,
        travel_deg: Sequence[float] | None = None,
        name: str | None = None,
        **options: Any,
    ) -> Joint:
        """Add a hobby servo. Its pulses span `travel_deg`, which is the joint's range if absent."""
        travel = self.range or _parts.Servo.travel if travel_deg is None else _radians("travel_deg", travel_deg)
        self._design._add(
            _parts.Servo, name, joint=self.name, pin=pin, stall_torque=stall_torque, travel=travel, **options
        )
        return self

    def motor(
        self,
        *,
        pwm: Pin | None = None,
        dir_pins: Iterable[Pin] = (),
        kt: float = 0.02,
        kv: float | None = None,
        name: str | None = None,
        **options: Any,
    ) -> Joint:
        """Add a geared DC motor. `kv` is its back-EMF constant, which is `kt` if absent."""
        self._design._add(
            _parts.Motor,
            name,
            joint=self.name,
            pwm_pin=pwm,
            dir_pins=tuple(dir_pins),
            kt=kt,
            kv=kt if kv is None else kv,
            **options,
        )
        return self

    def encoder(self, pins: Iterable[Pin], *, name: str | None = None, **options: Any) -> Joint:
        self._design._add(_parts.Encoder, name, joint=self.name, pins=tuple(pins), **options)
        return self

    def potentiometer(
        self, pin: Pin, *, span_deg: Sequence[float] = (-180, 180), name: str | None = None, **options: Any
    ) -> Joint:
        self._design._add(
            _parts.Potentiometer, name, joint=self.name, pin=pin, span=_radians("span_deg", span_deg), **options
        )
        return self


def _radians(name: str, degrees: Sequence[float]) -> tuple[float, float]:
    low, high = map(math.radians, vector(name, degrees, 2))
    return low, high


def _only(model: str, allowed: str) -> None:
    if model != allowed:
        raise ValueError(f"model is {model!r}; it must be {allowed!r}")


@dataclass(frozen=True)
class Site:
    """A frame in a link, to put parts on, as on a `Joint`."""

    _design: Design = field(repr=False)
    name: str

    def _put(self, kind: type[Part], name: str | None, **fields: Any) -> Site:
        self._design._add(kind, name, site=self.name, **fields)
        return self

    def imu(
        self, bus: Bus, *, addr: int = 0x68, model: str = "mpu6050", name: str | None = None, **options: Any
    ) -> Site:
        _only(model, "mpu6050")
        return self._put(_parts.IMU, name, bus=bus, address=addr, **options)

    def rangefinder(
        self, *, trig: Pin, echo: Pin, model: str = "hcsr04", name: str | None = None, **options: Any
    ) -> Site:
        """It looks along the site's z."""
        _only(model, "hcsr04")
        return self._put(_parts.Rangefinder, name, trig_pin=trig, echo_pin=echo, **options)

    def switch(self, pin: Pin, *, name: str | None = None, **options: Any) -> Site:
        return self._put(_parts.Switch, name, pin=pin, **options)

    def led(self, pin: Pin, *, name: str | None = None, **options: Any) -> Site:
        return self._put(_parts.LED, name, pin=pin, **options)

    def microphone(self, pin: Pin, *, name: str | None = None, **options: Any) -> Site:
        return self._put(_parts.Microphone, name, pin=pin, **options)
