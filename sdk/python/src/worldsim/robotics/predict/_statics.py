"""Loads and reach. The server searches the poses, so `samples` and the like have no effect."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..._arguments import named
from .._model import Model


@dataclasses.dataclass(frozen=True)
class TorqueDemand:
    joint: str
    required: float
    available: float | None
    """None if nothing drives the joint, or its drive has no limit."""
    pose: dict[str, float]
    actuator: str | None

    @property
    def margin(self) -> float | None:
        if self.available is None:
            return None
        return self.available / self.required if self.required > 1e-12 else math.inf

    @property
    def ok(self) -> bool:
        return self.margin is None or self.margin >= 1

    def __str__(self) -> str:
        has = "" if self.available is None else f", has {self.available:.3g} ({self.margin:.3g}x)"
        return f"{self.joint}: needs {self.required:.3g}{has}"

    def to_dict(self) -> dict[str, Any]:
        return {**dataclasses.asdict(self), "margin": self.margin, "ok": self.ok}


def _pose(model: Model, qpos: Sequence[float]) -> dict[str, float]:
    return {name: qpos[axis.q] * axis.scale for name, axis in model._axes.items()}


def _spot(model: Model, name: str) -> tuple[str, Sequence[float]]:
    """Return the link and the point of a site, or else of a link's origin."""
    spots: dict[str, tuple[str, Sequence[float]]] = {body: (body, (0, 0, 0)) for body in model.body_names}
    return named("site or link", name, {**spots, **{site: frame[:2] for site, frame in model.sites.items()}})


def worst_case_torque(model: Model, *, samples: int | None = None, seed: int = 0) -> list[TorqueDemand]:
    """Return the most that gravity asks of each joint within the joints' ranges, N·m or N."""
    return [
        TorqueDemand(
            each["name"],
            each["needed"],
            each["available"],
            _pose(model, each["qpos"]),
            getattr(model._drive_of(each["name"]), "name", None),
        )
        for each in model._mechanics.loads()["joints"]
    ]


def holding_torque(model: Model, pose: Mapping[str, float] | None = None) -> dict[str, float]:
    """Return what each joint must exert to keep a pose."""
    torques = model._mechanics.dynamics(model._start(pose))["gravity_torque"]
    return {name: torques[axis.dof] for name, axis in model._axes.items()}


def payload_capacity(
    model: Model, body: str, *, limit: float = math.inf, resolution: float | None = None, samples: int | None = None
) -> float:
    """Return the kilograms, up to `limit`, that can be held in every pose: at a link's centre of mass, or at a site."""
    link, point = _spot(model, body)
    if body not in model.sites:
        point = next(each.get("center", point) for each in model.description["links"] if each.get("name") == body)
    most = model._mechanics.loads(link, point)["payload"]
    return limit if most is None else min(float(most), limit)


def forward_kinematics(model: Model, pose: Mapping[str, float], site: str) -> list[float]:
    """Return where a site is, m."""
    body, point = _spot(model, site)
    return list(model._mechanics.jacobian(body, model._start(pose), point)["pos"])


def solve_ik(
    model: Model,
    site: str,
    target: Sequence[float],
    *,
    tolerance: float = 0.005,
    iterations: int | None = None,
    seed: int = 0,
) -> dict[str, float] | None:
    """Return a pose within the joints' ranges that puts a site at a point, or None if none comes within `tolerance`."""
    body, point = _spot(model, site)
    found = model._mechanics.ik(
        body, target, point=point, qpos=model._start(), tolerance=min(tolerance, 1e-6), seed=seed
    )
    return _pose(model, found["qpos"]) if found["distance"] <= tolerance else None


def max_joint_speed(model: Model, joint: str) -> float | None:
    """Return its drive's speed under no load, rad/s, or None if it has no drive."""
    drive, speed = model._drive_of(joint), model._axis(joint).joint.get("speed")
    return drive.top_speed if drive else speed


def max_stable_timestep(model: Model, *, margin: float = 5.0) -> float:
    """Return the longest that follows the stiffest servo or spring, with `margin` steps to a radian. Any is stable."""
    inertias, fastest = model._mechanics.dynamics()["mass_matrix_diag"], 0.0
    for name, axis in model._axes.items():
        own = [
            each for each in model.description["actuators"] if any(g["joint"] == name for g in each.get("gears", ()))
        ]
        stiffness = axis.joint.get("stiffness", 0) - sum(each.get("bias", [0, 0])[1] for each in own)
        fastest = max(fastest, math.sqrt(max(stiffness, 0) / inertias[axis.dof]))
    return 1 / max(fastest * margin, 50)
