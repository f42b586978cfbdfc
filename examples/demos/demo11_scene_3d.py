"""A ball of water and three solid ones fall into a box, in three dimensions."""

import matplotlib.pyplot as plt
import numpy as np

import common
import worldsim

BOUNDS = {"min": [-0.7, 0, -0.7], "max": [0.7, 1.6, 0.7]}


def demo(client: worldsim.Client) -> common.FuncAnimation:
    with client.new_world({"bounds": BOUNDS, "systems": {"fluid": {"h": 0.08}}}) as world:
        world.spawn_fluid((0, 0.6, 0), 0.48)
        for x, z, material in [(-0.4, 0.3, "wood"), (0.4, 0.3, "copper"), (0.1, -0.4, "rubber")]:
            world.spawn_sphere((x, 1.4, z), 0.14, material=material)
        states = [world.step(3, fluid=True) for _ in range(50)]

    figure = plt.figure(figsize=(6, 6))
    ax = figure.add_subplot(projection="3d")

    def draw(state: worldsim.State) -> None:
        # One scatter, so that Matplotlib sorts balls and water together. Its third axis is the upright one.
        x, y, z = np.vstack([state.fluid.pos, state.bodies.pos]).T
        colours = ["#2f86d655"] * state.fluid.n + [common.COLOURS[i] for i in state.bodies["mat_id"]]
        sizes = np.concatenate([np.full(state.fluid.n, 40), (300 * state.bodies["r"]) ** 2])
        ax.clear()
        ax.scatter(x, -z, y, s=sizes, c=colours, linewidths=0, depthshade=False)
        ax.set(xlim=(-0.7, 0.7), ylim=(-0.7, 0.7), zlim=(0, 1.6), xlabel="x (m)", ylabel="-z (m)", zlabel="y (m)")
        ax.set_box_aspect((1.4, 1.4, 1.6), zoom=0.9)
        ax.set_title(f"t = {state.time:.2f} s")

    return common.animate(figure, states, draw)


if __name__ == "__main__":
    common.run(demo)
