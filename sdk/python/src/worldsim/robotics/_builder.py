"""A robot as a chain of calls. It is written as MJCF, where each link lies along its own z."""

from __future__ import annotations

import copy
import math
import warnings
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, tostring

from .._arguments import checked, number, vector
from .._errors import WorldSimWarning
from . import _parts
from ._design import Design, Joint, Site, repeats, turned
from ._diagnostics import Diagnostic, DiagnosticList, Level
from ._parts import Bus

_SIZES = {"box": 3, "capsule": 2, "cylinder": 2, "sphere": 1}
_KINDS = {
    "revolute": "hinge",
    "hinge": "hinge",
    "prismatic": "slide",
    "slide": "slide",
    "linear": "slide",
    "free": "free",
}
_LOOKS = {"forward": (180, 0, 0), "back": (0, 0, 0), "down": (0, 0, 0), "up": (180, 0, 0)}
_GREY = (0.62, 0.65, 0.7, 1)

Numbers = Sequence[float]


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    texts = {
        key: value if isinstance(value, str) else " ".join(map(repr, value if isinstance(value, list) else [value]))
        for key, value in attributes.items()
        if value is not None
    }
    return SubElement(parent, tag, texts)


def _choice(name: str, value: Any, allowed: Any) -> Any:
    if value not in allowed:
        raise ValueError(f"{name} is {value!r:.80}; it must be one of {', '.join(allowed)}")
    return allowed[value]


def _quat(euler: Numbers | None) -> list[float]:
    *axis, w = turned(euler)
    return [w, *axis]


def _axis(axis: str | Numbers) -> list[float]:
    if not isinstance(axis, str):
        return vector("axis", axis)
    named = {
        sign + letter: [float(sign + "1") * (letter == each) for each in "xyz"]
        for sign in ("", "+", "-")
        for letter in "xyz"
    }
    return list(_choice("axis", axis.lower(), named))


class Link:
    """A rigid part. Its children start at its tip."""

    def __init__(
        self, robot: Robot, parent: Element, name: str, pos: Numbers, euler: Numbers | None, length: float
    ) -> None:
        self._robot, self.name, self.length = robot, name, length
        self._element = _add(parent, "body", name=name, pos=vector("pos", pos), quat=_quat(euler))

    def link(
        self,
        *,
        length: float,
        mass: float,
        shape: str = "capsule",
        radius: float = 0.02,
        size: Numbers | None = None,
        name: str | None = None,
        pos: Numbers | None = None,
        euler: Numbers | None = None,
        rgba: Numbers | None = None,
    ) -> Link:
        """Add a child, which is welded to this link until it is given a joint."""
        half, radius = checked("length", length) / 2, checked("radius", radius)
        _choice("shape", shape, _SIZES)
        if size is None:
            size = {"box": (radius, radius, half), "sphere": (radius,)}.get(shape, (radius, half))
        child = Link(
            self._robot,
            self._element,
            self._robot._named(name, "link"),
            (0, 0, self.length) if pos is None else pos,
            euler,
            length,
        )
        return child.geom(shape=shape, size=size, mass=mass, pos=(0, 0, half * (shape != "sphere")), rgba=rgba)

    def geom(
        self,
        *,
        shape: str,
        size: Numbers,
        mass: float,
        pos: Numbers | None = None,
        euler: Numbers | None = None,
        name: str | None = None,
        collision: bool = True,
        rgba: Numbers | None = None,
    ) -> Link:
        """Add a shape to this link. `size` is half extents, or a radius and half a length."""
        sizes = [checked("size", x) for x in vector(f"the size of a {shape}", size, _choice("shape", shape, _SIZES))]
        place = {"pos": vector("pos", (0, 0, 0) if pos is None else pos), "quat": _quat(euler)}
        look = {
            "rgba": vector("rgba", _GREY if rgba is None else rgba, 4),
            "contype": int(collision),
            "conaffinity": int(collision),
        }
        first = self._element.find("geom")
        added = _add(
            self._element,
            "geom",
            name=name,
            type=shape,
            size=sizes,
            mass=checked("mass", mass, may_be_zero=True),
            **place,
            **look,
        )
        if rgba is not None and first is not None and first.get("rgba") != added.get("rgba"):
            message = f"rgba is {rgba!r}, but all of {self.name!r} has one colour; give it to the link, or add a link"
            warnings.warn(message, WorldSimWarning, stacklevel=2)
        return self

    def joint(
        self,
        kind: str = "revolute",
        *,
        axis: str | Numbers = "z",
        range: Numbers | None = None,
        damping: float = 0.05,
        armature: float | None = None,
        frictionloss: float = 0.0,
        stiffness: float = 0.0,
        initial: float = 0.0,
        pos: Numbers | None = None,
        name: str | None = None,
    ) -> Joint:
        """Let this link move in its parent. `range` and `initial` are degrees, or metres for a prismatic joint."""
        kind, name = _choice("kind", kind, _KINDS), self._robot._named(name, "j")
        if kind == "free":
            _add(self._element, "freejoint", name=name)
            return Joint(self._robot, name)
        unit = math.radians(1) if kind == "hinge" else 1.0
        bounds = None if range is None else [x * unit for x in vector("range", range, 2)]
        if bounds and not bounds[0] < bounds[1]:
            raise ValueError(f"range is {range!r}; the first must be below the second")
        laws = {
            "damping": damping,
            "frictionloss": frictionloss,
            "stiffness": stiffness,
            "armature": 0.01 * (kind == "hinge") if armature is None else armature,
        }
        numbers = {key: checked(key, value, may_be_zero=True) for key, value in laws.items()}
        _add(
            self._element,
            "joint",
            name=name,
            type=kind,
            axis=_axis(axis),
            range=bounds,
            pos=None if pos is None else vector("pos", pos),
            **numbers,
        )
        if initial:
            self._robot._initial[name] = number("initial", initial) * unit
        return Joint(self._robot, name, (bounds[0], bounds[1]) if bounds else None)

    def site(
        self, *, pos: Numbers | None = None, euler: Numbers | None = None, size: float = 0.005, name: str | None = None
    ) -> Site:
        """Add a frame for sensors, or for `predict` to follow. It is not drawn, so `size` has no effect."""
        return self._robot._add_site(self.name, name, pos, euler)

    def tip(self, *, name: str | None = None) -> Site:
        """Return the site at the link's end."""
        name = name or f"{self.name}_tip"
        if any(known == name and frame.body == self.name for known, frame in self._robot._sites):
            return Site(self._robot, name)
        return self.site(pos=(0, 0, self.length), name=name)

    def imu(self, bus: Bus, **options: Any) -> Site:
        return self.site().imu(bus, **options)

    def camera(
        self,
        *,
        look: str = "forward",
        pos: Numbers | None = None,
        euler: Numbers | None = None,
        name: str | None = None,
        **options: Any,
    ) -> Link:
        """Add a camera at the tip that looks along the link, forward or back, unless `euler` turns it."""
        name = self._robot._named(name, "cam")
        site = self.site(
            pos=(0, 0, self.length) if pos is None else pos,
            euler=_choice("look", look, _LOOKS) if euler is None else euler,
            name=f"{name}_site",
        )
        site._put(_parts.Camera, name, **options)
        return self


