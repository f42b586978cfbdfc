"""Telling a node that is busy from one that is frozen."""

from __future__ import annotations

import io
import socket
import time
from collections.abc import Callable
from typing import Any

QUIET_SECONDS = 2.0


class FrozenError(OSError):
    """The node answers neither a request nor a check of its health."""


class WatchedSocket:
    """What `http.client` needs of a socket. Whenever it has waited a while, it asks whether the node is alive."""

    def __init__(self, inner: socket.socket, timeout: float | None, is_alive: Callable[[], bool]) -> None:
        self.inner, self._timeout, self._is_alive = inner, timeout, is_alive
        self.fileno, self.close = inner.fileno, inner.close
        inner.settimeout(QUIET_SECONDS if timeout is None else min(timeout, QUIET_SECONDS))

    def wait_for(self, transfer: Callable[[Any], int], buffer: Any) -> int:
        start = time.monotonic()
        while True:
            try:
                return transfer(buffer)
            except socket.timeout as silence:
                is_late = self._timeout is not None and time.monotonic() - start >= self._timeout
                if is_late or silence.errno:  # with a number, it is the system that gave the connection up
                    raise
            if not self._is_alive():
                raise FrozenError("it answers neither the request nor /healthz")

    def sendall(self, data: bytes) -> None:
        left = memoryview(data)
        while left:
            left = left[self.wait_for(self.inner.send, left) :]

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_Reader(self))


class _Reader(io.RawIOBase):
    def __init__(self, watched: WatchedSocket) -> None:
        self._watched = watched
        # A socket's own file cannot be read after a timeout. This one only keeps it open until the reply is read.
        self._claim = watched.inner.makefile("rb", buffering=0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._watched.wait_for(self._watched.inner.recv_into, buffer)

    def close(self) -> None:
        self._claim.close()
        super().close()
