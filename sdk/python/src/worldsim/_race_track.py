"""The gallery's race track, for a package that is installed without the examples."""

from __future__ import annotations

from typing import Any

_CHECKPOINTS = [(15, 14), (29, 0), (15, -14), (-15, -14), (-29, 0), (-15, 14)]
_FINISH = (0, 14)


def _fixed(material: str, shape: str, at: list[float], **more: Any) -> dict[str, Any]:
    return {"material": material, "shape": shape, "at": at, "motion": "static", **more}


def _disc(material: str, x: float, z: float) -> dict[str, Any]:
    return _fixed(material, "cylinder[r=5, half_height=0.02]", [x, 0.02, z], ignore_groups=[0])


TRACK: dict[str, Any] = {
    "name": "race track",
    "world": {"dt": 0.02, "bounds": {"min": [-38, -0.4, -23], "max": [38, 3, 23]}},
    "materials": {
        "asphalt": {"density": 2300, "color": [0.2, 0.21, 0.23]},
        "grass": {"density": 1200, "color": [0.25, 0.55, 0.22]},
        "marking": {"density": 1200, "color": [0.25, 0.36, 0.55]},
        "chalk": {"density": 1200, "color": [0.85, 0.85, 0.85]},
        "paint": {"density": 2700, "color": [0.95, 0.15, 0.1]},
    },
    "entities": [
        {"road": _fixed("asphalt", "box[hx=38, hy=0.2, hz=23]", [0, -0.2, 0])},
        {"island": _fixed("grass", "box[hx=15, hy=0.5, hz=6]", [0, 0.5, 0])},
        {"east end": _fixed("grass", "cylinder[r=6, half_height=0.6]", [15, 0.6, 0])},
        {"west end": _fixed("grass", "cylinder[r=6, half_height=0.6]", [-15, 0.6, 0])},
        *({f"checkpoint {i + 1}": _disc("marking", x, z)} for i, (x, z) in enumerate(_CHECKPOINTS)),
        {"finish": _disc("chalk", *_FINISH)},
    ],
    "events": [
        {
            "type": "spawn_vehicle",
            "name": "car",
            "material": "paint",
            "pos": [0, 0.5, 14],
            "quat": [0, 1, 0, 1],
            "checkpoints": [{"pos": [x, 0, z]} for x, z in _CHECKPOINTS],
            "finish": {"pos": [_FINISH[0], 0, _FINISH[1]]},
        }
    ],
}
