from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Union

from ._text import read_text
from ._transport import to_json

Scene = Union[str, Path, Mapping[str, Any]]


def scene_text(scene: Scene) -> str:
    """Return WDL that is given as text, as a file or as a dict."""
    if isinstance(scene, Path):
        return read_text(scene)
    if isinstance(scene, str) and not re.search(r"\{|:\s", scene):  # neither JSON nor YAML
        raise ValueError(f"scene is {scene!r:.80}; it must be WDL text, a dict, or for a file a pathlib.Path")
    return scene if isinstance(scene, str) else to_json(scene)
