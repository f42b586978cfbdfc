"""Turning vectors by unit quaternions, which are [x, y, z, w]."""

from __future__ import annotations

from collections.abc import Sequence


def _cross(a: Sequence[float], b: Sequence[float]) -> list[float]:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def rotated(quat: Sequence[float], v: Sequence[float]) -> list[float]:
    once = _cross(quat, v)
    return [x + 2 * (quat[3] * first + second) for x, first, second in zip(v, once, _cross(quat, once))]


def unrotated(quat: Sequence[float], v: Sequence[float]) -> list[float]:
    """Return a vector in the frame of what the quaternion has turned."""
    return rotated([*quat[:3], -quat[3]], v)
