"""Private servers."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any, ClassVar

from ._errors import WorldSimError
from .client import Client

_START_SECONDS, _STOP_SECONDS = 60, 30


def _launch_failed(message: str) -> WorldSimError:
    return WorldSimError(0, "launch_failed", message)


def _find_binary() -> str:
    if chosen := os.environ.get("WORLDSIM_BIN"):
        if found := shutil.which(chosen):
            return found
        raise _launch_failed(f"WORLDSIM_BIN is {chosen!r}; it must be the path of the worldsim program")
    if found := shutil.which("worldsim", path=Path(__file__).with_name("bin")) or shutil.which("worldsim"):
        return found
    raise _launch_failed(
        "the worldsim program is not in this package or on PATH; build it with "
        "`go build ./cmd/worldsim` and set WORLDSIM_BIN to it"
    )


class _Process:
    """A server that exits when its standard input closes, which the system sees to however Python ends."""

    def __init__(self, flags: list[str], subcommand: str = "serve") -> None:
        self._owner = os.getpid()
        command = [_find_binary(), subcommand, "--exit-with-stdin", *flags]
        with tempfile.TemporaryFile() as errors:
            try:  # in a session of its own, so that Ctrl-C in a notebook does not lose the worlds
                self._popen = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, start_new_session=True
                )
            except OSError as cause:
                raise _launch_failed(f"cannot run {command[0]}: {cause}") from None
            _running.add(self)
            try:
                self.url = self._await_address()
                if not self.url:
                    errors.seek(0)
                    raise _launch_failed(
                        f"{command[0]} did not start: {errors.read().decode(errors='replace').strip()}"
                    )
            except BaseException:
                self.stop()
                raise

    def _await_address(self) -> str:
        watchdog = threading.Timer(_START_SECONDS, self._popen.kill)
        watchdog.start()
        try:
            for line in self._popen.stdout or ():
                if announced := re.search(rb"(http://\S+)/v1/worlds", line):
                    return announced[1].decode()
            return ""
        finally:
            watchdog.cancel()

    def is_alive(self) -> bool:
        return self in _running and self._popen.poll() is None

    def let_go(self) -> None:
        for pipe in (self._popen.stdin, self._popen.stdout):
            if pipe is not None:
                pipe.close()

    def stop(self) -> None:
        if self._owner != os.getpid():
            return
        _running.discard(self)
        self.let_go()
        try:
            self._popen.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._popen.kill()
            self._popen.wait()


_running: set[_Process] = set()


@atexit.register
def _stop_all() -> None:
    for process in list(_running):
        process.stop()


def _disown_all() -> None:
    """Keep a forked child from holding its parent's servers open."""
    while _running:
        _running.pop().let_go()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)


class _OwningClient(Client):
    def __init__(self, process: _Process) -> None:
        super().__init__(process.url, timeout=None, token="", retries=0)  # if the server dies, its sockets close
        self._process = process

    def __reduce__(self) -> tuple[Any, ...]:
        return Client, (self.base_url, self.timeout)

    def close(self) -> None:
        super().close()
        self._process.stop()


def launch(*, port: int = 0, threads: int | None = None, data: str | os.PathLike[str] | None = None) -> Client:
    """Start a private server on loopback, and return its client.

    The server stops at the end of a `with` block, on `close()`, or when Python ends, even by being
    killed. Port 0 takes a free one. The program is `WORLDSIM_BIN`, this package's own, or on `PATH`.
    Its worlds end with it, unless `data` names a directory to keep them in.
    """
    storage = "--memory" if data is None else f"--data={os.fspath(data)}"
    return _OwningClient(_Process([f"--port={port}", storage, *([] if threads is None else [f"--threads={threads}"])]))


class SharedServer:
    """A claim on the one private server that a process's environments share. The last claim stops it."""

    _lock = threading.RLock()
    _claims: ClassVar[dict[_Process, int]] = {}

    def __init__(self) -> None:
        with self._lock:
            alive = [process for process in self._claims if process.is_alive()]
            self._process = alive[0] if alive else _Process(["--port=0", "--memory"])
            self._claims[self._process] = self._claims.get(self._process, 0) + 1
        self.url = self._process.url

    def release(self) -> None:
        with self._lock:
            self._claims[self._process] -= 1
            if self._claims[self._process] == 0:
                del self._claims[self._process]
                self._process.stop()
