"""The command line that the examples share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED to show that {claim}")
    print(f"Shown: {claim}")


def command(main: Callable[[bool, Path | None], object], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--view", action="store_true", help="watch it in a browser, in real time")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write its files here; without this it writes none")
    given = parser.parse_args()
    try:
        if given.out:
            given.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"--out is {str(given.out)!r}; it must be a folder that can be made ({error.strerror})")
    _result = main(given.view, given.out)  # the viewer's world lasts as long as this does
    if given.view and sys.stdin.isatty():
        input("Press Enter to close the world. ")
