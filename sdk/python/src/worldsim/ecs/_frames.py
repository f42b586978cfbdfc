"""History as lazy frames."""

from __future__ import annotations

import asyncio
import importlib
import math
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import daft
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]
from daft.expressions import Expression, ExpressionVisitor
from daft.io.pushdowns import Pushdowns
from daft.io.source import DataSource, DataSourceTask
from daft.recordbatch import RecordBatch

from .._transport import path_of, with_query
from ._component import Kind, columns_of
from ._models import derived_id
from ._storage import Server

BASE_COLUMNS = [
    pa.field("world_id", pa.string()),
    pa.field("run_id", pa.string()),
    pa.field("entity_id", pa.int32()),
    pa.field("tick", pa.int32()),
    pa.field("is_active", pa.bool_()),
]
_ROWS_PER_TASK, _IDS_PER_URL = 1 << 20, 2000


def check_format(format: str) -> None:
    if format not in ("daft", "polars", "arrow"):
        raise ValueError(f"format is {format!r}; it must be 'daft', 'polars' or 'arrow'")


def as_format(table: pa.Table, format: str) -> Any:
    if format == "arrow":
        return table
    return daft.from_arrow(table) if format == "daft" else importlib.import_module("polars").from_arrow(table)


@dataclass(frozen=True)
class Query:
    """Some entities from one tick to another, both included. The server's ticks are one higher."""

    server: Server
    world_id: str
    kinds: tuple[Kind, ...]
    first: int
    last: int
    lineage: Sequence[Mapping[str, Any]] = ()
    ids: Sequence[int] | None = None
    is_exact: bool = False
    rows_per_tick: int = 1

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(BASE_COLUMNS + columns_of(self.kinds))

    def fetch(self, *route: str) -> pa.Table:
        """Read history, or another route that takes the same query."""
        if (self.ids is not None and not self.ids) or (self.first > self.last and not route):
            return self.schema.empty_table()
        query: dict[str, Any] = {"format": "arrow", "components": ",".join(kind.__name__ for kind in self.kinds)}
        if self.ids is not None and len(self.ids) <= _IDS_PER_URL:
            query["ids"] = ",".join(map(str, self.ids))
        if not route:
            query.update({"from": self.first + 1, "to": self.last + 1})
        if self.is_exact:
            query["exact"] = True
        path = with_query(path_of("worlds", self.world_id, *(route or ("history", "entities"))), query)
        with self.server.claimed():  # the frame may outlive its runtime
            table = pa.ipc.open_stream(self.server.request("GET", path)).read_all()
        if self.ids is not None and "ids" not in query:
            table = table.filter(pc.is_in(table["entity_id"], pa.array(self.ids, pa.int64())))
        return self._labelled(table)

    def _labelled(self, table: pa.Table) -> pa.Table:
        """Rows from before a fork have the ids of the world that wrote them."""
        writers = [ancestor["id"] for ancestor in self.lineage] + [self.world_id]
        writer = pa.repeat(pa.scalar(0), len(table))
        for ancestor in self.lineage:
            writer = pc.add(writer, pc.greater(table["tick"], ancestor["up_to_tick"]).cast(pa.int64()))
        base = [
            pa.array(writers).take(writer),
            pa.array([derived_id(each, "run") for each in writers]).take(writer),
            table["entity_id"],
            pc.subtract(table["tick"], 1),
            pa.repeat(pa.scalar(True), len(table)),
        ]
        return pa.Table.from_arrays(base + [table[field.name] for field in columns_of(self.kinds)], schema=self.schema)

    def frame(self, format: str) -> Any:
        return _History(self).read() if format == "daft" else as_format(self.fetch(), format)


_Span = tuple[float, float]
_ANY: _Span = (-math.inf, math.inf)


class _TickSpan(ExpressionVisitor[Any]):
    """Finds ticks outside which a filter is false. Daft still applies the filter, so the span may be too wide."""

    def visit_col(self, name: str) -> Any:
        return name if name == "tick" else None

    def visit_lit(self, value: Any) -> Any:
        return value if isinstance(value, (int, float)) and math.isfinite(value) else None

    def visit_alias(self, expr: Expression, alias: str) -> Any:
        return self.visit(expr)

    def visit_cast(self, expr: Expression, dtype: daft.DataType) -> Any:
        return (
            self.visit(expr)
            if dtype in (daft.DataType.int64(), daft.DataType.float64()) and str(expr) == "col(tick)"
            else None
        )

    visit_try_cast = visit_cast

    def visit_coalesce(self, args: list[Expression]) -> Any:
        return None

    def visit_function(self, name: str, args: list[Expression]) -> Any:
        if name in ("and", "or"):
            lows, highs = zip(*(self.span(arg) for arg in args))
            return (max(lows), min(highs)) if name == "and" else (min(lows), max(highs))
        if name not in ("equal", "between") and not name.startswith(("less_than", "greater_than")):
            return None
        subject, *bounds = (self.visit(arg) for arg in args)
        if subject != "tick" or not all(isinstance(bound, (int, float)) for bound in bounds):
            return None
        return (
            -math.inf if name.startswith("less") else bounds[0],
            math.inf if name.startswith("greater") else bounds[-1],
        )

    def span(self, predicate: Expression | None) -> _Span:
        try:
            found = None if predicate is None else self.visit(predicate)
        except ValueError:  # Daft cannot visit every kind of expression
            return _ANY
        return found if isinstance(found, tuple) else _ANY


class _History(DataSource):
    def __init__(self, query: Query) -> None:
        self._query = query

    @property
    def name(self) -> str:
        return f"history of {self._query.world_id}"

    @property
    def schema(self) -> daft.Schema:
        return daft.Schema.from_pyarrow_schema(self._query.schema)

    async def get_tasks(self, pushdowns: Pushdowns) -> AsyncIterator[DataSourceTask]:
        query, (low, high) = self._query, _TickSpan().span(pushdowns.filters)
        first, last = math.ceil(max(query.first, low)), math.floor(min(query.last, high))
        ticks = max(_ROWS_PER_TASK // max(query.rows_per_tick, 1), 1)
        for start in range(first, last + 1, ticks):
            yield _Ticks(replace(query, first=start, last=min(start + ticks - 1, last)))


class _Ticks(DataSourceTask):
    def __init__(self, query: Query) -> None:
        self._query = query

    @property
    def schema(self) -> daft.Schema:
        return daft.Schema.from_pyarrow_schema(self._query.schema)

    async def read(self) -> AsyncIterator[RecordBatch]:
        yield RecordBatch.from_arrow_table(await asyncio.to_thread(self._query.fetch))
