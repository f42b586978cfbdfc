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


def last_mean(world: Any, position: Any) -> float:
    rows = world.query(position).where(col("tick") == world.info().tick - 1)
    return rows.agg(col("position__x").mean()).to_pylist()[0]["position__x"]


def compare(count: int) -> None:
    ticks = max(min(1_000_000 // count, 100), 8)
    with (
        tempfile.TemporaryDirectory() as their_folder,
        tempfile.TemporaryDirectory() as our_folder,
        archetype.ArchetypeRuntime.sync() as theirs,
        ecs.Runtime.sync() as ours,
    ):
        worlds = {"Archetype": build(archetype, theirs, their_folder, count, "Daft")}
        for how in ("expression", "Daft", "Polars", "expression, no history"):
            worlds[f"WorldSim, {how}"] = build(ecs, ours, our_folder, count, how)
        rounds = [{name: rate(world, ticks) for name, (world, _) in worlds.items()} for _ in range(ROUNDS)]
        means = [last_mean(*built) for name, built in worlds.items() if not name.endswith("no history")]
    assert max(means) - min(means) < 1e-9, f"they did different work: {means}"
    print(f"{count:,} cars: the median of {ROUNDS} rounds of {ticks} calls of step(), taken in turns")
    for name in worlds:
        rates, ratio = (
            [each[name] for each in rounds],
            statistics.median(each[name] / each["Archetype"] for each in rounds),
        )
        print(f"  {name:34}{statistics.median(rates):8.1f} ticks/s ({min(rates):.1f} to {max(rates):.1f}){ratio:7.1f}x")


if __name__ == "__main__":
    for given in sys.argv[1:] or ("10000", "1000000"):
        compare(int(given))
