"""Pictures from the server."""

from __future__ import annotations

import os
from pathlib import Path


class Picture(bytes):
    """A PNG, which a notebook shows."""

    def _repr_png_(self) -> bytes:
        return bytes(self)

    def __repr__(self) -> str:
        return f"<PNG of {len(self)} bytes>"

    def save(self, path: str | os.PathLike[str]) -> None:
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"path is {str(path)!r}; it must end in .png")
        Path(path).write_bytes(self)