class Robot(Design):
    """A design. `integrator` has no effect, since WorldSim has one."""

    def __init__(
        self,
        name: str,
        *,
        board: Any = None,
        timestep: float = 0.001,
        integrator: str | None = None,
        gravity: Numbers = (0, 0, -9.81),
        fixed_base: bool = True,
        add_ground: bool = True,
        realism: str = "typical",
    ) -> None:
        super().__init__(name, board, realism, timestep)
        self._root, self._is_fixed, self._base = Element("mujoco", model=name), fixed_base, False
        _add(self._root, "option", timestep=self.timestep, gravity=vector("gravity", gravity))
        _add(self._root, "compiler", angle="radian")
        self._world = _add(self._root, "worldbody")
        if add_ground:
            _add(self._world, "geom", name="ground", type="plane", rgba=[0.28, 0.3, 0.33, 1])

    def base(
        self,
        *,
        mass: float = 1.0,
        shape: str = "box",
        size: Numbers = (0.06, 0.06, 0.03),
        pos: Numbers | None = None,
        height: float | None = None,
        name: str = "base",
        rgba: Numbers | None = None,
    ) -> Link:
        """Make the root, which stands on `pos`. Its children start `height` above that, which is its top if absent."""
        if self._base:
            raise ValueError("the robot has a base already; add to it with link()")
        sizes = vector(f"the size of a {shape}", size, _choice("shape", shape, _SIZES))
        half = sum(sizes) if shape == "capsule" else sizes[-1]
        top = 2 * half if height is None else checked("height", height, may_be_zero=True)
        self._base, link = True, Link(self, self._world, name, (0, 0, 0) if pos is None else pos, None, top)
        if not self._is_fixed:
            link.joint("free", name=f"{name}_free")
        return link.geom(shape=shape, size=sizes, mass=mass, pos=(0, 0, half), rgba=rgba)

    def add_mjcf(self, xml: str) -> Robot:
        """Add sections of MJCF, such as a <worldbody> of things around the robot. Its angles are radians."""
        try:
            self._root.extend(fromstring(f"<mujoco>{xml}</mujoco>"))
        except ParseError as cause:
            raise ValueError(f"xml is not XML: {cause}") from None
        return self

    def to_mjcf(self) -> str:
        """Return the mechanism, without its parts."""
        root = copy.deepcopy(self._root)
        for body in root.iter("body"):
            body[:] = sorted(body, key=lambda child: child.tag == "body")
        return tostring(root, encoding="unicode").replace("><", ">\n<")

    def _mechanism(self, problems: DiagnosticList) -> dict[str, Any] | None:
        found = [
            each
            for tag, what in (("body", "link"), ("joint", "joint"))
            for each in repeats(what, filter(None, (e.get("name") for e in self._root.iter(tag))))
        ]
        if not self._base:
            found.append(Diagnostic("SPC004", Level.ERROR, "the robot has no base", "start with robot.base(mass=…)"))
        problems += found
        return None if found else {"file": self.to_mjcf()}
