"""A heater and a cooler in a block of copper."""

import matplotlib.pyplot as plt

import common
import worldsim

COPPER = {"res": [48, 24, 4], "alpha": 1.16e-4, "volumetric_capacity": 3.45e6}


def demo(client: worldsim.Client) -> common.FuncAnimation:
    config = {"dt": 0.25, "bounds": {"min": [0, 0, 0], "max": [0.4, 0.2, 0.04]}, "systems": {"heat": COPPER}}
    with client.new_world(config) as world:
        world.heat_source((0.12, 0.1, 0.02), 0.025, 2000)
        world.heat_source((0.3, 0.1, 0.02), 0.025, -1000)
        states = [world.step(4, temperature=True) for _ in range(60)]

    figure, ax = plt.subplots(figsize=(8, 3.9))
    style = {"cmap": "coolwarm", "vmin": 293.15 - 40, "vmax": 293.15 + 40, "interpolation": "bilinear"}
    plane = ax.imshow(states[0].temperature[2], origin="lower", extent=(0, 0.4, 0, 0.2), **style)
    figure.colorbar(plane, label="temperature (K)", extend="both")
    ax.set(xlabel="x (m)", ylabel="y (m)")

    def draw(state: worldsim.State) -> None:
        plane.set_data(state.temperature[2])
        ax.set_title(f"+2 kW and -1 kW in copper, t = {state.time:.0f} s")

    return common.animate(figure, states, draw, fps=15)


if __name__ == "__main__":
    common.run(demo)
