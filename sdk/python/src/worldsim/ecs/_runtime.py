"""The owner of servers and handles."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .._transport import Urls
from ._component import check_same, is_like, kinds_named, stored_fields
from ._core import Core, turns
from ._gate import Quotas
from ._hooks import HookEvent, HookHandle
from ._processors import Processor
from ._storage import FolderServer, Server, Storage, server_of
from ._world import RuntimeWorld

if TYPE_CHECKING:
    from ._sync import SyncRuntime


class Runtime:
    """Use it as `async with Runtime() as rt`, or `with Runtime.sync() as rt` for the same calls without `await`.

    Without `base_url` it starts a private server, whose worlds are in a temporary folder.
    """

    def __init__(self, base_url: Urls | None = None, *, token: str | None = None) -> None:
        self._default: Server | None = None if base_url is None else Server(base_url, token)
        self._servers: list[Server] = []
        self._cores: dict[str, Core] = {}
        self._quotas = Quotas()
        self._detached: set[asyncio.Task[None]] = set()
        self._calls, self._is_idle, self._is_closed = 0, asyncio.Event(), False
        self._sync: SyncRuntime | None = None

    @classmethod
    def sync(cls, base_url: Urls | None = None, *, token: str | None = None) -> SyncRuntime:
        from ._sync import SyncRuntime  # it wraps this module

        return SyncRuntime(cls(base_url, token=token))

    async def __aenter__(self) -> Runtime:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.shutdown()

    def world(
        self,
        name: str = "world",
        *,
        storage: Storage | None = None,
        cache: object = None,
        processors: Iterable[Processor] | None = None,
        resources: Iterable[object] | None = None,
        hooks: Iterable[tuple[type[HookEvent], Callable[[Any], Any]]] | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> RuntimeWorld:
        """Return a handle whose first call creates the world.

        `storage` is a folder to keep it in. `config` is the server's, such as {"dt": 0.5, "seed": 1}. `cache` has no
        effect, since the server has every world in memory.
        """
        core = Core(self, self._server(storage), name, config=config or {}, to_install=list(processors or ()))
        core.hooks = [HookHandle(event_type, fn) for event_type, fn in hooks or ()]
        for resource in resources or ():
            core.resources.insert(resource)
        return RuntimeWorld(core)

    def attach(self, world_id: str | uuid.UUID, storage: Storage | None = None) -> RuntimeWorld:
        """Return another handle of a world. One that is only in storage can be read and forked."""
        server = self._server(storage)
        core = self._cores.get(str(world_id))
        return RuntimeWorld(core or Core(self, server, None, str(world_id), writer="", is_cold=storage is not None))

    async def resume(self, world_id: str | uuid.UUID, storage: Storage | None = None) -> RuntimeWorld:
        """Take a world over from another runtime, which can then no longer change it.

        Its expression processors are still there. Python processors, resources and hooks must be added again.
        """
        core = Core(self, self._server(storage), None, str(world_id))
        async with self._working():
            if (await core.summary()).get("archived"):
                raise RuntimeError(f"the world {core.id} has been destroyed; attach can still read it")
            if core.id in self._cores:
                raise RuntimeError(f"the world {core.id} is live in this runtime; use attach for another handle")
            for definition in (await core.catalogue())["components"]:
                kinds, stored = list(kinds_named(definition["name"])), stored_fields(definition)
                if kinds and not any(is_like(kind, stored) for kind in kinds):
                    check_same(kinds[-1], stored)
            await core.post("control", {"action": "claim"})
        self._cores[core.id] = core
        return RuntimeWorld(core)

    async def shutdown(self) -> None:
        """Wait for the calls and hooks that are under way, close every handle, and stop the private servers."""
        if turns.get():
            raise RuntimeError("shutdown was called from within a call of a world, for which it would wait for ever")
        while self._detached:
            await asyncio.wait(self._detached)
        self._is_closed = True
        while self._calls or self._detached:
            await (self._is_idle.wait() if self._calls else asyncio.wait(self._detached))
        while self._servers:
            await asyncio.to_thread(self._servers.pop().release)
        self._default, self._cores = None, {}

    def _is_alone(self) -> bool:
        return self._sync is not None and self._calls == 1

    def _check_open(self) -> None:
        if self._is_closed and not turns.get():
            raise RuntimeError("the runtime is closed, and so are its handles")

    def _server(self, storage: Storage | None) -> Server:
        self._check_open()
        if storage is None:
            server = self._default = self._default or FolderServer(None)
        else:
            server = server_of(storage)
        if server not in self._servers:
            server.claim()
            self._servers.append(server)
        return server

    @contextlib.asynccontextmanager
    async def _working(self) -> AsyncIterator[None]:
        self._check_open()
        self._calls += 1
        self._is_idle.clear()
        try:
            yield
        finally:
            self._calls -= 1
            if self._calls == 0:
                self._is_idle.set()

    def _detach(self, work: Coroutine[Any, Any, None]) -> None:
        async def apart() -> None:
            turns.set(())  # its calls must wait like any others
            await work

        task = asyncio.create_task(apart())
        self._detached.add(task)
        task.add_done_callback(self._detached.discard)

    async def _call_back(self, fn: Callable[[Any], Any], argument: Any) -> Any:
        """Without await, a function gets a thread of its own, so that it can use the blocking handles."""
        is_blocking = self._sync is not None and not inspect.iscoroutinefunction(fn)
        result = await asyncio.to_thread(fn, argument) if is_blocking else fn(argument)
        return await result if inspect.isawaitable(result) else result

    def _as_seen(self, world: RuntimeWorld) -> Any:
        return world if self._sync is None else self._sync._wrap(world)
