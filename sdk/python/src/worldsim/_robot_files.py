"""A robot's file, with those that it names, as the server takes them."""

from __future__ import annotations

import base64
import html
import os
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, Union

from ._errors import warn_of
from ._text import decode_text, read_text

RobotFile = Union[str, "os.PathLike[str]", Mapping[str, Any]]
"""The path or the text of a file, or a model as the server describes one."""

_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_TAG = re.compile(r"<(/?)(visual|link|collision|mesh|include|compiler)\b([^>]*)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_FOLDERS_UP, _REQUEST_BYTES = 6, 31 << 20


def _tags(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    for closes, name, inside in _TAG.findall(_COMMENT.sub("", text)):
        pairs = _ATTRIBUTE.findall(inside)
        yield closes + name.lower(), {key.lower(): html.unescape(one or other).strip() for key, one, other in pairs}


def _in_any_case(paths: list[Path]) -> Iterator[Path]:
    """Yield the files whose names differ only in letter case, as Windows and macOS would find them."""
    for path in paths:
        yield from sorted(each for each in path.parent.glob("*") if each.name.lower() == path.name.lower())


def _locate(name: str, folders: list[Path]) -> Path | None:
    """A package:// path may start at any folder above the file, and may or may not have the package's own name."""
    path = name.split("://", 1)[-1].replace("\\", "/")
    parts = Path(path).parts
    above = [folders[0], *folders[0].parents][:_FOLDERS_UP]
    tried = [folder / path for folder in folders]
    tried += [folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in (*above, *folders[1:])]
    return next((each for each in chain(tried, _in_any_case(tried)) if each.is_file()), None)


class _Gathering:
    def __init__(self, folder: Path) -> None:
        self.folders, self.files, self.meshes = [folder], dict[str, bytes](), list[str]()

    def read(self, text: str) -> None:
        """Follow includes, and list the meshes. A visual one is wanted only of a link that has no other shape."""
        seen: list[str] = []
        has_collision = is_visual = False
        for tag, attributes in _tags(text):
            name = attributes.get("file") or attributes.get("filename") or ""
            if tag in ("visual", "/visual", "collision"):
                is_visual, has_collision = tag == "visual", has_collision or tag == "collision"
            elif tag == "/link":
                self.meshes += [] if has_collision else seen
                seen, has_collision = [], False
            elif tag == "compiler":
                self.folders += [
                    self.folders[0] / attributes[key] for key in ("meshdir", "assetdir") if key in attributes
                ]
            elif tag == "mesh":
                (seen if is_visual and "filename" in attributes else self.meshes).append(name)
            elif tag == "include" and name not in self.files and (found := self.take(name, ".xml", ".mjcf")):
                self.folders.append(found.parent)
                self.read(decode_text(self.files[name]))

    def take(self, name: str, *endings: str) -> Path | None:
        found = _locate(name, self.folders) if name.lower().endswith(endings) else None
        if found:
            self.files[name] = found.read_bytes()
        return found

    def fit(self, room: int) -> None:
        """Leave out the largest meshes, which are nearly always the ones that are only seen."""
        dropped = []
        while self.meshes and 4 * sum(map(len, self.files.values())) // 3 > room:
            self.meshes.sort(key=lambda name: len(self.files.get(name, b"")))
            if self.files.pop(name := self.meshes.pop(), None):
                dropped.append(name)
        warn_of([f"these meshes were not sent, since a request holds 32 MiB: {', '.join(dropped)}"] if dropped else [])


def robot_source(file: RobotFile) -> dict[str, Any]:
    """Return the fields that give the server a URDF or MJCF robot, from its path or its text.

    With a path, the meshes and includes that it names are found near it and sent too. No other kind of file is read.
    """
    if isinstance(file, Mapping):
        return {"model": file}
    if isinstance(file, str) and file.lstrip("\ufeff \t\r\n").startswith("<"):
        return {"xml": file}
    path = Path(file).expanduser().absolute()
    text, gathering = read_text(path), _Gathering(path.parent)
    gathering.read(text)
    for name in dict.fromkeys(gathering.meshes):
        gathering.take(name, ".stl", ".obj")
    gathering.fit(_REQUEST_BYTES - 2 * len(text))
    return {
        "xml": text,
        "files_base64": {name: base64.b64encode(data).decode() for name, data in gathering.files.items()},
    }
