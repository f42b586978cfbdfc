"""Requests to a server, or to whichever node of a cluster answers."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, Union
from urllib.parse import quote, urlsplit

from ._errors import WorldSimError
from ._node import Setback, refusal
from ._retry import FAILOVER_SECONDS, Nodes, Tries

Urls = Union[str, Sequence[str]]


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


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in text
    except ValueError:  # such as a port that is no number
        return False


def _split_urls(base_url: Urls) -> list[str]:
    given = base_url.split(",") if isinstance(base_url, str) else base_url
    urls = [str(url).strip().rstrip("/") for url in given] if isinstance(given, Sequence) else []
    wrong = [url for url in urls if not _is_url(url)]
    if wrong or not urls:
        found = f"has {wrong[0]!r}" if len(urls) > 1 else f"is {base_url!r}"
        raise ValueError(
            f"base_url {found}; it must be like 'http://127.0.0.1:8090', or several such in a list or with commas"
        )
    return urls


class Transport:
    """Safe to share between threads, and to use after a fork."""

    def __init__(self, base_url: Urls, timeout: float | None, token: str | None = None, retries: int = 0) -> None:
        self.urls = _split_urls(base_url)
        self._nodes = Nodes(self.urls)
        self.timeout, self.patience = timeout, FAILOVER_SECONDS
        self.token, self.retries = (os.environ.get("WORLDSIM_TOKEN", "") if token is None else token).strip(), retries
        if not (self.token.isascii() and self.token.isprintable()):
            raise ValueError("token has a character that no token has; it must be as `worldsim tokens` printed it")
        if not (isinstance(retries, int) and retries >= 0):
            raise ValueError(f"retries is {retries!r}; it must be a whole number, 0 or more")

    @property
    def base_url(self) -> str:
        return self._nodes.current.url

    def __reduce__(self) -> tuple[Any, ...]:
        return Transport, (self.urls, self.timeout, self.token, self.retries)

    def __del__(self) -> None:
        if hasattr(self, "_nodes"):  # it has none if its URLs were refused
            self.close()

    def close(self) -> None:
        for node in self._nodes.all:
            node.close()

    def _tries(self) -> Tries:
        return Tries(self._nodes, self.retries, self.patience)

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

        A request that fails may be sent again, as `Tries` decides. Its key keeps it from applying twice.
        """
        headers = {**self._headers(), **(headers or {})}
        if body:
            size = len(body) if isinstance(body, bytes) else os.fstat(body.fileno()).st_size
            headers.update({"Content-Type": media, "Content-Length": str(size)})
        if self.retries and method != "GET":
            headers.setdefault("Idempotency-Key", os.urandom(12).hex())
        tries = self._tries()
        while True:
            try:
                return tries.node.exchange(method, path, body, headers, into, self.timeout)
            except Setback as setback:
                tries.recover(setback)
            if body and not isinstance(body, bytes):
                body.seek(0)
            if into is not None:
                into.truncate(into.seek(0))

    def json(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Send the keys that are not None, and return the reply."""
        given = {key: value for key, value in (body or {}).items() if value is not None}
        content = self.raw(method, path, to_json(given).encode() if given else None)
        try:
            reply: dict[str, Any] = json.loads(content)
        except ValueError:
            raise refusal(200, content) from None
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
        """Yield a world's server-sent events until it is deleted.

        A server also ends the stream when it stops, so only asking again tells which it was.
        """
        tries, has_ended = self._tries(), False
        while True:
            node, is_empty = tries.node, True
            try:
                for event in node.events(path, self._headers(), self.timeout):
                    tries, has_ended, is_empty = self._tries(), False, False
                    tries.node = node
                    yield event
                if not self.retries:
                    return
                has_ended = True
                if is_empty:
                    raise Setback(WorldSimError(0, "connection_failed", f"{node.url} ended the stream with no frame"))
            except Setback as setback:
                if has_ended and setback.error.code == "world_not_found":
                    return
                tries.recover(setback)
