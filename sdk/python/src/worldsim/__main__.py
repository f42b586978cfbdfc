"""`python -m worldsim` runs the program that `launch()` would."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from ._errors import WorldSimError
from ._server import _find_binary


def _main() -> int:
    try:
        command = [_find_binary(), *sys.argv[1:]]
    except WorldSimError as error:
        sys.exit(f"worldsim: {error}")
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the program gets Ctrl-C too, and needs time to save its worlds
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(_main())
