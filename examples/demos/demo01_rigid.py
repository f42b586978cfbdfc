"""Five balls fall from one height, each with its own restitution."""

import matplotlib.pyplot as plt

import common
import worldsim

BOUNDS = {"min": [-2, 0, -1], "max": [2, 2.5, 1]}
BALLS = {"ceramic": 0.2, "wood": 0.4, "copper": 0.6, "steel": 0.8, "rubber": 0.95}


def demo(client: worldsim.Client) -> common.FuncAnimation:
    with client.new_world({"bounds": BOUNDS}) as world:
        for i, (material, restitution) in enumerate(BALLS.items()):
            world.spawn_sphere((0.7 * (i - 2), 2, 0), 0.16, material=material, restitution=restitution)
        states = [world.step(3) for _ in range(60)]

    figure, ax = plt.subplots(figsize=(7, 4.8))

    def draw(state: worldsim.State) -> None:
        common.side_view(ax, BOUNDS, state)
        for x, restitution in zip(state.bodies["px"], BALLS.values()):
            ax.text(x, 2.3, f"e = {restitution}", ha="center")

    return common.animate(figure, states, draw)


if __name__ == "__main__":
    common.run(demo)
