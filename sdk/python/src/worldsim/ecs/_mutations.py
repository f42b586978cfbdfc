"""The calls that change entities."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Iterable, Sequence
from typing import Any

from .._arguments import whole
from ._component import Component, Kind, check_instances, sorted_kinds, values_of
from ._errors import UnknownEntityError
from ._gate import Call
from ._handle import Handle
from ._hooks import HookEvent, OnComponentAdded, OnComponentRemoved, OnDespawn, OnSpawn
from ._spawn import spawn_many


def _id(value: Any) -> int:
    if isinstance(value, int) and value < 1:
        raise UnknownEntityError(f"no entity has the id {value}; ids count up from 1")
    return whole("entity_id", value, 1)


def _names(components: Iterable[Any]) -> list[str]:
    return [getattr(each, "__name__", type(each).__name__) for each in components]


class Mutations(Handle):
    """A change is checked and made at once, and history shows it from the next step.

    With `tick`, it waits for the step that writes that tick. With `idempotency_key`, a repeat is not applied again.
    """

    @contextlib.asynccontextmanager
    async def _mutating(
        self, deed: str, tick: int | None, key: str | None, role: str = "player", **payload: Any
    ) -> AsyncIterator[Call]:
        async with self._changing(deed, role, payload, key=key) as call:
            if tick is not None:
                call.status, call.payload["tick"] = "queued", whole("tick", tick, 0)
            yield call

    def _is_news(self, call: Call, event_type: type[HookEvent]) -> bool:
        """Whether a hook is to hear of a change. It does not of a repeat."""
        if not self._core.listens(event_type) or call.key in self._core.announced_keys:
            return False
        if call.key is not None:
            self._core.announced_keys.add(call.key)
        return True

    async def _announce(self, call: Call, ids: Iterable[int], entities: Iterable[Sequence[Component]]) -> None:
        if self._is_news(call, OnSpawn):
            for entity_id, components in zip(ids, entities):
                await self._core.fire(OnSpawn(self.world_id, entity_id, list(components)))

    async def _spawn(self, call: Call, components: Sequence[Component], tick: int | None, **fields: Any) -> Any:
        check_instances(components)
        await self._core.define([type(each) for each in components])
        event = {"type": "spawn_entities", "components": values_of([components]), **fields}
        return (await self._core.apply([event], tick, call.headers()))[0]

    async def spawn(self, *components: Component, tick: int | None = None, idempotency_key: str | None = None) -> int:
        """Return the new entity's id. Its first tick is written as it is given, unprocessed."""
        async with self._mutating("spawn", tick, idempotency_key, components=_names(components)) as call:
            entity_id = int(await self._spawn(call, components, tick))
            await self._announce(call, [entity_id], [components])
            return entity_id

    async def spawn_batch(
        self,
        *templates: Component | int,
        count: int | None = None,
        tick: int | None = None,
        idempotency_key: str | None = None,
    ) -> list[int]:
        """Spawn copies of some components. The count is the last argument, or `count`."""
        given: Sequence[Any] = templates
        if count is None and given and not isinstance(given[-1], Component):
            *given, count = given
        async with self._mutating("spawn_batch", tick, idempotency_key, components=_names(given), count=count) as call:
            n = whole("count", count, 1)
            first = await self._spawn(call, given, tick, count=n)
            await self._announce(
                call, range(first, first + n), ([each.model_copy(deep=True) for each in given] for _ in range(n))
            )
            return list(range(first, first + n))

    async def spawn_many(
        self, entities: Iterable[Sequence[Component]], *, tick: int | None = None, idempotency_key: str | None = None
    ) -> list[int]:
        """Spawn entities of any shapes, all or none, and return their ids in order."""
        listed = list(entities)
        async with self._mutating("spawn_many", tick, idempotency_key, count=len(listed)) as call:
            ids = await spawn_many(self._core, call, listed, tick)
            await self._announce(call, ids, listed)
            return ids

    async def reserve_ids(self, n: int) -> list[int]:
        """Set ids aside for `spawn_reserved`, so that entities can refer to each other."""
        async with self._mutating("reserve_ids", None, None, count=n) as call:
            (first,) = await self._core.apply(
                [{"type": "reserve_entities", "count": whole("n", n, 1)}], None, call.headers()
            )
            return list(range(first, first + n))

    async def spawn_reserved(
        self, entity_id: int, *components: Component, tick: int | None = None, idempotency_key: str | None = None
    ) -> None:
        async with self._mutating("spawn_reserved", tick, idempotency_key, entity_id=entity_id) as call:
            await self._spawn(call, components, tick, id=_id(entity_id))
            await self._announce(call, [entity_id], [components])

    async def update(
        self, entity_id: int, *components: Component, tick: int | None = None, idempotency_key: str | None = None
    ) -> None:
        """Replace whole components that the entity has. The next step still processes it."""
        payload = {"entity_id": entity_id, "components": _names(components)}
        async with self._mutating("update", tick, idempotency_key, "player", **payload) as call:
            check_instances(components)
            await self._core.verify([type(each) for each in components])
            event = {"type": "update_entities", "ids": _id(entity_id), "components": values_of([components])}
            await self._core.apply([event], tick, call.headers())

    async def _held(self, entity_id: int, event_type: type[HookEvent]) -> list[str]:
        """Return an entity's components, if a hook will want to know what changed."""
        tables = (
            (await self._core.get("entities", ids=_id(entity_id)))["tables"] if self._core.listens(event_type) else []
        )
        return [name for table in tables for name in table["components"]]

    async def add_components(
        self, entity_id: int, *components: Component, tick: int | None = None, idempotency_key: str | None = None
    ) -> None:
        """Do nothing if it has them all. Otherwise its next tick is written unprocessed."""
        payload = {"entity_id": entity_id, "components": _names(components)}
        async with self._mutating("add_components", tick, idempotency_key, "operator", **payload) as call:
            check_instances(components)
            await self._core.define([type(each) for each in components])
            held = await self._held(entity_id, OnComponentAdded)
            event = {"type": "add_components", "ids": _id(entity_id), "components": values_of([components])}
            await self._core.apply([event], tick, call.headers())
            if any(name not in held for name in _names(components)) and self._is_news(call, OnComponentAdded):
                await self._core.fire(OnComponentAdded(self.world_id, entity_id, list(components)))

    async def remove_components(
        self, entity_id: int, *component_types: Kind, tick: int | None = None, idempotency_key: str | None = None
    ) -> None:
        """Pass over a type that the entity does not have, unless the world has never had it."""
        payload = {"entity_id": entity_id, "components": _names(component_types)}
        async with self._mutating("remove_components", tick, idempotency_key, "operator", **payload) as call:
            await self._core.verify(sorted_kinds(component_types))
            held = await self._held(entity_id, OnComponentRemoved)
            event = {"type": "remove_components", "ids": _id(entity_id), "components": _names(component_types)}
            await self._core.apply([event], tick, call.headers())
            removed = [kind for kind in component_types if kind.__name__ in held]
            if removed and self._is_news(call, OnComponentRemoved):
                await self._core.fire(OnComponentRemoved(self.world_id, entity_id, removed))

    async def despawn(self, entity_id: int, *, tick: int | None = None, idempotency_key: str | None = None) -> None:
        async with self._mutating("despawn", tick, idempotency_key, entity_id=entity_id) as call:
            await self._core.apply([{"type": "despawn_entities", "ids": _id(entity_id)}], tick, call.headers())
            if self._is_news(call, OnDespawn):
                await self._core.fire(OnDespawn(self.world_id, entity_id))
