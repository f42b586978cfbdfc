"""A world's history as tables."""

from __future__ import annotations

import importlib
import re
from collections.abc import Callable
from typing import Any

from ._errors import WorldSimError

_TABLE_NAME = re.compile(r"\b(?:bodies|nbody|fluid|totals|probes|entities)\b")


def _need(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as cause:
        raise ImportError(f'this needs {module}; install it with: pip install "worldsim[data]"') from cause


def arrow_table(fetch: Callable[[], bytes]) -> Any:
    return _need("pyarrow").ipc.open_stream(fetch()).read_all()


def run_sql(query: str, history: Callable[[str], Any]) -> Any:
    """Fetch only the tables that the query names."""
    duckdb, pyarrow = _need("duckdb"), _need("pyarrow")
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
