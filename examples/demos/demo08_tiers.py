"""The same dam break on each tier. A lower tier has fewer, coarser particles."""

import time
import warnings

import matplotlib.pyplot as plt

import common
import worldsim

BOUNDS = {"min": [0, 0, 0], "max": [2, 1, 0.6]}


def demo(client: worldsim.Client) -> plt.Figure:
    figure, axes = plt.subplots(1, 3, figsize=(13, 2.9))
    for ax, tier in zip(axes, ["low", "medium", "high"]):
        with client.new_world({"quality": tier, "bounds": BOUNDS, "systems": {"fluid": {"h": 0.028}}}) as world:
            with warnings.catch_warnings():  # that the water was coarsened to fit the tier, which is the point
                warnings.simplefilter("ignore", worldsim.WorldSimWarning)
                world.spawn_fluid_box((0, 0, 0), (0.6, 0.7, 0.6))
            start = time.perf_counter()
            state = world.step(24, fluid=True)
            per_tick = (time.perf_counter() - start) / 24
        common.side_view(
            ax, BOUNDS, state, title=f"{tier}: {state.fluid.n:,} particles, {1000 * per_tick:.0f} ms a tick"
        )
        ax.scatter(state.fluid["px"], state.fluid["py"], s=4e4 / state.fluid.n, color="#2f86d6", linewidths=0)
    return figure


if __name__ == "__main__":
    common.run(demo)
