"""Files as people save them."""

from __future__ import annotations

import codecs
import json
import os
import re
from pathlib import Path
from typing import Any

_STRING = r'("(?:[^"\\\n]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|#[^\n]*|/\*.*?\*/|[^\S \n]", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")


def is_utf16(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def decode_text(content: bytes) -> str:
    """Follow a byte-order mark. A byte that is not text becomes U+FFFD, which the server refuses where it matters."""
    return content.decode("utf-16" if is_utf16(content) else "utf-8-sig", "replace")


def read_text(path: str | os.PathLike[str]) -> str:
    return decode_text(Path(path).read_bytes())


def parse_json(text: str) -> Any:
    """Read JSON that may have comments and trailing commas. An error keeps its line and column."""
    text = re.sub(r"\r\n?", "\n", text)
    for aside in (_COMMENT, _TRAILING_COMMA):
        text = aside.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
    if "\ufffd" in text:
        raise json.JSONDecodeError("a character is not UTF-8; save the file as UTF-8", text, text.index("\ufffd"))
    return json.loads(text)
