"""Water, three balls and a heater in one world, with probes."""

from pathlib import Path

import matplotlib.pyplot as plt

import common
import worldsim

BOUNDS = {"min": [-1.1, 0, -0.5], "max": [1.1, 1, 0.5]}
HEATER, FAR_END = (-0.85, 0.2, 0), (0.85, 0.2, 0)


def demo(client: worldsim.Client) -> plt.Figure:
    times, readings = [], []
    with client.load_scene(Path(__file__).parents[1] / "demo.wdl") as world:
        for _ in range(150):
            times.append(world.step(2).time)
            readings.append([world.probe(HEATER), world.probe(FAR_END), world.probe(FAR_END, "pressure") / 1000])
        state = world.state(fluid=True)

    figure, axes = plt.subplot_mosaic([["tank", "heat"], ["tank", "pressure"]], figsize=(12, 4.4))
    common.side_view(axes["tank"], BOUNDS, state, state.fluid)
    at_heater, at_far_end, pressure = zip(*readings)
    for point, kelvin, colour, label in [
        (HEATER, at_heater, "C3", "at the heater"),
        (FAR_END, at_far_end, "k", "far end"),
    ]:
        axes["tank"].plot(*point[:2], "x", color=colour, markersize=10, markeredgewidth=2.5)
        axes["heat"].plot(times, kelvin, color=colour, label=label)
    axes["heat"].set(ylabel="temperature (K)")
    axes["heat"].legend()
    axes["pressure"].plot(times, pressure, color="k")
    axes["pressure"].set(xlabel="time (s)", ylabel="pressure (kPa)")
    return figure


if __name__ == "__main__":
    common.run(demo)
