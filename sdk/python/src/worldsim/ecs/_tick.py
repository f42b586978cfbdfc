"""Ticks, with the Python processors run between the server's stages."""

from __future__ import annotations

import asyncio
import functools
import importlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import daft
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from .._transport import to_json
from ._component import as_json
from ._core import Core
from ._errors import TickExecutionError, TickFailure
from ._frames import BASE_COLUMNS, Query, as_format
from ._hooks import PostTick, PreTick, logger
from ._processors import Placed, PolarsProcessor

_TICKS_PER_REQUEST = 256
_BASE_NAMES = [column.name for column in BASE_COLUMNS]

Headers = Callable[[], Mapping[str, str]]


@dataclass
class _Outputs:
    listed: list[dict[str, Any]] = field(default_factory=list)
    attached: list[Any] = field(default_factory=list)

    def body(self, **fields: Any) -> bytes:
        return b"".join([to_json({**fields, "outputs": self.listed}).encode(), b"\n", *self.attached])


def _is_polars(frame: Any) -> bool:
    return type(frame).__module__.startswith("polars.")


def _to_arrow(frame: Any, wanted: Sequence[str] | None = None) -> pa.Table:
    names = _names_of(frame)
    kept = [name for name in names if wanted is None or name in wanted]
    if isinstance(frame, daft.DataFrame):
        return frame.select(*kept).to_arrow()
    return frame.lazy().select(kept).collect().to_arrow() if _is_polars(frame) else frame.select(kept)


def _names_of(frame: Any) -> list[str]:
    return list(frame.collect_schema().names() if _is_polars(frame) else frame.column_names)


def _as_taken_by(placed: Placed, frame: Any) -> Any:
    if not isinstance(placed.processor, PolarsProcessor):
        return frame if isinstance(frame, daft.DataFrame) else daft.from_arrow(_to_arrow(frame))
    return (
        frame.lazy().collect() if _is_polars(frame) else importlib.import_module("polars").from_arrow(_to_arrow(frame))
    )


def _first_frame(placed: Placed, core: Core, table: pa.Table) -> Any:
    """Add the base columns as constants, which cost nothing unless they are used. The rows are the last tick's."""
    frame = _as_taken_by(placed, table.set_column(0, "entity_id", table["entity_id"].cast(pa.int32())))
    library: Any = importlib.import_module("polars") if _is_polars(frame) else daft
    tick = library.lit(core.tick - 1).cast(library.Int32 if _is_polars(frame) else daft.DataType.int32())
    constants = {"world_id": library.lit(core.id), "run_id": library.lit(core.run_id), "is_active": library.lit(True)}
    base = [{**constants, "tick": tick}[name].alias(name) if name != "entity_id" else name for name in _BASE_NAMES]
    return frame.select(*base, *table.column_names[1:])


@functools.cache
def _log_once(text: str) -> None:
    logger.warning("%s", text)


def _aligned(before: pa.Table, frame: Any) -> pa.Table:
    """Return what the processors made, with the rows in the order that they came."""
    names = _names_of(frame)
    if missing := [name for name in before.column_names if name not in names]:
        raise ValueError(f"the frame lacks {missing}; a processor must return entity_id and every field")
    if extra := [name for name in names if name not in before.column_names and name not in _BASE_NAMES]:
        _log_once(f"the columns {extra} are not stored, as they are not among the fields {before.column_names[1:]}")
    after = _to_arrow(frame, [*before.column_names, "is_active"])
    if not after["entity_id"].cast(pa.int64()).equals(before["entity_id"]):
        after = after.take(pc.sort_indices(after["entity_id"]))
    if not after["entity_id"].cast(pa.int64()).equals(before["entity_id"]):
        raise ValueError(
            f"the frame has {len(after)} rows for {len(before)} entities, or other ids; a processor must return one "
            "row for each. To despawn some, set is_active to false"
        )
    return after


def _checked(after: pa.Table, column: pa.Field) -> pa.ChunkedArray:
    try:
        values = after[column.name].cast(column.type)
    except pa.ArrowException as cause:
        raise TypeError(f"{column.name} must be {column.type}, and is {after[column.name].type}: {cause}") from None
    if values.null_count or (pa.types.is_list(column.type) and pc.list_flatten(values).null_count):
        raise ValueError(f"{column.name} has nulls; every entity must have a value")
    return values


def _changes(before: pa.Table, frame: Any) -> tuple[dict[str, Any], list[Any]]:
    after, attached = _aligned(before, frame), []
    columns: dict[str, Any] = {}
    output: dict[str, Any] = {"rows": len(before), "columns": columns}
    for column in list(before.schema)[1:]:
        values = _checked(after, column)
        if values.equals(before[column.name]):
            continue
        if column.type not in (pa.float64(), pa.int64(), pa.bool_()):
            columns[column.name] = {"each": as_json(values.to_pylist())}
            continue
        columns[column.name] = {"attached": 8 * len(values)}
        numbers = values.cast(pa.int64()) if column.type == pa.bool_() else values
        attached += [
            chunk.buffers()[1].slice(8 * chunk.offset, 8 * len(chunk)) for chunk in numbers.chunks if len(chunk)
        ]
    if "is_active" in after.column_names:
        gone = before["entity_id"].filter(pc.invert(_checked(after, BASE_COLUMNS[-1]))).to_pylist()
        output["despawn"] = gone or None
    return output, attached


