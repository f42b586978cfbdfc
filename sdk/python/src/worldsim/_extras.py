"""Libraries that come only with an extra of this package."""

from __future__ import annotations

import importlib
from typing import Any


def needing(module: str, extra: str) -> Any:
    """Import a module, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as cause:
        library = module.split(".")[0]
        raise ImportError(f'this needs {library}; install it with: pip install "worldsim[{extra}]"') from cause
