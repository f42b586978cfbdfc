"""Mesh files and rays, as the server takes and gives them."""

from __future__ import annotations

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from ._text import read_text

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from ._columns import Vector

    Rows = Union[Sequence[Vector], NDArray[Any]]


class Hit(NamedTuple):
    """Where a ray first meets a surface. `id` is the body's, or None for a wall of the container."""

    id: int | None
    distance: float
    point: list[float]
    normal: list[float]


def mesh_file_field(path: str | os.PathLike[str]) -> dict[str, str]:
    """Return the field of `spawn_mesh` that holds an STL or OBJ file."""
    file = Path(path)
    if file.suffix.lower() not in (".stl", ".obj"):
        raise ValueError(f"the mesh file is {str(path)!r}; it must end in .stl or .obj")
    if file.suffix.lower() == ".stl":
        return {"stl_base64": base64.b64encode(file.read_bytes()).decode()}
    return {"obj": read_text(file)}


def pair_rays(origins: Vector | Rows, directions: Vector | Rows, max_distance: float | None) -> list[dict[str, Any]]:
    """Return one ray for each origin or direction. A single one serves every ray."""
    starts, ways = _as_rows(origins), _as_rows(directions)
    if len(starts) == 1:
        starts *= len(ways)
    elif len(ways) == 1:
        ways *= len(starts)
    if len(starts) != len(ways):
        raise ValueError(f"there are {len(starts)} origins and {len(ways)} directions; give as many of each, or one")
    return [{"origin": start, "direction": way, "max_distance": max_distance} for start, way in zip(starts, ways)]


def _as_rows(vectors: Vector | Rows) -> list[Any]:
    return [vectors] if len(vectors) > 0 and not hasattr(vectors[0], "__len__") else list(vectors)
