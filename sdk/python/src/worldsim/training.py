"""Batches of ordinary worlds, stepped together through JSON. For reinforcement learning, `worldsim.gym` is faster."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import Any

from ._errors import warn_of
from ._transport import Urls
from .client import DEFAULT_URL, Client

__all__ = ["BatchTrainer"]


class BatchTrainer:
    """The batch routes. `ticks` is another name for `ticks_per_world`."""

    def __init__(self, base_url: Urls = DEFAULT_URL, *, token: str | None = None) -> None:
        self.client = Client(base_url, token=token)

    def _post(self, route: str, **body: Any) -> dict[str, Any]:
        return self.client._http.json("POST", f"/v1/batch/{route}", body)

    def _advance(self, route: str, ticks_per_world: int, ticks: int | None, **body: Any) -> list[dict[str, Any]]:
        if ticks is not None and ticks_per_world not in (1, ticks):
            raise ValueError(f"ticks is {ticks} and ticks_per_world is {ticks_per_world}; give only one of them")
        reply = self._post(route, ticks_per_world=ticks_per_world if ticks is None else ticks, **body)
        warn_of(reply.get("warnings", ()))
        return list(reply["results"])

    def create(self, count: int, config: Mapping[str, Any] | None = None, name_prefix: str = "batch") -> list[str]:
        """Create paused worlds, and return their ids."""
        reply = self._post("create", count=count, template_config=config, name_prefix=name_prefix)
        warn_of(reply.get("warnings", ()))
        return list(reply["ids"])

    def step(
        self,
        ids: Sequence[str],
        ticks_per_world: int = 1,
        include_observation: bool = True,
        include_fluid: bool = False,
        fluid_stride: int = 1,
        *,
        ticks: int | None = None,
    ) -> list[dict[str, Any]]:
        """Step worlds in parallel, and return a result for each."""
        view = {"include_observation": include_observation, "include_fluid": include_fluid}
        return self._advance("step", ticks_per_world, ticks, ids=list(ids), fluid_stride=fluid_stride, **view)

    def transition(
        self,
        transitions: Sequence[Mapping[str, Any]],
        ticks_per_world: int = 1,
        include_observation: bool = True,
        include_fluid: bool = False,
        fluid_stride: int = 1,
        *,
        ticks: int | None = None,
    ) -> list[dict[str, Any]]:
        """Like `step`, for a list of `{"id": …, "events": […]}`."""
        view = {"include_observation": include_observation, "include_fluid": include_fluid}
        return self._advance(
            "transition", ticks_per_world, ticks, transitions=list(transitions), fluid_stride=fluid_stride, **view
        )

    def inject(self, ids: Sequence[str], events: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
        """Queue the same events on every world."""
        return self._post("inject", ids=list(ids), events=list(events))

    def benchmark(
        self, count: int = 64, ticks: int = 10, repeats: int = 5, config: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Time batch steps of empty worlds, which stay on the server."""
        if repeats < 1:
            raise ValueError(f"repeats is {repeats}; it must be at least 1")
        ids = self.create(count, config, "bench")
        start = time.perf_counter()
        results = [result for _ in range(repeats) for result in self.step(ids, ticks, include_observation=False)]
        seconds = time.perf_counter() - start
        return {
            "worlds": count,
            "ticks_per_world": ticks,
            "repeats": repeats,
            "total_ticks": ticks * repeats,
            "total_steps": ticks * repeats * count,
            "wall_time_ms": 1000 * seconds,
            "steps_per_second": ticks * repeats * count / seconds,
            "avg_tick_ms": sum(result["tick_ms"] for result in results) / len(results),
        }
