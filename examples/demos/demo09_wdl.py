"""Describe a scene in WDL, see what it expands to, and run it."""

import matplotlib.pyplot as plt

import common
import worldsim

SCENE = """
// A pond, and two balls above it.
{
  "name": "pond",
  "world": {"seed": 7, "quality": "low", "bounds": {"min": [-0.7, 0, -0.25], "max": [0.7, 1.2, 0.25]}},
  "entities": [
    {"pond": {"material": "water", "shape": "box[hx=0.7, hy=0.2, hz=0.25]", "at": [0, 0.2, 0]}},
    {"float": {"material": "wood", "shape": "sphere[r=0.15]", "at": [-0.3, 0.9, 0]}},
    {"sinker": {"material": "steel", "shape": "sphere[r=0.1]", "at": [0.3, 0.7, 0]}}
  ]
}
"""


def demo(client: worldsim.Client) -> plt.Figure:
    parsed = client.parse_wdl(SCENE)
    print(", ".join(f"{event['name']}: {event['type']}" for event in parsed["events"]))
    with client.load_scene(SCENE) as world:
        states = [world.state(fluid=True), world.step(24, fluid=True), world.step(216, fluid=True)]

    figure, axes = plt.subplots(1, 3, figsize=(12, 3.8))
    for ax, state in zip(axes, states):
        common.side_view(ax, parsed["config"]["bounds"], state, state.fluid)
    return figure


if __name__ == "__main__":
    common.run(demo)
