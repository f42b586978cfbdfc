"""Creating, forking and destroying worlds, and giving them processors."""

from __future__ import annotations

import asyncio
import contextlib
import tempfile
from collections.abc import Mapping
from typing import Any

from .._errors import WorldSimError
from .._transport import to_json, with_query
from ._component import sorted_kinds
from ._core import Core
from ._hooks import OnDestroy
from ._models import ProcessorInfo, new_id
from ._processors import ExpressionProcessor, Placed, Processor, law_name, law_of
from ._storage import Server


async def create(core: Core) -> None:
    """Create a world with its processors, or leave none."""
    config = {"history": {"tables": ["entities", "bodies"]}, **core.config}
    core.world_id = new_id()
    try:
        request = {"id": core.id, "name": core.name, "auto_start": False, "config": config}
        await core.send("POST", "/v1/worlds?strict=true", to_json(request).encode())
        for processor in core.to_install:
            await add_processor(core, processor)
    except BaseException:  # a cancellation too
        path = core.path()
        core.forget()
        with contextlib.suppress(WorldSimError, PermissionError):  # it may never have been made
            await core.send("DELETE", path)
        raise
    core.runtime._cores[core.id] = core


async def _laws(core: Core) -> list[dict[str, Any]]:
    return list((await core.get("laws"))["laws"])


async def add_processor(core: Core, processor: Processor) -> None:
    laws = await _laws(core)
    if not isinstance(processor, ExpressionProcessor):
        newest = [law["id"] for law in laws] + [placed.rank[1] for placed in core.processors]
        core.processors.append(Placed.of(processor, max(newest, default=0)))
        return
    await core.define(sorted_kinds([*processor.components, *processor.reads]))
    replaced = [
        {"type": "remove", "target": {"id": law["id"]}} for law in laws if law.get("name") == law_name(processor)
    ]
    await core.apply([*replaced, law_of(processor)])
    core.law_owners[law_name(processor)] = processor


async def remove_processors(core: Core, which: type | str | Processor) -> None:
    def matches(processor: Processor | None, name: str) -> bool:
        if isinstance(which, type):
            return isinstance(processor, which) or (
                issubclass(which, ExpressionProcessor) and name == (which.name or which.__name__)
            )
        return name == which or processor is which

    laws = [law for law in await _laws(core) if matches(core.law_owners.get(law.get("name", "")), law.get("name", ""))]
    kept = [placed for placed in core.processors if not matches(placed.processor, type(placed.processor).__name__)]
    if isinstance(which, str) and not laws and len(kept) == len(core.processors):
        raise KeyError(
            f"no processor is named {which!r}; the names are {[each.name for each in await list_processors(core)]}"
        )
    await core.apply([{"type": "remove", "target": {"id": law["id"]}} for law in laws])
    core.processors = kept


async def list_processors(core: Core) -> list[ProcessorInfo]:
    laws = [law for law in await _laws(core) if law["kind"] == "update" and isinstance(law["on"], list)]
    ranked = [((law["priority"], law["id"]), law.get("name", ""), law["on"]) for law in laws]
    ranked += [(placed.rank, type(placed.processor).__name__, placed.names) for placed in core.processors]
    ranked.sort(key=lambda each: each[0])
    return [ProcessorInfo(name=name, priority=rank[0], components=tuple(names)) for rank, name, names in ranked]


async def reseed(core: Core, seed: int) -> None:
    seeds = 1 << 52  # a seed must be whole in JSON
    laws = await _laws(core)
    await core.apply(
        [{"type": "set_law", "target": {"id": law["id"]}, "seed": (law["seed"] + seed + 1) % seeds} for law in laws]
    )


def _copy_across(core: Core, to: Server, world_id: str, name: str | None) -> None:
    with tempfile.TemporaryFile() as file:
        core.server.client()._http.raw("GET", core.path("export"), into=file)
        file.seek(0)
        to.request("POST", with_query("/v1/worlds/import", {"id": world_id, "name": name}), file)


async def fork(core: Core, name: str | None, server: Server) -> Core:
    child = Core(core.runtime, server, name or core.name, new_id(), resources=core.resources, tick=core.tick)
    child.processors, child.hooks = list(core.processors), list(core.hooks)
    child.law_owners, child.kinds = dict(core.law_owners), dict(core.kinds)
    if server is core.server:
        await core.post("fork", {"id": child.id, "name": name})
    else:
        await asyncio.to_thread(_copy_across, core, server, child.id, name)
    core.runtime._cores[child.id] = child
    return child


async def destroy(core: Core, headers: Mapping[str, str] | None = None) -> None:
    if not (await core.summary()).get("archived"):
        await core.fire(OnDestroy(core.id))
        await core.post("control", {"action": "archive"}, headers)
