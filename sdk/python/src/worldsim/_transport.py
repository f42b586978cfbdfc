"""HTTP over connections that stay open."""

from __future__ import annotations

import contextlib
import http.client
import json
import os
import select
import shutil
import socket
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit

from ._errors import WorldSimError, warn_of

_NETWORK_FAILURES = (OSError, http.client.HTTPException)
_PASSING_CODES = ("connection_failed", "shutting_down", "storage_unavailable")
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 3.2  # s


def path_of(*segments: str) -> str:
    """Join segments under /v1, so that an id stays one segment whatever is in it."""
    return "/v1/" + "/".join(quote(str(segment), safe="") for segment in segments)


def with_query(path: str, query: Mapping[str, Any]) -> str:
    """Add the parameters that are not None."""
    texts = {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in query.items()}
    pairs = [f"{quote(name)}={quote(text, safe='')}" for name, text in texts.items() if query[name] is not None]
    return f"{path}?{'&'.join(pairs)}" if pairs else path


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy arrays and scalars
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"{value!r:.80} cannot be sent; a value must be a number, string, list, dict or NumPy array")


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain)


def _refusal(status: int, content: bytes) -> WorldSimError:
    body: Any = content.decode(errors="replace")
    try:
        body = json.loads(body)
        return WorldSimError(status, body["error"]["code"], body["error"]["message"], body)
    except (ValueError, TypeError, KeyError):
        return WorldSimError(status, "http_error", f"the reply is not WorldSim's: {body!r:.200}", body)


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


class Transport:
    """Safe to share between threads, and to use after a fork."""

    def __init__(self, base_url: str, timeout: float | None, token: str | None = None, retries: int = 0) -> None:
        self._idle: list[tuple[int, http.client.HTTPConnection]] = []  # each with the process that opened it
        self.base_url, self.timeout = base_url.rstrip("/"), timeout
        self.token, self.retries = (os.environ.get("WORLDSIM_TOKEN", "") if token is None else token).strip(), retries
        self._was_reached = False
        self._url = urlsplit(self.base_url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"base_url is {base_url!r}; it must be like 'http://127.0.0.1:8090'")
        if not (self.token.isascii() and self.token.isprintable()):
            raise ValueError("token has a character that no token has; it must be as `worldsim tokens` printed it")
        if not (isinstance(retries, int) and retries >= 0):
            raise ValueError(f"retries is {retries!r}; it must be a whole number, 0 or more")

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, (self.base_url, self.timeout, self.token, self.retries)

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()

    def _connection(self) -> http.client.HTTPConnection:
        while True:
            try:
                owner, connection = self._idle.pop()
            except IndexError:
                kind = http.client.HTTPSConnection if self._url.scheme == "https" else http.client.HTTPConnection
                return kind(self._url.netloc, timeout=self.timeout)
            if owner == os.getpid() and connection.timeout == self.timeout and not _was_dropped(connection.sock):
                return connection
            connection.close()

    def _unreachable(self, cause: Exception) -> WorldSimError:
        if isinstance(cause, socket.timeout):
            message = f"{self.base_url} did not answer within {self.timeout} s; a long step needs a larger timeout"
        else:
            message = f"cannot reach {self.base_url} ({cause}); start `worldsim serve`, or use worldsim.launch()"
        return WorldSimError(0, "connection_failed", message)

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def raw(
        self,
        method: str,
        path: str,
        body: bytes | IO[bytes] | None = None,
        media: str = "application/json",
        *,
        into: IO[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> bytes:
        """Return the body of a successful reply, or write it into a file. Warnings in its headers become Python's.

        A request is sent again if a server that has answered before drops it. Its key keeps it from applying twice.
        """
        headers = {**self._headers(), **(headers or {})}
        if body:
            size = len(body) if isinstance(body, bytes) else os.fstat(body.fileno()).st_size
            headers.update({"Content-Type": media, "Content-Length": str(size)})
        if self.retries and method != "GET":
            headers.setdefault("Idempotency-Key", os.urandom(12).hex())
        for attempt in range(self.retries):
            try:
                return self._exchange(method, path, body, headers, into)
            except WorldSimError as failure:
                timed_out = isinstance(failure.__context__, socket.timeout)  # the same step would take as long again
                if failure.code not in _PASSING_CODES or timed_out or not self._was_reached:
                    raise
            time.sleep(min(_FIRST_PAUSE * 4**attempt, _LONGEST_PAUSE))
            if body and not isinstance(body, bytes):
                body.seek(0)
            if into is not None:
                into.truncate(into.seek(0))
        return self._exchange(method, path, body, headers, into)

    def _exchange(
        self, method: str, path: str, body: bytes | IO[bytes] | None, headers: dict[str, str], into: IO[bytes] | None
    ) -> bytes:
        connection = self._connection()
        try:
            if connection.sock is None:
                connection.connect()
            self._was_reached = True
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):  # a refusal may have come before the end
                connection.request(method, self._url.path + path, body, headers)
            response = connection.getresponse()
            if into is not None and response.status == http.client.OK:
                shutil.copyfileobj(response, _Saving(into))
            content = response.read()
        except BaseException as cause:  # after Ctrl-C too, the reply would be taken for the next request's
            connection.close()
            if isinstance(cause, _NETWORK_FAILURES):
                raise self._unreachable(cause) from None
            raise
        if connection.sock is not None:
            self._idle.append((os.getpid(), connection))
        if not 200 <= response.status < 300:
            raise _refusal(response.status, content)
        warn_of(map(unquote, response.headers.get_all("Worldsim-Warning", ())))
        return content

    def json(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Send the keys that are not None, and return the reply."""
        given = {key: value for key, value in (body or {}).items() if value is not None}
        content = self.raw(method, path, to_json(given).encode() if given else None)
        try:
            reply: dict[str, Any] = json.loads(content)
        except ValueError:
            raise _refusal(200, content) from None
        return reply

    def download(self, path: str, destination: str | os.PathLike[str]) -> None:
        """Save a reply of any size. A failure leaves an older file whole."""
        draft = Path(f"{os.fspath(destination)}.part")
        try:
            with draft.open("wb") as file:
                self.raw("GET", path, into=file)
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)

    def events(self, path: str) -> Iterator[dict[str, Any]]:
        """Yield server-sent events until the server ends them."""
        connection = self._connection()
        try:
            connection.request("GET", self._url.path + path, headers={"Accept": "text/event-stream", **self._headers()})
            with connection.getresponse() as response:
                if response.status != http.client.OK:
                    raise _refusal(response.status, response.read())
                line = b""
                while piece := response.read1():  # unlike readline, this fails if the stream is cut
                    *lines, line = (line + piece).split(b"\n")
                    yield from (json.loads(whole[5:]) for whole in lines if whole.startswith(b"data:"))
        except _NETWORK_FAILURES as cause:
            raise self._unreachable(cause) from None
        finally:
            connection.close()
