"""Wood floats, and steel and copper sink."""

import matplotlib.pyplot as plt

import common
import worldsim

BOUNDS = {"min": [-0.9, 0, -0.3], "max": [0.9, 1.2, 0.3]}
DEPTH = 0.5


def demo(client: worldsim.Client) -> plt.Figure:
    with client.new_world({"bounds": BOUNDS, "systems": {"fluid": {"h": 0.07}}}) as world:
        world.spawn_fluid_box(BOUNDS["min"], (0.9, DEPTH, 0.3))
        for x, material in [(-0.55, "steel"), (0, "wood"), (0.55, "copper")]:
            world.spawn_sphere((x, 0.8, 0), 0.14, material=material)
        states = [world.step(3) for _ in range(100)]
        water = world.fluid

    figure, (tank, heights) = plt.subplots(1, 2, figsize=(11, 4))
    common.side_view(tank, BOUNDS, states[-1], water)
    for i, material in enumerate(states[0].bodies["mat_id"]):
        path = [state.bodies["py"][i] for state in states]
        heights.plot([s.time for s in states], path, color=common.COLOURS[material], label=common.MATERIALS[material])
    heights.axhline(DEPTH, color="#2f86d6", linestyle=":", label="the surface at the start")
    heights.set(xlabel="time (s)", ylabel="height of the centre (m)", ylim=(0, 0.9))
    heights.legend()
    return figure


if __name__ == "__main__":
    common.run(demo)
