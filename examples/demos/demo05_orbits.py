"""Two years of the inner planets, each started at its perihelion."""

import matplotlib.pyplot as plt
import numpy as np

import common
import worldsim

G, SUN, AU, DAY = 6.6743e-11, 1.989e30, 1.496e11, 86400
# Mass in kg, semi-major axis in AU, and eccentricity, from NASA's planetary fact sheets.
PLANETS = {
    "Mercury": (3.30e23, 0.387, 0.206),
    "Venus": (4.87e24, 0.723, 0.007),
    "Earth": (5.97e24, 1.0, 0.017),
    "Mars": (6.42e23, 1.524, 0.094),
}


def demo(client: worldsim.Client) -> plt.Figure:
    with client.new_world({"dt": DAY / 24, "systems": {"nbody": {"enabled": True}}}) as world:
        world.spawn_nbody((0, 0, 0), SUN)
        for mass, axis, eccentricity in PLANETS.values():
            nearest = axis * AU * (1 - eccentricity)
            world.spawn_nbody((nearest, 0, 0), mass, vel=(0, np.sqrt(G * SUN * (1 + eccentricity) / nearest), 0))
        paths, energy = [], []
        for _ in range(730):
            totals = world.totals()
            energy.append(totals["kinetic_energy"] + totals["potential_energy"])
            paths.append(world.step(24).nbody.pos / AU)

    figure, (sky, error) = plt.subplots(1, 2, figsize=(11, 4.8))
    for name, path in zip(["Sun", *PLANETS], np.swapaxes(paths, 0, 1)):
        colour = {"color": "orange", "markersize": 12} if name == "Sun" else {}
        sky.plot(path[:, 0], path[:, 1], "-o", markevery=[-1], linewidth=1, label=name, **colour)
    sky.set(aspect="equal", xlabel="x (AU)", ylabel="y (AU)", title="After 730 days")
    figure.legend(loc="outside left center")
    error.plot(np.array(energy) / energy[0] - 1)
    error.set(xlabel="day", ylabel="relative change", title="Total energy does not drift")
    return figure


if __name__ == "__main__":
    common.run(demo)
