"""Python firmware, on this interpreter or on MicroPython."""

from __future__ import annotations

import ast
import functools
import re
import shutil
import sys
from pathlib import Path

from .._boards import Board
from ._process import Program, failed, pin_names

_GUEST = Path(__file__).with_name("_guest")
# MicroPython ignores annotations, but lacks the two modules that the guest imports for them.
_BOOT = """
import sys
if sys.implementation.name == "micropython":
    class Absent:
        annotations = Any = TYPE_CHECKING = None
    sys.modules["__future__"] = sys.modules["typing"] = Absent
sys.path[0] = {home!r}
from _guest.start import start
start(*{arguments!r})
"""


def python_program(source: bytes, path: Path | None, board: Board, runtime: str, interpreter: str | None) -> Program:
    name = str(path or "<firmware>")
    executable = sys.executable if interpreter is None else shutil.which(interpreter)
    if executable is None:
        raise FileNotFoundError(f"interpreter is {interpreter!r}; it must be the name or the path of a program")
    if runtime == "pi" and interpreter is not None:
        raise ValueError(f"interpreter is {interpreter!r}, but runtime 'pi' runs on CPython; leave it out")
    try:
        text = source.decode()
        compile(text, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or source[: getattr(error, "start", 0)].count(b"\n") + 1
        message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        return Program(runtime, name, failure=failed("FW002", message, f"{name}:{line}"))
    folder = str(path.resolve().parent) if path else None
    hz_of_16_bits = board._data["pwm_clock_hz"] / 2**16 if board._data["pwm_bits"] >= 16 else 0
    facts = {"pins": pin_names(board), "hz_of_16_bits": hz_of_16_bits}
    arguments = (name, folder, len(source), _calls_main(ast.parse(text)), runtime == "pi", facts)
    command = [executable, "-c", _BOOT.format(home=str(_GUEST.parent), arguments=arguments)]
    return Program(runtime, name, command=command, source=source, interpret=functools.partial(_blame, name, folder))


def _calls_main(module: ast.Module) -> bool:
    """Return whether the statements of a module use `main`, themselves or through its functions."""
    functions = {node.name: node for node in module.body if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))}
    reached = [node for node in module.body if node not in functions.values()]
    for statement in reached:
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                if node.func.id == "main":
                    return True
                if node.func.id in functions:
                    reached.append(functions.pop(node.func.id))
    return False


def _blame(name: str, folder: str | None, traceback: str) -> tuple[str, str | None]:
    """Return the exception of a traceback, and its innermost line in the user's files."""
    frames = list(re.finditer(r'^  File "(.*)", line (\d+).*\n(?:  (?!File).*\n)*', traceback, re.M))
    places = [
        f"{file}:{line}"
        for file, line in (frame.groups() for frame in frames)
        if file == name
        or (folder and file.startswith(folder) and not file.startswith(str(_GUEST)) and "site-packages" not in file)
    ]
    message = traceback[frames[-1].end() if frames else 0 :].strip()
    return re.sub(r"^_guest\.\w+\.", "", message), places[-1] if places else None
