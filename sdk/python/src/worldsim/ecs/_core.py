"""What all the handles of one world share."""

from __future__ import annotations

import asyncio
import contextlib
import json
import time
from collections.abc import AsyncIterator, Awaitable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any

from .._errors import WorldSimError, warn_of
from .._transport import path_of, to_json, with_query
from ._component import Fields, Kind, check_same, definition_of, kind_for, stored_fields
from ._errors import translated
from ._hooks import HookEvent, HookHandle, run_hook
from ._models import derived_id, new_id
from ._processors import Placed, Processor, Resources
from ._storage import Server

if TYPE_CHECKING:
    from ._runtime import Runtime

_QUICK_SECONDS = 0.003

turns: ContextVar[tuple[object, ...]] = ContextVar("turns", default=())
"""Those that the running task holds, so that a hook may call its own world."""


async def _seen_through(request: Awaitable[bytes]) -> bytes:
    """A thread cannot be stopped, so a call that is cancelled keeps its turn until the server has answered."""
    running = asyncio.ensure_future(request)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        await asyncio.gather(asyncio.shield(running), return_exceptions=True)
        raise


@dataclass(eq=False)
class Core:
    runtime: Runtime
    server: Server
    name: str | None
    world_id: str | None = None
    config: Mapping[str, Any] = field(default_factory=dict)
    to_install: list[Processor] = field(default_factory=list)
    processors: list[Placed] = field(default_factory=list)
    law_owners: dict[str, Processor] = field(default_factory=dict)
    resources: Resources = field(default_factory=Resources)
    hooks: list[HookHandle] = field(default_factory=list)
    writer: str = field(default_factory=new_id)
    is_cold: bool = False
    """It was attached from storage, and is only for reading."""
    is_processing: bool = False
    tick: int = 0
    """As the server last gave it."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    announced_keys: set[str] = field(default_factory=set)
    """The idempotency keys whose hooks have fired."""
    _stored: dict[str, Fields] = field(default_factory=dict)
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    _turn: object = None
    _quick_request: object = None

    @property
    def id(self) -> str:
        if self.world_id is None:
            raise RuntimeError(f"the world {self.name!r} has not been created yet; its first call does that")
        return self.world_id

    @property
    def run_id(self) -> str:
        return derived_id(self.id, "run")

    @property
    def is_inside_call(self) -> bool:
        return self._turn is not None and self._turn in turns.get()

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if self.is_inside_call:
            yield
            return
        async with self._lock:
            self._turn = object()
            before = turns.set((*turns.get(), self._turn))
            try:
                yield
            finally:
                self._turn = None
                turns.reset(before)

    async def send(
        self, method: str, path: str, body: bytes | IO[bytes] | None = None, headers: Mapping[str, str] | None = None
    ) -> bytes:
        headers = {"Worldsim-Writer": self.writer, **(headers or {})} if self.writer else headers
        try:
            return await self._request(method, path, body, headers)
        except WorldSimError as failure:
            if failure.code == "unknown_component":
                self.doubt_components()
            if (clearer := translated(failure)) is failure:
                raise
            raise clearer from None

    async def _request(
        self, method: str, path: str, body: bytes | IO[bytes] | None, headers: Mapping[str, str] | None
    ) -> bytes:
        """A blocking handle's lone call repeats a quick request in place: a thread would add a tenth to a step."""
        request, start = (method, path, body), time.perf_counter()
        if request == self._quick_request and self.runtime._is_alone():
            await asyncio.sleep(0)
            content = self.server.request(method, path, body, headers)
        else:
            content = await _seen_through(asyncio.to_thread(self.server.request, method, path, body, headers))
        self._quick_request = request if time.perf_counter() - start < _QUICK_SECONDS else None
        return content

    def path(self, route: str = "", **query: Any) -> str:
        return with_query(path_of("worlds", self.id, *filter(None, route.split("/"))), query)

    async def get(self, route: str = "", **query: Any) -> Any:
        return json.loads(await self.send("GET", self.path(route, **query)))

    async def post(self, route: str, body: Mapping[str, Any] | bytes, headers: Mapping[str, str] | None = None) -> Any:
        content = body if isinstance(body, bytes) else to_json(body).encode()
        reply = json.loads(await self.send("POST", self.path(route, strict=True), content, headers))
        warn_of(reply.get("warnings", ()))
        return reply

    async def apply(
        self, events: Sequence[Mapping[str, Any]], tick: int | None = None, headers: Mapping[str, str] | None = None
    ) -> list[Any]:
        """Apply all of some events or none, or queue them for a tick. Return what each creates."""
        timed = events if tick is None else [{**event, "tick": tick} for event in events]
        return list((await self.post("events", {"events": timed, "now": tick is None}, headers))["created"])

    def forget(self) -> None:
        """Go back to before the world was created."""
        self.world_id, self.processors, self.law_owners, self._stored = None, [], {}, {}

    async def summary(self) -> Any:
        summary = await self.get()
        self.tick, self.name = summary["tick"], summary["name"]
        return summary

    async def catalogue(self) -> Any:
        """Return the components, the archetypes and the lineage."""
        catalogue = await self.get("components")
        self.tick = catalogue["tick"]
        self._stored = {each["name"]: stored_fields(each) for each in catalogue["components"]}
        return catalogue

    def kind_named(self, name: str) -> Kind:
        if name not in self.kinds:
            self.kinds[name] = kind_for(name, self._stored[name])
        return self.kinds[name]

    def check(self, kinds: Iterable[Kind]) -> list[Kind]:
        """Refuse a type whose fields are not the stored ones, and return those that are not known to be stored."""
        unknown = []
        for kind in kinds:
            if kind.__name__ in self._stored:
                check_same(kind, self._stored[kind.__name__])
                self.kinds[kind.__name__] = kind
            else:
                unknown.append(kind)
        return unknown

    async def verify(self, kinds: Sequence[Kind]) -> list[Kind]:
        """Like check, but ask the server about those that are not known."""
        if self.check(kinds):
            await self.catalogue()
        return self.check(kinds)

    async def define(self, kinds: Sequence[Kind]) -> None:
        if unknown := await self.verify(kinds):
            await self.apply([definition_of(kind) for kind in unknown])
            await self.verify(unknown)

    def doubt_components(self) -> None:
        """Ask the server again, since a restore may have gone back to before some were defined."""
        self._stored.clear()

    def listens(self, *event_types: type[HookEvent]) -> bool:
        return any(hook.event_type in event_types for hook in self.hooks)

    async def fire(self, event: HookEvent) -> None:
        for hook in [hook for hook in self.hooks if hook.event_type is type(event)]:
            running = run_hook(hook, event, self.runtime._call_back)
            if hook.mode == "spawn":
                self.runtime._detach(running)
            else:
                await running
