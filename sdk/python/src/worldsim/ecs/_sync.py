"""The same calls without await. They run on an event loop in another thread, so they work in a notebook too."""

from __future__ import annotations

import asyncio
import functools
import threading
import uuid
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, TypeVar

from .._world import World
from ._models import ActorCtx
from ._processors import Resources
from ._runtime import Runtime
from ._storage import Storage
from ._world import RuntimeWorld

_P = ParamSpec("_P")
_T = TypeVar("_T")

_MOST_THREADS = 1024  # they start as needed; a hook that calls its world holds one while it waits for another


class SyncRuntime:
    """What `Runtime.sync()` returns."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, runtime._sync = runtime, self
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        self._thread = threading.Thread(target=self._loop.run_forever, name="worldsim.ecs", daemon=True)
        self._thread.start()

    def __enter__(self) -> SyncRuntime:
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()

    def _wait(self, work: Coroutine[Any, Any, _T]) -> _T:
        if self._loop.is_closed() or threading.current_thread() is self._thread:
            work.close()
            if self._loop.is_closed():
                raise RuntimeError("the runtime is closed, and so are its handles")
            raise RuntimeError("a processor or an async hook called a blocking handle; only a plain hook can")
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def _wrap(self, world: RuntimeWorld) -> SyncRuntimeWorld:
        return SyncRuntimeWorld(self, world)

    def world(self, name: str = "world", **options: Any) -> SyncRuntimeWorld:
        """See `Runtime.world`."""
        return self._wrap(self._runtime.world(name, **options))

    def attach(self, world_id: str | uuid.UUID, storage: Storage | None = None) -> SyncRuntimeWorld:
        return self._wrap(self._runtime.attach(world_id, storage))

    def resume(self, world_id: str | uuid.UUID, storage: Storage | None = None) -> SyncRuntimeWorld:
        return self._wrap(self._wait(self._runtime.resume(world_id, storage)))

    def shutdown(self) -> None:
        if not self._loop.is_closed():
            self._wait(self._runtime.shutdown())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


def _blocking(
    method: Callable[Concatenate[RuntimeWorld, _P], Coroutine[Any, Any, _T]],
) -> Callable[Concatenate[SyncRuntimeWorld, _P], _T]:
    def call(self: SyncRuntimeWorld, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return self._runtime._wait(method(self._world, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


class SyncRuntimeWorld:
    """A RuntimeWorld whose calls block."""

    def __init__(self, runtime: SyncRuntime, world: RuntimeWorld) -> None:
        self._runtime, self._world = runtime, world

    def __repr__(self) -> str:
        return repr(self._world)

    @property
    def name(self) -> str | None:
        return self._world.name

    @property
    def world_id(self) -> str:
        return self._world.world_id

    @property
    def tick(self) -> int:
        return self._world.tick

    @property
    def resources(self) -> Resources:
        return self._world.resources

    @property
    def physics(self) -> World:
        return self._world.physics

    def as_actor(self, actor: ActorCtx) -> SyncRuntimeWorld:
        return self._runtime._wrap(self._world.as_actor(actor))

    def fork(self, name: str | None = None, storage: Storage | None = None) -> SyncRuntimeWorld:
        return self._runtime._wrap(self._runtime._wait(self._world.fork(name, storage)))

    info = _blocking(RuntimeWorld.info)
    spawn = _blocking(RuntimeWorld.spawn)
    spawn_batch = _blocking(RuntimeWorld.spawn_batch)
    spawn_many = _blocking(RuntimeWorld.spawn_many)
    reserve_ids = _blocking(RuntimeWorld.reserve_ids)
    spawn_reserved = _blocking(RuntimeWorld.spawn_reserved)
    update = _blocking(RuntimeWorld.update)
    add_components = _blocking(RuntimeWorld.add_components)
    remove_components = _blocking(RuntimeWorld.remove_components)
    despawn = _blocking(RuntimeWorld.despawn)
    step = _blocking(RuntimeWorld.step)
    run = _blocking(RuntimeWorld.run)
    query = _blocking(RuntimeWorld.query)
    latest = _blocking(RuntimeWorld.latest)
    history = _blocking(RuntimeWorld.history)
    add_processor = _blocking(RuntimeWorld.add_processor)
    remove_processor = _blocking(RuntimeWorld.remove_processor)
    set_params = _blocking(RuntimeWorld.set_params)
    list_processors = _blocking(RuntimeWorld.list_processors)
    list_resources = _blocking(RuntimeWorld.list_resources)
    add_hook = _blocking(RuntimeWorld.add_hook)
    remove_hook = _blocking(RuntimeWorld.remove_hook)
    run_episode = _blocking(RuntimeWorld.run_episode)
    run_rollout = _blocking(RuntimeWorld.run_rollout)
    destroy = _blocking(RuntimeWorld.destroy)
    shutdown = _blocking(RuntimeWorld.shutdown)
