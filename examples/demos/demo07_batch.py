"""Throw a ball at a different angle in each of 32 worlds, stepped together."""

import time

import matplotlib.pyplot as plt
import numpy as np

import common
import worldsim
from worldsim.training import BatchTrainer

SPEED = 9  # m/s


def demo(client: worldsim.Client) -> plt.Figure:
    trainer, angles = BatchTrainer(client.base_url), np.linspace(10, 85, 32)
    ids = trainer.create(len(angles), {"bounds": {"min": [-0.5, 0, -1], "max": [15, 5, 1]}})
    for wid, angle in zip(ids, np.radians(angles)):
        velocity = SPEED * np.array([np.cos(angle), np.sin(angle), 0])
        client.inject(wid, [client.ev_spawn_sphere("steel", (0, 0.1, 0), velocity, radius=0.1)])
    start = time.perf_counter()
    steps = [trainer.step(ids, ticks=2) for _ in range(55)]
    print(f"{len(ids) * 110 / (time.perf_counter() - start):,.0f} world-steps a second, observing every other one")
    for wid in ids:
        client.delete_world(wid)

    figure, ax = plt.subplots(figsize=(9, 4))
    colours = plt.cm.ScalarMappable(plt.Normalize(10, 85), "viridis")
    for angle, results in zip(angles, zip(*steps)):
        path = np.array([worldsim.State(result["observation"]).bodies.pos[0] for result in results])
        ax.plot(path[:, 0], path[:, 1], color=colours.to_rgba(angle), linewidth=1)
    figure.colorbar(colours, ax=ax, label="angle of the throw (degrees)")
    ax.set(xlabel="x (m)", ylabel="y (m)", ylim=(0, 4.5), title=f"32 worlds, one throw at {SPEED} m/s in each")
    return figure


if __name__ == "__main__":
    common.run(demo)
