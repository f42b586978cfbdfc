"""Arduino C++, built by the host's compiler against the headers in arduino/."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .._boards import Board
from ._process import Program, failed, pin_names

_CORE = Path(__file__).with_name("arduino")
# Without contraction the arithmetic is Python's. Without optimisation a crash or a spin has an exact line.
# Some versions of addr2line name the wrong file with DWARF 5.
_FLAGS = ("-std=gnu++17", "-ffp-contract=off", "-O0", "-gdwarf-4", "-w", f"-I{_CORE}")
_LINK_FLAGS = ("-no-pie",) if sys.platform == "linux" else ()  # so that addr2line takes addresses as they are
_MAIN = b'\n#line 1 "<main>"\nint main() { setup(); for (;;) { loop(); ps_sleep_ns(10000); } }\n'
_DEFINITION = re.compile(rb"^((?!else\b|return\b)\w[\w \t*&:<>]*[ \t*&]\w+[ \t]*\([^(){};=]*\))\s*\{", re.M)


class _CompileError(Exception):
    pass


def native_program(source: bytes, path: Path | None, board: Board, compiler: str | None) -> Program:
    name = str(path or "<firmware>")
    names = [compiler] if compiler else [os.environ.get("CXX") or "c++", "g++", "clang++"]
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        raise FileNotFoundError(f"no C++ compiler is named {' or '.join(names)}; install g++, or give compiler=")
    pins = {"LED_BUILTIN" if label == "LED" else label: number for label, number in pin_names(board).items()}
    constants = "".join(
        f"const uint8_t {label} = {number}; " for label, number in pins.items() if re.match(r"A\d|LED", label)
    )
    constants += f"int firstAnalogPin = {pins.get('A0', 0)};"
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    head = f'#include <Arduino.h>\n{constants}\n#line 1 "{quoted}"\n'.encode()
    tail = b"" if re.search(rb"^\s*int\s+main\s*\(", source, re.M) else _MAIN
    options = [f"-I{path.resolve().parent}"] if path else []
    try:
        try:
            binary = _build(found, head + source + tail, options)
        except _CompileError as error:
            if not re.search("not declared|undeclared", str(error)):
                raise
            binary = _build(found, head + _with_prototypes(source) + tail, options)
    except _CompileError as error:
        first = re.search(r"^(.+?):(\d+):\d+: (?:fatal )?error: ", str(error), re.M)
        message = str(error)[first.end() if first else 0 :].strip()[:4000]
        return Program("native", name, failure=failed("FW002", message, first and f"{first[1]}:{first[2]}"))
    return Program("native", name, command=[str(binary)], interpret=functools.partial(_blame, binary, name))


def _with_prototypes(source: bytes) -> bytes:
    """Declare every function before the first, as the Arduino IDE does. They share its line, so none moves."""
    found = list(_DEFINITION.finditer(source))
    start = found[0].start() if found else 0
    declared = [b" ".join(re.sub(rb"//.*", b"", each[1]).split()) + b"; " for each in found if b"::" not in each[1]]
    return source[:start] + b"".join(declared) + source[start:]


def _compile(compiler: str, text: bytes, options: Sequence[str]) -> bytes:
    command = [compiler, *_FLAGS, "-x", "c++", "-", "-x", "none", *options]
    done = subprocess.run(command, input=text, capture_output=True, env={**os.environ, "LC_ALL": "C"})
    if done.returncode:
        raise _CompileError(done.stderr.decode(errors="replace"))
    return done.stdout


def _cache() -> Path:
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual, "worldsim", "firmware")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _cached(compiler: str, text: bytes, options: Sequence[str], content: bytes, suffix: str) -> Path:
    """Compile, unless the same compiler has done so for the same content."""
    recipe = repr((os.path.realpath(compiler), os.stat(compiler).st_mtime_ns, _FLAGS, options)).encode()
    target = _cache() / (hashlib.sha256(recipe + content).hexdigest()[:32] + suffix)
    if not target.exists():
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:  # so that nobody runs half a file
            _compile(compiler, text, [*options, "-o", str(Path(scratch, target.name))])
            Path(scratch, target.name).replace(target)
    return target


def _build(compiler: str, text: bytes, options: Sequence[str]) -> Path:
    expanded = _compile(compiler, text, [*options, "-E"])  # with the user's headers in it
    sources = b"".join(file.read_bytes() for file in sorted(_CORE.iterdir()))
    core = _cached(compiler, b'#include "link.cpp"\n#include "core.cpp"\n', ["-c"], sources, ".o")
    return _cached(compiler, text, [*options, str(core), *_LINK_FLAGS], expanded, ".exe" if os.name == "nt" else "")


def _blame(binary: Path, name: str, account: str) -> tuple[str, str | None]:
    """The account is a message, and then a line with the addresses of the stack."""
    message, _, stack = account.rpartition("\n")
    if not stack or not shutil.which("addr2line"):
        return message, None
    lines = subprocess.run(["addr2line", "-e", binary, *stack.split()], capture_output=True, text=True).stdout
    for file, line in re.findall(r"^(.+):([1-9]\d*)", lines, re.M):
        if file.endswith(name):
            return message, f"{name}:{line}"
        if not file.startswith((str(_CORE), "/usr/")) and not file.endswith(("<main>", "<stdin>")):
            return message, f"{file}:{line}"
    return message, None
