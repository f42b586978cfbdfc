"""A column of water collapses, and runs up the far wall."""

import matplotlib.pyplot as plt
import numpy as np

import common
import worldsim

BOUNDS = {"min": [0, 0, 0], "max": [2.4, 1.3, 0.24]}


def demo(client: worldsim.Client) -> common.FuncAnimation:
    with client.new_world({"bounds": BOUNDS, "systems": {"fluid": {"h": 0.045, "c": 25}}}) as world:
        world.spawn_fluid_box((0, 0, 0), (0.6, 0.9, 0.24))
        states = [world.step(3, fluid=True) for _ in range(60)]

    figure, ax = plt.subplots(figsize=(8, 4.2))
    dots = ax.scatter([], [], c=[], s=14, vmin=0, vmax=4, cmap="turbo", linewidths=0)
    figure.colorbar(dots, label="speed (m/s)")
    ax.set(xlim=(0, 2.4), ylim=(0, 1.3), aspect="equal", xlabel="x (m)", ylabel="y (m)")

    def draw(state: worldsim.State) -> None:
        dots.set(offsets=state.fluid.pos[:, :2], array=np.linalg.norm(state.fluid.vel, axis=1))
        ax.set_title(f"{state.fluid.n} particles, t = {state.time:.2f} s")

    return common.animate(figure, states, draw)


if __name__ == "__main__":
    common.run(demo)
