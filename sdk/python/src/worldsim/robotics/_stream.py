"""The connection over which firmware runs a world. docs/board-api.md has its frames."""

from __future__ import annotations

import socket
import struct
from urllib.parse import urlsplit

from .._errors import WorldSimError
from .._world import World

_REQUEST, _REPLY = struct.Struct("<qII"), struct.Struct("<6Iq")
_DONE, _FAILED = 1, 2


class BoardStream:
    """`time` is where the world has got to, in ns. The three buffers gather what has happened."""

    def __init__(self, world: World, every: int) -> None:
        url = urlsplit(world.client.base_url)
        self.time, self.samples, self.edges, self.entries = 0, bytearray(), bytearray(), bytearray()
        self._socket = socket.create_connection((url.hostname, url.port or 80))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._file = self._socket.makefile("rb")
        self._socket.sendall(
            f"POST {world._path('board', 'stream', every=every)} HTTP/1.1\r\nHost: {url.netloc}\r\n"
            "Connection: Upgrade\r\nUpgrade: worldsim-board\r\nContent-Length: 0\r\n\r\n".encode()
        )
        status = self._file.readline()
        while self._file.readline().strip():
            pass
        if b" 101 " not in status:
            self.close()
            raise WorldSimError(0, "connection_failed", f"the board's stream was answered with {status!r}")

    def close(self) -> None:
        self._file.close()
        self._socket.close()

    def exchange(self, calls: bytes, limit: int, *, idle: bool = False) -> tuple[bytes | None, bytes]:
        """Return the firmware's reply, or None if the world stopped before there was one, and the calls left."""
        self._socket.sendall(_REQUEST.pack(limit, idle, len(calls)) + calls)
        header = self._file.read(_REPLY.size)
        if len(header) < _REPLY.size:
            raise WorldSimError(0, "connection_failed", "the server closed the board's stream")
        ending, taken, size, samples, edges, entries, time = _REPLY.unpack(header)
        reply = self._file.read(size)
        if samples or edges or entries:
            self.samples += self._file.read(samples)
            self.edges += self._file.read(edges)
            self.entries += self._file.read(entries)
        if ending == _FAILED:
            raise WorldSimError(409, "run_failed", reply.decode())
        self.time = time
        return reply if ending == _DONE else None, calls[taken:]
