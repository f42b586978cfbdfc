"""A handle to a world of entities."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .._arguments import whole
from .._errors import WorldSimError
from . import _episodes, _lifecycle
from ._component import Kind, sorted_kinds
from ._core import Core
from ._errors import UnknownComponentError
from ._frames import Query, as_format, check_format
from ._gate import check_role, read_audit
from ._hooks import HookEvent, HookHandle
from ._models import (
    ActorCtx,
    EpisodeConfig,
    EpisodeResult,
    ProcessorInfo,
    RolloutConfig,
    RolloutResult,
    RunResult,
    WorldInfo,
)
from ._mutations import Mutations
from ._processors import ExpressionProcessor, Processor, law_name
from ._storage import Storage
from ._tick import take_ticks


def _offered(inputs: Mapping[str, Any]) -> dict[str, Any]:
    if taken := [name for name in ("tick", "resources") if name in inputs]:
        raise TypeError(f"{taken[0]} is given to processors by the world; an input needs another name")
    return {"debug": False, **inputs}


def _check_type(name: str, value: Any, wanted: type) -> None:
    if not isinstance(value, wanted):
        raise TypeError(f"the {name} is {value!r:.80}; it must be of the type {wanted.__name__}")


def _ids(entity_ids: Iterable[int] | None) -> list[int] | None:
    return None if entity_ids is None else [whole("an item of entity_ids", each, 0) for each in entity_ids]


class RuntimeWorld(Mutations):
    """Calls on one world run one at a time, whichever handle makes them. `Runtime.world` gives one."""

    def as_actor(self, actor: ActorCtx) -> RuntimeWorld:
        """Return a handle that may do only what the actor's roles and quotas allow."""
        check_role(self._actor, "admin", "as_actor")
        _check_type("actor", actor, ActorCtx)
        return RuntimeWorld(self._core, actor)

    async def info(self) -> WorldInfo:
        async with self._reading("info") as core:
            await core.summary()
            return WorldInfo(world_id=core.id, run_id=core.run_id, name=core.name, tick=core.tick)

    async def step(self, /, **inputs: Any) -> None:
        """Write one tick, or raise TickExecutionError and write nothing. Python processors get the inputs."""
        async with self._changing("step", "operator", {"inputs": list(inputs)}, cost=2) as call:
            await take_ticks(self._core, 1, _offered(inputs), call.headers)

    async def run(self, /, steps: int = 1, **inputs: Any) -> RunResult:
        """Write some ticks. Those before one that fails are kept."""
        core, steps = self._core, whole("steps", steps, 0)
        async with self._changing("run", "operator", {"steps": steps, "inputs": list(inputs)}, cost=1 + steps) as call:
            applied = await take_ticks(core, steps, _offered(inputs), call.headers)
            final = core.tick if steps else (await core.summary())["tick"]
            return RunResult(
                world_id=core.id, run_id=core.run_id, ticks_completed=steps, commands_applied=applied, final_tick=final
            )

    async def query(self, *component_types: Kind, entity_ids: Iterable[int] | None = None, format: str = "daft") -> Any:
        """Return every tick so far of the entities that have all the types.

        A Daft frame is lazy, and a filter on `tick` reads only those ticks. The formats "polars" and "arrow" read all.
        """
        kinds = sorted_kinds(component_types)
        check_format(format)
        async with self._reading("query") as core:
            catalogue, names = await core.catalogue(), {kind.__name__ for kind in kinds}
            core.check(kinds)
            recorded = catalogue["recorded"]
            if recorded and not any(names <= set(each) for each in recorded):
                raise UnknownComponentError(
                    f"no entity in history has all of {sorted(names)}; they have {recorded!s:.400}"
                )
            if (
                not recorded
                and core.tick > 0
                and "entities" not in ((await core.summary())["config"]["history"] or {}).get("tables", ())
            ):
                raise RuntimeError("the world's config keeps no history of entities; latest() gives them as they are")
            rows = sum(each["n"] for each in catalogue["archetypes"] if names <= set(each["components"]))
            last = core.tick - 1 if recorded else -1
            query = Query(
                core.server, core.id, kinds, 0, last, catalogue["lineage"], _ids(entity_ids), rows_per_tick=rows
            )
        return await asyncio.to_thread(query.frame, format)

    async def latest(
        self, *component_types: Kind, entity_ids: Iterable[int] | None = None, format: str = "daft"
    ) -> Any:
        """Like `query`, for the entities as they are now, with the changes since the last step. It needs no history."""
        kinds = sorted_kinds(component_types)
        check_format(format)
        async with self._reading("latest") as core:
            query = Query(core.server, core.id, kinds, 0, 0, ids=[] if await core.verify(kinds) else _ids(entity_ids))
            return as_format(await asyncio.to_thread(query.fetch, "entities"), format)

    async def history(
        self, limit: int = 100, *, actor_id: Any = None, status: str | None = None, idempotency_key: str | None = None
    ) -> Any:
        """Return the newest rows of the audit trail as a Daft frame, oldest first."""
        async with self._reading("history") as core:
            filters = {"actor_id": actor_id, "status": status, "idempotency_key": idempotency_key}
            return as_format(await read_audit(core, limit, filters), "daft")

    async def add_processor(self, processor: Processor) -> None:
        async with self._changing("add_processor", "operator", {"processor": type(processor).__name__}):
            await _lifecycle.add_processor(self._core, processor)

    async def remove_processor(self, which: type | str | Processor) -> None:
        """Remove all the instances of a type, those of a name, or one instance."""
        async with self._changing("remove_processor", "operator", {"processor": getattr(which, "__name__", which)}):
            await _lifecycle.remove_processors(self._core, which)

    async def set_params(self, processor: ExpressionProcessor | str, /, **params: Any) -> None:
        """Change some parameters of an expression processor, in this world alone."""
        name = processor if isinstance(processor, str) else law_name(processor)
        async with self._changing("set_params", "operator", {"processor": name, "params": params}) as call:
            await self._core.apply(
                [{"type": "set_law", "target": {"name": name}, "params": params}], None, call.headers()
            )

    async def list_processors(self) -> list[ProcessorInfo]:
        """Return them in the order that they run."""
        async with self._reading("list_processors") as core:
            return await _lifecycle.list_processors(core)

    async def list_resources(self) -> list[str]:
        async with self._reading("list_resources") as core:
            return core.resources._names()

    async def add_hook(
        self, event_type: type[HookEvent], fn: Callable[[Any], Any], mode: str = "blocking"
    ) -> HookHandle:
        """Call fn with each event of a type, and wait for it unless the mode is "spawn". Its exceptions are logged."""
        hook = HookHandle(event_type, fn, mode)
        if self._core.world_id is None:
            raise RuntimeError("the world has not been created yet; give its first hooks to Runtime.world(hooks=…)")
        async with self._changing("add_hook", "operator", {"event": event_type.__name__, "mode": mode}):
            self._core.hooks.append(hook)
        return hook

    async def remove_hook(self, handle: HookHandle) -> None:
        _check_type("handle", handle, HookHandle)
        async with self._changing("remove_hook", "operator", {"event": handle.event_type.__name__}):
            self._core.hooks = [hook for hook in self._core.hooks if hook is not handle]

    async def fork(self, name: str | None = None, storage: Storage | None = None) -> RuntimeWorld:
        """Return a copy that has this world's history and hooks, and shares its Python processors and resources."""
        core = self._core
        async with self._changing("fork", "operator", {"name": name}) as call:
            child = await _lifecycle.fork(core, name, core.server if storage is None else core.runtime._server(storage))
            call.payload["world_id"], call.is_noted = child.id, bool((await core.summary()).get("archived"))
            return RuntimeWorld(child, self._actor)

    def _handle_of(self, core: Core) -> Any:
        return core.runtime._as_seen(RuntimeWorld(core, self._actor))

    async def run_episode(self, /, config: EpisodeConfig, **inputs: Any) -> EpisodeResult:
        """Step this world until the episode ends."""
        _check_type("config", config, EpisodeConfig)
        async with self._changing(
            "run_episode", "operator", {"max_steps": config.max_steps}, cost=1 + config.max_steps
        ):
            return await _episodes.run_episode(self._core, config, _offered(inputs), self._handle_of)

    async def run_rollout(self, /, config: RolloutConfig, **inputs: Any) -> RolloutResult:
        """Run each episode on a new fork, and leave this world as it is."""
        _check_type("config", config, RolloutConfig)
        cost = 1 + config.num_episodes * (1 + config.episode_config.max_steps)
        async with self._changing("run_rollout", "operator", {"num_episodes": config.num_episodes}, cost=cost):
            return await _episodes.run_rollout(self._core, config, _offered(inputs), self._handle_of)

    async def destroy(self) -> None:
        """Archive the world, and close the handle. `Runtime.attach` can still read its history and its audit trail."""
        if self._core.world_id is None or self._is_closed:
            check_role(self._actor, "operator", "destroy")
        else:
            try:
                async with self._changing("destroy", "operator", {}) as call:
                    await _lifecycle.destroy(self._core, call.headers())
            except WorldSimError as failure:
                if failure.code != "world_not_found":
                    raise
        self._is_closed = True

    async def shutdown(self) -> None:
        """Close this handle, and leave the world as it is."""
        self._is_closed = True
