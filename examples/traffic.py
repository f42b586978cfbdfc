"""Ten thousand cars on a ring road jam up with no cause. Would a speed limit have prevented it?

Usage: python examples/traffic.py [picture.png]. It needs the extras ecs and plot.
"""

import sys

import matplotlib.pyplot as plt
from daft import DataFrame, col, lit

from worldsim.ecs import Component, ExpressionProcessor, Runtime, SyncRuntimeWorld

CARS, SPACING, DT = 10_000, 32.0, 0.5  # m, s
ROAD = CARS * SPACING
FORK_AT, END = 200, 1200  # ticks
WATCHED = 150  # cars


class Car(Component):
    x: float = 0.0  # m along the road
    speed: float = 0.0  # m/s
    leader: int = 0  # the id of the car ahead


class Drive(ExpressionProcessor):
    """The intelligent driver model (Treiber, Hennecke and Helbing, 2000), with an unsteady foot."""

    def __init__(self) -> None:
        super().__init__(
            components=[Car],
            params={"limit": 33, "headway": 1.1, "accel": 0.8, "brake": 2.0, "road": ROAD},
            set={
                "car.speed": """
                    let ahead = entity(car.leader).car;
                    let gap = max((ahead.x - car.x) % road - 5, 0.1);
                    let closing = (car.speed - ahead.speed) / (2*sqrt(accel*brake));
                    let wanted = 2 + max(0, car.speed*(headway + closing));
                    max(0, car.speed + dt*(accel*(1 - (car.speed/limit)**4 - (wanted/gap)**2) + normal(0, 0.5)))""",
                "car.x": "(car.x + dt*car.speed) % road",
            },
        )


def compare(worlds: list[SyncRuntimeWorld]) -> DataFrame:
    """One query over both histories. The fork's starts with its parent's."""
    first, second = (world.query(Car).with_column("policy", lit(world.name)) for world in worlds)
    speed = col("car__speed")
    return (
        first.concat(second)
        .groupby("policy", "tick")
        .agg((3.6 * speed).mean().alias("km/h"), (100 * (speed < 5).cast(float)).mean().alias("% crawling"))
        .sort("tick")
    )


def plot(worlds: list[SyncRuntimeWorld], summary: DataFrame, path: str) -> None:
    figure, panels = plt.subplots(2, 2, figsize=(11, 7), sharex=True, layout="constrained")
    for world, panel in zip(worlds, panels[0]):
        cars = world.query(Car, entity_ids=range(1, WATCHED + 1)).sort(["entity_id", "tick"]).to_pydict()
        speeds = [[3.6 * speed for speed in cars["car__speed"][car * END :][:END]] for car in range(WATCHED)]
        extent = (0, END * DT, 1, WATCHED)
        shown = panel.imshow(speeds, vmin=0, vmax=100, aspect="auto", origin="lower", extent=extent)
        panel.set(title=world.name, ylabel="car")
        rows = summary.where(col("policy") == world.name).to_pydict()
        for measure, below in zip(("km/h", "% crawling"), panels[1]):
            below.plot([tick * DT for tick in rows["tick"]], rows[measure], label=world.name)
    for label, below in zip(("mean speed, km/h", "% of cars under 18 km/h"), panels[1]):
        below.axvline(FORK_AT * DT, color="grey", linestyle=":", label="fork")
        below.set(xlabel="s", ylabel=label)
    panels[1][1].legend()
    figure.colorbar(shown, ax=panels[0], label="km/h")
    figure.savefig(path, dpi=80)


def main(path: str = "traffic.png") -> None:
    with Runtime.sync() as runtime:
        free = runtime.world("limit 120 km/h", processors=[Drive()], config={"dt": DT})
        free.spawn_many([Car(x=i * SPACING, speed=20, leader=(i + 1) % CARS + 1)] for i in range(CARS))
        free.run(FORK_AT)
        limited = free.fork("limit 70 km/h")
        limited.set_params("Drive", limit=70 / 3.6)
        for world in (free, limited):
            world.run(END - FORK_AT)
        summary = compare([free, limited]).collect()
        for row in summary.where(col("tick") == END - 1).sort("policy").to_pylist():
            print(f"{row['policy']}: {row['km/h']:.0f} km/h on average, and {row['% crawling']:.1f}% are crawling")
        plot([free, limited], summary, path)
        print(f"wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