async def _process(core: Core, group: Sequence[Placed], table: pa.Table, inputs: Mapping[str, Any]) -> Any:
    frame = _first_frame(group[0], core, table)
    for placed in group:
        frame = await placed.run(
            _as_taken_by(placed, frame), {**inputs, "tick": core.tick, "resources": core.resources}
        )
        if not isinstance(frame, (daft.DataFrame, pa.Table)) and not (_is_polars(frame) and hasattr(frame, "lazy")):
            raise TypeError(f"{type(placed.processor).__name__} returned {frame!r:.80}; it must return the frame")
    return await asyncio.to_thread(_changes, table, frame)


async def _stage(core: Core, pending: Sequence[Placed], outputs: _Outputs) -> tuple[Any, dict[str, pa.Table]]:
    (priority, after), wanted = pending[0].rank, [placed.names for placed in pending]
    body = outputs.body(priority=priority, after=after, **{"for": wanted})
    content = await core.send("POST", core.path("entities/stage"), body)
    start, tables = content.index(b"\n") + 1, {}
    source = pa.BufferReader(pa.py_buffer(content).slice(start))
    while source.tell() < source.size():
        table = pa.ipc.open_stream(source).read_all()
        tables[table.schema.metadata[b"components"].decode()] = table
    return json.loads(content[:start]), tables


async def _run_group(
    core: Core, group: Sequence[Placed], tables: Mapping[str, pa.Table], inputs: Mapping[str, Any], outputs: _Outputs
) -> None:
    matching = {key: [each for each in group if set(each.names) <= set(key.split(","))] for key in tables}
    keys = [key for key in tables if matching[key]]
    results = await asyncio.gather(
        *(_process(core, matching[key], tables[key], inputs) for key in keys), return_exceptions=True
    )
    if failures := [TickFailure(key, result) for key, result in zip(keys, results) if isinstance(result, Exception)]:
        raise TickExecutionError("compute", failures) from failures[0].error
    for key, result in zip(keys, results):
        if isinstance(result, BaseException):
            raise result
        (output, attached), (priority, after) = result, group[0].rank
        if output["columns"] or output.get("despawn"):
            outputs.listed.append(
                {**output, "archetype": key.split(",") if key else [], "priority": priority, "after": after}
            )
            outputs.attached += attached


async def _staged_tick(core: Core, inputs: Mapping[str, Any], headers: Headers) -> Any:
    pending, outputs, first_hash = sorted(core.processors, key=lambda placed: placed.rank), _Outputs(), None
    await core.verify([kind for placed in pending for kind in placed.kinds])
    while pending:
        staged, tables = await _stage(core, pending, outputs)
        core.tick, first_hash, law = staged["tick"], first_hash or staged["hash"], staged["next"]
        group = [placed for placed in pending if law is None or placed.rank < (law["priority"], law["after"])]
        pending, core.is_processing = pending[len(group) :], True
        try:
            await _run_group(core, group, tables, inputs, outputs)
        finally:
            core.is_processing = False
    return await core.post("entities/commit", outputs.body(hash=first_hash), headers())


async def _results(core: Core) -> dict[Any, daft.DataFrame]:
    shapes = [tuple(map(core.kind_named, each["components"])) for each in (await core.catalogue())["archetypes"]]
    queries = {
        kinds: Query(core.server, core.id, kinds, core.tick - 1, core.tick - 1, is_exact=True) for kinds in shapes
    }
    history = (await core.summary())["config"]["history"] or {}
    if "entities" in history.get("tables", ()) and history.get("every", 1) == 1:
        return {kinds: query.frame("daft") for kinds, query in queries.items()}
    return {
        kinds: as_format(await asyncio.to_thread(query.fetch, "entities"), "daft") for kinds, query in queries.items()
    }


async def take_ticks(core: Core, ticks: int, inputs: Mapping[str, Any], last_headers: Headers = dict) -> int:
    """Return how many deferred commands were applied. The ticks before one that fails are kept."""
    applied, at_once = 0, _TICKS_PER_REQUEST
    if core.listens(PreTick):
        await core.summary()
    while ticks > 0:
        count = 1 if core.processors or core.listens(PreTick, PostTick) else min(ticks, at_once)
        headers = last_headers if count == ticks else dict
        await core.fire(PreTick(core.id, core.tick))
        try:
            if core.processors:
                reply = await _staged_tick(core, inputs, headers)
            else:
                reply = await core.post("step", {"ticks": count, "atomic": True}, headers())
        except TickExecutionError:
            if count == 1:
                raise
            at_once = count // 2  # the whole request was undone, so close in on the tick that fails
            continue
        core.tick, applied, ticks = reply["state"]["tick"], applied + reply["applied"], ticks - count
        if core.listens(PostTick):
            await core.fire(PostTick(core.id, core.tick, await _results(core)))
    return applied
