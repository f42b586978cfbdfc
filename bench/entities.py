"""Move the cars: WorldSim beside Archetype, in ticks a second, with history on disk for both.

Usage: python bench/entities.py [COUNT ...], under Python 3.12 with the extra ecs and archetype-ecs 0.6.
Archetype takes about five minutes to spawn a million entities, which is not timed.
"""

import random
import statistics
import sys
import tempfile
import time
from types import ModuleType
from typing import Any

import archetype
import polars
from daft import col

from worldsim import ecs

DT, ROUNDS = 0.1, 5


def moved(column: Any) -> dict[str, Any]:
    return {f"position__{axis}": column(f"position__{axis}") + column(f"velocity__d{axis}") * DT for axis in "xy"}


def build(library: ModuleType, runtime: Any, folder: str, count: int, how: str) -> tuple[Any, Any]:
    """Return a world of cars that have been written once, and their Position."""

    class Position(library.Component):
        x: float = 0.0
        y: float = 0.0

    class Velocity(library.Component):
        dx: float = 0.0
        dy: float = 0.0

    class MoveInDaft(library.AsyncProcessor):
        components = (Position, Velocity)

        async def process(self, df: Any, **_: Any) -> Any:
            return df.with_columns(moved(col))

    class MoveInPolars(ecs.PolarsProcessor):
        components = (Position, Velocity)

        def process(self, df: Any) -> Any:
            return df.with_columns(**moved(polars.col))

    processor = {"Daft": MoveInDaft(), "Polars": MoveInPolars()}.get(how) or ecs.ExpressionProcessor(
        "move",
        components=[Position, Velocity],
        set={f"position.{a}": f"position.{a} + velocity.d{a}*{DT}" for a in "xy"},
    )
    options = {"config": {"history": None}} if how.endswith("no history") else {}
    world, draw = runtime.world(how, storage=folder, processors=[processor], **options), random.Random(1).random
    world.spawn_many([[Position(x=draw(), y=draw()), Velocity(dx=draw(), dy=draw())] for _ in range(count)])
    world.run(steps=2)
    return world, Position


def rate(world: Any, ticks: int) -> float:
    start = time.perf_counter()
    for _ in range(ticks):
        world.step()
    return ticks / (time.perf_counter() - start)


def mean_at(world: Any, position: Any, tick: int) -> float:
    return world.query(position).where(col("tick") == tick).agg(col("position__x").mean()).to_pylist()[0]["position__x"]


def compare(count: int) -> None:
    """Archetype slows down as its history grows, so it takes few ticks. WorldSim takes enough to include its writes."""
    with (
        tempfile.TemporaryDirectory() as their_folder,
        tempfile.TemporaryDirectory() as our_folder,
        archetype.ArchetypeRuntime.sync() as theirs,
        ecs.Runtime.sync() as ours,
    ):
        worlds, ticks = {"Archetype": build(archetype, theirs, their_folder, count, "Daft")}, {"Archetype": 3}
        for how in ("expression", "Daft", "Polars", "expression, no history"):
            worlds[how], ticks[how] = build(ecs, ours, our_folder, count, how), min(max(2_000_000 // count, 12), 200)
        rounds = [{name: rate(world, ticks[name]) for name, (world, _) in worlds.items()} for _ in range(ROUNDS)]
        means = [mean_at(*built, 3 * ROUNDS) for name, built in worlds.items() if not name.endswith("no history")]
    assert max(means) - min(means) < 1e-9, f"they did different work: {means}"
    print(f"{count:,} cars: calls of step() a second, as the median and range of {ROUNDS} rounds taken in turns")
    peer = statistics.median(each["Archetype"] for each in rounds)
    for name in worlds:
        low, *_, high = rates = sorted(each[name] for each in rounds)
        middle = statistics.median(rates)
        print(f"  {name:24}{middle:8.1f} ({low:.1f} to {high:.1f}){middle / peer:7.1f}x")


if __name__ == "__main__":
    for given in sys.argv[1:] or ("10000", "1000000"):
        compare(int(given))
