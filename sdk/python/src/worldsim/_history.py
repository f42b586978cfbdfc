"""A world's history as tables."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ._errors import WorldSimError
from ._extras import needing

_TABLE_NAME = re.compile(r"\b(?:bodies|nbody|fluid|totals|probes|census|grid|entities)\b")


def arrow_table(fetch: Callable[[], bytes]) -> Any:
    return needing("pyarrow", "data").ipc.open_stream(fetch()).read_all()


def run_sql(query: str, history: Callable[[str], Any]) -> Any:
    """Fetch only the tables that the query names."""
    duckdb, pyarrow = needing("duckdb", "data"), needing("pyarrow", "data")
    absent: dict[str, WorldSimError] = {}
    with duckdb.connect() as connection:
        for name in set(_TABLE_NAME.findall(query.lower())):
            try:
                connection.register(name, history(name))
            except WorldSimError as failure:
                if failure.code != "history_off":
                    raise
                absent[name] = failure  # the word may only be an alias
        try:
            return pyarrow.table(connection.sql(query))
        except duckdb.CatalogException as cause:
            reasons = [failure for name, failure in absent.items() if f"name {name} " in str(cause).lower()]
            raise (reasons[0] if reasons else cause) from None
