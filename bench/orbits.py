"""Point masses beside REBOUND, which uses one thread, and the cost of the tree.

pip install ./sdk/python numpy rebound
python bench/orbits.py
"""

from __future__ import annotations

import statistics

import numpy as np
import rebound
from timing import seconds_for

import worldsim

DT, SOFTENING = 1e-3, 0.01


def new_world(client: worldsim.Client, positions: np.ndarray, gravity: str) -> worldsim.World:
    nbody = {"enabled": True, "G": 1, "softening": SOFTENING, "gravity": gravity}
    world = client.new_world({"dt": DT, "systems": {"nbody": nbody}})
    for first in range(0, len(positions), 4096):
        some = positions[first : first + 4096].tolist()
        world.apply(*({"type": "spawn_nbody", "pos": pos, "mass": 1 / len(positions)} for pos in some))
    return world


def compare_direct(client: worldsim.Client, positions: np.ndarray) -> None:
    steps, world, peer = 30, new_world(client, positions, "direct"), rebound.Simulation()
    peer.integrator, peer.dt, peer.softening = "leapfrog", DT, SOFTENING
    for x, y, z in positions:
        peer.add(m=1 / len(positions), x=x, y=y, z=z)
    rounds = [(seconds_for(lambda: world.step(steps)), seconds_for(lambda: peer.steps(steps))) for _ in range(5)]
    ours, theirs = (1000 * statistics.median(times) / steps for times in zip(*rounds))
    apart = np.abs(world.nbody.pos - [particle.xyz for particle in peer.particles]).max()
    print(f"{len(positions):,} masses, direct: {ours:.1f} ms a step; REBOUND {rebound.__version__}: {theirs:.1f} ms")
    print(f"  {theirs / ours:.2f} times as fast, and the two end at most {apart:.1e} apart")


def time_tree(client: worldsim.Client, clouds: list[np.ndarray]) -> None:
    worlds = [new_world(client, positions, "tree") for positions in clouds]
    # The first round also finds the starting field, and the median leaves it out.
    rounds = [[seconds_for(lambda w=w: client.control(w.id, "step")) for w in worlds] for _ in range(5)]
    small, large = (statistics.median(times) for times in zip(*rounds))
    print(f"Tree: {len(clouds[0]):,} masses {small:.2f} s a step, {len(clouds[1]):,} masses {large:.2f} s")
    print(f"  {large / small:.1f} times the time")


def main() -> None:
    rng = np.random.default_rng(0)
    with worldsim.launch(threads=1) as client:
        compare_direct(client, rng.uniform(-1, 1, (4096, 3)))
        time_tree(client, [rng.uniform(-1, 1, (n, 3)) for n in (100_000, 1_000_000)])


if __name__ == "__main__":
    main()
