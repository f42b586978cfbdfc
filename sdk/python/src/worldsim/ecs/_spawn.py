"""Many entities of any shapes, in few requests."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from .._transport import to_json
from ._component import Component, check_instances, values_of
from ._core import Core
from ._gate import Call

_BYTES_PER_REQUEST = 24 << 20  # a server takes 32 MiB

Entities = Sequence[Sequence[Component]]


def _by_shape(entities: Entities) -> dict[tuple[type[Component], ...], list[int]]:
    shapes: dict[tuple[type[Component], ...], list[int]] = {}
    for place, entity in enumerate(entities):
        shapes.setdefault(tuple(map(type, entity)), []).append(place)
    return shapes


def _pieces(entities: Entities, first: int) -> Iterator[tuple[int, list[dict[str, Any]]]]:
    """Yield the id after each piece, and its events. Mixed shapes are spawned bare, and then given their components."""
    shapes = _by_shape(entities)
    events: list[dict[str, Any]] = [{"type": "spawn_entities", "id": first, "count": len(entities)}]
    for places in shapes.values():
        values = values_of([entities[place] for place in places])
        if len(shapes) == 1:
            events[0]["components"] = values
        else:
            events.append({"type": "add_components", "ids": [first + place for place in places], "components": values})
    if len(entities) == 1 or len(to_json(events)) <= _BYTES_PER_REQUEST:
        yield first + len(entities), events
        return
    half = len(entities) // 2
    yield from _pieces(entities[:half], first)
    yield from _pieces(entities[half:], first + half)


async def spawn_many(core: Core, call: Call, entities: Entities, tick: int | None) -> list[int]:
    for shape, places in _by_shape(entities).items():
        check_instances(entities[places[0]])
        await core.define(shape)
    if not entities:
        return []
    reserving = call.key_header(" ids")  # no user's key has a space, once it is quoted
    (first,) = await core.apply([{"type": "reserve_entities", "count": len(entities)}], headers=reserving)
    done = first
    try:
        for end, events in _pieces(entities, first):
            await core.apply(events, tick, call.headers() if end == first + len(entities) else None)
            done = end
    except Exception:
        if done > first:  # a batch passes or fails whole
            await core.apply([{"type": "despawn_entities", "ids": list(range(first, done))}], tick)
        raise
    return list(range(first, done))
