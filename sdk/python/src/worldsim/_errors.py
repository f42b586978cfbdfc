from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any


class WorldSimError(RuntimeError):
    """A request that failed. An unreachable server has status 0 and the code `connection_failed`."""

    def __init__(self, status: int, code: str, message: str, body: Any = None) -> None:
        super().__init__(f"[{status} {code}] {message}")
        self.status, self.code, self.message, self.body = status, code, message, body

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.status, self.code, self.message, self.body)


class WorldSimWarning(UserWarning):
    """The server adjusted something, or left it out."""


def warn_of(texts: Iterable[str]) -> None:
    """Issue the server's warnings at the user's own line."""
    for text in texts:
        frame, level = sys._getframe(), 1
        while frame.f_back and frame.f_code.co_filename.startswith(os.path.dirname(__file__)):
            frame, level = frame.f_back, level + 1
        warnings.warn(text, WorldSimWarning, stacklevel=level)
