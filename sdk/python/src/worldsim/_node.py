"""One try at one server, over connections that stay open."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import select
import shutil
import socket
from collections.abc import Iterator, Mapping
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from ._errors import WorldSimError, warn_of
from ._watched_socket import FrozenError, WatchedSocket

PROBE_SECONDS = 3.0  # for a node with peers to accept a connection, or to answer /healthz

_NETWORK_FAILURES = (OSError, http.client.HTTPException)


class Setback(Exception):
    """A try that failed. `silence` is how long the server left it unanswered, and `retry_after` its advice, in s."""

    def __init__(self, error: WorldSimError, *, silence: float = 0, retry_after: float = 0) -> None:
        self.error, self.silence, self.retry_after = error, silence, retry_after


def refusal(status: int, content: bytes) -> WorldSimError:
    body: Any = content.decode(errors="replace")
    try:
        body = json.loads(body)
        return WorldSimError(status, body["error"]["code"], body["error"]["message"], body)
    except (ValueError, TypeError, KeyError):
        return WorldSimError(status, "http_error", f"the reply is not WorldSim's: {body!r:.200}", body)


def _refused(response: http.client.HTTPResponse, content: bytes) -> Setback:
    advice = response.headers.get("Retry-After", "")
    return Setback(refusal(response.status, content), retry_after=float(advice) if advice.isdecimal() else 0)


def _was_dropped(connection: socket.socket) -> bool:
    """An idle connection has something to read only if the server has closed it."""
    if not hasattr(select, "poll"):  # Windows
        return bool(select.select([connection], [], [], 0)[0])
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))


class _Saving:
    """A file whose failure is not taken for the network's."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: bytes) -> int:
        try:
            return self._file.write(data)
        except OSError as cause:
            raise WorldSimError(0, "write_failed", f"cannot write {self._file.name}: {cause}") from None


class Node:
    """A server. One that has peers is given up as soon as it seems frozen, whatever the timeout."""

    def __init__(self, url: str, *, has_peers: bool) -> None:
        self._idle: list[tuple[int, http.client.HTTPConnection]] = []  # each with the process that opened it
        self.url, self._parts, self._has_peers = url, urlsplit(url), has_peers
        self.was_reached = False

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    def _unopened(self, timeout: float | None) -> http.client.HTTPConnection:
        kind = http.client.HTTPSConnection if self._parts.scheme == "https" else http.client.HTTPConnection
        return kind(self._parts.netloc, timeout=timeout)

    def _is_alive(self) -> bool:
        try:
            with contextlib.closing(self._unopened(PROBE_SECONDS)) as probe:
                probe.request("GET", self._parts.path + "/healthz")
                probe.getresponse().read()
        except _NETWORK_FAILURES:
            return False
        return True

    def _connection(self, timeout: float | None) -> http.client.HTTPConnection:
        while True:
            try:
                owner, connection = self._idle.pop()
            except IndexError:
                return self._connect(timeout)
            if owner == os.getpid() and connection.timeout == timeout and not _was_dropped(connection.sock):
                return connection
            connection.close()

    def _connect(self, timeout: float | None) -> http.client.HTTPConnection:
        limit = min(timeout or PROBE_SECONDS, PROBE_SECONDS) if self._has_peers else timeout
        try:
            connection = self._unopened(limit)
            connection.connect()
        except _NETWORK_FAILURES as cause:
            raise self._unreachable(cause, limit, was_sent=False) from None
        self.was_reached = True
        if self._has_peers:
            connection.timeout, connection.sock = timeout, WatchedSocket(connection.sock, timeout, self._is_alive)
        return connection

    def _unreachable(self, cause: BaseException, timeout: float | None, *, was_sent: bool = True) -> Setback:
        if isinstance(cause, socket.timeout) and (was_sent or not self._has_peers):
            message = f"{self.url} did not answer within {timeout} s; a long step needs a larger timeout"
            silence = timeout or PROBE_SECONDS
        else:
            advice = "" if self._has_peers else "; start `worldsim serve`, or use worldsim.launch()"
            message = f"cannot reach {self.url} ({cause}){advice}"
            silence = PROBE_SECONDS if isinstance(cause, FrozenError) else 0
        return Setback(WorldSimError(0, "connection_failed", message), silence=silence)

    def exchange(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None,
        headers: Mapping[str, str],
        into: IO[bytes] | None,
        timeout: float | None,
    ) -> bytes:
        connection = self._connection(timeout)
        try:
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):  # a refusal may have come before the end
                connection.request(method, self._parts.path + path, body, headers)
            with connection.getresponse() as response:
                if into is not None and response.status == http.client.OK:
                    shutil.copyfileobj(response, _Saving(into))
                content = response.read()
        except BaseException as cause:  # after Ctrl-C too, the reply would be taken for the next request's
            connection.close()
            if isinstance(cause, _NETWORK_FAILURES):
                raise self._unreachable(cause, timeout) from None
            raise
        if connection.sock is not None:
            self._idle.append((os.getpid(), connection))
        if not 200 <= response.status < 300:
            raise _refused(response, content)
        warn_of(map(unquote, response.headers.get_all("Worldsim-Warning", ())))
        return content

    def events(self, path: str, headers: Mapping[str, str], timeout: float | None) -> Iterator[dict[str, Any]]:
        """Yield server-sent events until the server ends them."""
        connection = self._connection(timeout)
        try:
            connection.request("GET", self._parts.path + path, headers={"Accept": "text/event-stream", **headers})
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    raise _refused(response, response.read())
                line = b""
                while piece := response.read1():  # unlike readline, this fails if the stream is cut
                    *lines, line = (line + piece).split(b"\n")
                    yield from (json.loads(whole[5:]) for whole in lines if whole.startswith(b"data:"))
        except _NETWORK_FAILURES as cause:
            raise self._unreachable(cause, timeout) from None
        finally:
            connection.close()
