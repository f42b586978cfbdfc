"""The servers that hold worlds."""

from __future__ import annotations

import contextlib
import os
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Union

from .._errors import WorldSimError
from .._server import launch
from .._transport import Urls
from ..client import Client
from ._models import StorageConfig

Storage = Union[str, "os.PathLike[str]", StorageConfig]

_TAKEOVER_SECONDS = 30


class Server:
    """One that is running already."""

    def __init__(self, base_url: Urls, token: str | None) -> None:
        self._client = Client(base_url, timeout=None, token=token)

    def client(self) -> Client:
        return self._client

    def request(
        self, method: str, path: str, body: bytes | IO[bytes] | None = None, headers: Mapping[str, str] | None = None
    ) -> bytes:
        return self.client()._http.raw(method, path, body, headers=headers)

    def claim(self) -> None:
        """Keep it running until `release`."""

    def release(self) -> None:
        self._client.close()

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        self.claim()
        try:
            yield
        finally:
            self.release()


class FolderServer(Server):
    """That of a data directory. It starts when it is needed, and stops with the last claim.

    A directory has one server. If another process runs that, this one uses it, and takes over when it ends.
    """

    def __init__(self, folder: Path | None) -> None:
        self._temporary = (
            None if folder else tempfile.TemporaryDirectory(prefix="worldsim-", ignore_cleanup_errors=True)
        )
        self._folder = folder or Path(self._temporary.name if self._temporary else "", "ecs")
        self._address = self._folder.with_name(f"{self._folder.name}.url")
        self._lock, self._claims, self._is_borrowed = threading.RLock(), 0, False
        self._running: Client | None = None

    def client(self) -> Client:
        with self._lock:
            if self._running is None:
                self._running = self._start()
            return self._running

    def _start(self) -> Client:
        try:
            client, self._is_borrowed = launch(data=self._folder), False
        except WorldSimError as failure:
            if "in use" not in failure.message or not self._address.exists():
                raise
            self._is_borrowed = True
            return Client(self._address.read_text(), timeout=None, token="", retries=0)
        self._address.write_text(client.base_url)
        return client

    def request(
        self, method: str, path: str, body: bytes | IO[bytes] | None = None, headers: Mapping[str, str] | None = None
    ) -> bytes:
        client = self.client()
        if not self._is_borrowed:
            return super().request(method, path, body, headers)
        keyed, deadline = (
            {"Idempotency-Key": os.urandom(12).hex(), **(headers or {})},
            time.monotonic() + _TAKEOVER_SECONDS,
        )
        while True:
            try:
                return client._http.raw(method, path, body, headers=keyed)
            except WorldSimError as failure:
                if failure.code not in ("connection_failed", "shutting_down") or time.monotonic() > deadline:
                    raise
            time.sleep(0.1)
            with self._lock:
                if self._is_borrowed:
                    self._running = None
                client = self.client()
            if body is not None and not isinstance(body, bytes):
                body.seek(0)

    def claim(self) -> None:
        with self._lock:
            self._claims += 1

    def release(self) -> None:
        with self._lock:
            self._claims -= 1
            if self._claims == 0 and self._running is not None:
                self._running.close()
                self._running = None
                if not self._is_borrowed:
                    self._address.unlink(missing_ok=True)


_by_folder: weakref.WeakValueDictionary[Path, FolderServer] = weakref.WeakValueDictionary()
_by_folder_lock = threading.Lock()


def server_of(storage: Storage) -> FolderServer:
    config = storage if isinstance(storage, StorageConfig) else StorageConfig(uri=os.fspath(storage))
    if "://" in str(config.uri):
        raise ValueError(f"storage is {str(config.uri)!r}; it must be a folder. For a server, use Runtime(base_url)")
    folder = Path(config.uri, config.namespace).expanduser().resolve()
    with _by_folder_lock:
        return _by_folder.setdefault(folder, FolderServer(folder))
