"""Fork a world in mid-flight, and put a ball in the child's way."""

import matplotlib.pyplot as plt
import numpy as np

import common
import worldsim


def demo(client: worldsim.Client) -> plt.Figure:
    with client.new_world() as parent:
        parent.spawn_sphere((-1.8, 0.5, 0), 0.1, vel=(2, 5, 0))
        shared = [parent.step().bodies.pos[0] for _ in range(30)]
        with parent.fork() as child:
            print(f"at the fork:   {parent.hash} {child.hash}")
            child.spawn_sphere((-0.2, 1.85, 0), 0.15, material="copper")
            futures = [[world.step().bodies.pos[0] for _ in range(75)] for world in (parent, child)]
            print(f"75 ticks on:   {parent.hash} {child.hash}")

    figure, ax = plt.subplots(figsize=(8, 4.6))
    ax.plot(*np.transpose(shared)[:2], color="black", label="before the fork")
    for future, label, style in zip(futures, ["parent", "child, which gained a ball"], ["-", "--"]):
        ax.plot(*np.transpose([shared[-1], *future])[:2], style, label=label)
    ax.plot(*shared[-1][:2], "ko", label="the fork, at tick 30")
    ax.set(xlim=(-2, 2), ylim=(0, 2.2), aspect="equal", xlabel="x (m)", ylabel="y (m)", title="One past, two futures")
    ax.legend()
    return figure


if __name__ == "__main__":
    common.run(demo)
