"""Firmware, made ready to run: in a child process that calls the server's board, or as an image that it emulates."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..._text import decode_text, is_utf16
from .._boards import Board
from ._native import native_program
from ._process import Program, Running
from ._python import python_program

__all__ = ["RUNTIMES", "Program", "Running", "load"]

RUNTIMES = ("micropython", "native", "pi", "avr")
_SUFFIXES = {".py": "python", ".hex": "image", ".elf": "image", **dict.fromkeys((".c", ".cpp", ".cc", ".ino"), "c++")}
_LOOKS_LIKE_CPP = re.compile(r'^\s*(#include\s*[<"]|#define\s+[A-Z_]|(void|int)\s+(setup|loop|main)\s*\()', re.M)
_NO_XTENSA = 'the emulated ESP32 (runtime "qemu", Xtensa images) is not implemented; give the source instead'
_ELF_XTENSA = (94).to_bytes(2, "little")


def load(
    firmware: str | bytes | os.PathLike[str],
    *,
    board: str,
    runtime: str = "auto",
    compiler: str | None = None,
    interpreter: str | None = None,
) -> Program:
    """Take source text, a path, or the bytes of an image. What does not compile has a `failure`, and is not raised."""
    runtime = "micropython" if runtime == "micro" else runtime
    if runtime in ("qemu", "xtensa"):
        raise NotImplementedError(_NO_XTENSA)
    if runtime not in ("auto", *RUNTIMES):
        raise ValueError(f"runtime is {runtime!r:.80}; it must be auto, {', '.join(RUNTIMES)}")
    content, kind, path = _read(firmware)
    target = Board(board)
    if kind == "image":
        if not content:
            raise ValueError(f"firmware is {str(path or firmware)!r}, which is empty; it must hold a .hex or an ELF")
        if content.startswith(b"\x7fELF") and content[18:20] == _ELF_XTENSA:
            raise NotImplementedError(_NO_XTENSA)
        if runtime not in ("auto", "avr"):
            raise ValueError(f"runtime is {runtime!r}, which takes source; a .hex or an ELF needs 'avr'")
        if target.name != "arduino_uno":
            raise ValueError(f"board is {target.name!r}; a .hex or an ELF runs only on 'arduino_uno'")
        return Program("avr", str(path or "<firmware>"), image=content)
    if runtime == "avr":
        raise ValueError(
            "runtime 'avr' takes a .hex or an ELF, not source; build one with `arduino-cli compile "
            "--fqbn arduino:avr:uno --output-dir build SKETCH`, or with Sketch > Export Compiled Binary in the IDE"
        )
    if runtime == "native" or (runtime == "auto" and kind == "c++"):
        if interpreter is not None:
            raise ValueError(f"interpreter is {interpreter!r:.80}, but the firmware is C++; leave it out")
        return native_program(content, path, target, compiler)
    if compiler is not None:
        raise ValueError(f"compiler is {compiler!r:.80}, but the firmware is Python; leave it out")
    if runtime == "auto":
        runtime = "pi" if target._data["linux"] and interpreter is None else "micropython"
    return python_program(content, path, target, runtime, interpreter)


def _read(firmware: object) -> tuple[bytes, str, Path | None]:
    """Return the content, its kind, and its file if it has one."""
    if isinstance(firmware, (bytes, bytearray)):
        return bytes(firmware), "image", None
    if isinstance(firmware, str) and ("\n" in firmware or Path(firmware).suffix.lower() not in _SUFFIXES):
        kind = "image" if re.match(r":[0-9A-Fa-f]{10}", firmware) else "python"
        return firmware.encode(), "c++" if _LOOKS_LIKE_CPP.search(firmware) else kind, None
    if not isinstance(firmware, (str, os.PathLike)):
        raise TypeError(f"firmware is {firmware!r:.80}; it must be source text, a path, or the bytes of an image")
    path = Path(firmware)
    if path.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"firmware is {str(path)!r}; its name must end in one of {', '.join(_SUFFIXES)}")
    content = path.read_bytes()
    if is_utf16(content):
        content = decode_text(content).encode()
    return content.removeprefix(b"\xef\xbb\xbf"), _SUFFIXES[path.suffix.lower()], path
