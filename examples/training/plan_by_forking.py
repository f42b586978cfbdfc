"""Find a bank shot over a wall and into a cup, by trying throws in forks of the world.

A fork is exact, so the best one is a promise: the real world ends on the same hash.

Needs: pip install "./sdk/python[plot]"
"""

from __future__ import annotations

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import worldsim

CUP, TICKS = np.array([1.2, 0.08, 0]), 300
OBSTACLES = [((0, 0.9), (0.05, 0.9)), ((1.2, 1.3), (0.4, 0.03)), ((1, 0.15), (0.02, 0.15)), ((1.4, 0.15), (0.02, 0.15))]


def throw(world: worldsim.World, velocity: np.ndarray) -> np.ndarray:
    """Return the ball's path."""
    world.body("ball").set(vel=[*velocity, 0])
    return np.array([world.body("ball").pos] + [world.step().bodies.pos[0] for _ in range(TICKS)])


def miss(world: worldsim.World, velocity: np.ndarray) -> tuple[float, str]:
    """Return how far from the cup a throw would end, and the hash it would end on."""
    with world.fork() as trial:
        trial.body("ball").set(vel=[*velocity, 0])
        end = trial.step(TICKS)
    return float(np.linalg.norm(end.bodies.pos[0] - CUP)), end.hash


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("pictures"), help="where to save")
    out, rng = parser.parse_args().out, np.random.default_rng(0)
    _, ax = plt.subplots(figsize=(7, 6.5), layout="constrained")

    with worldsim.launch() as client:
        world = client.new_world()
        world.spawn_sphere((-1.5, 0.08, 0), 0.08, name="ball")
        for centre, half in OBSTACLES:
            world.spawn_box((*centre, 0), (*half, 1), motion="static")
            ax.add_patch(plt.Rectangle(np.subtract(centre, half), *np.multiply(2, half), color="#444", zorder=3))

        # The cross-entropy method: draw throws, keep the best, and draw again around those.
        mean, spread = np.array([3.0, 7.0]), np.array([2.0, 1.5])
        for round_number in range(3):
            throws = rng.normal(mean, spread, (200, 2))
            outcomes = [miss(world, velocity) for velocity in throws]
            order = np.argsort([distance for distance, _ in outcomes])
            mean, spread = throws[order[:10]].mean(axis=0), throws[order[:10]].std(axis=0)
            best, (distance, promised) = throws[order[0]], outcomes[order[0]]
            print(f"round {round_number + 1}: the best of 200 forks ends {distance:.3f} m from the cup's centre")
        for velocity in throws[:20]:
            with world.fork() as trial:
                (tried,) = ax.plot(*throw(trial, velocity).T[:2], color="#9bb8d3", linewidth=0.6)

        path = throw(world, best)
        print(f"promised {promised}, reached {world.hash}")

    (chosen,) = ax.plot(*path.T[:2], "-o", color="C3", markevery=[-1], markersize=14)
    ax.legend([tried, chosen], ["some forks", "the throw that was made"])
    ax.set(xlim=(-2, 2), ylim=(0, 4), aspect="equal", xlabel="x (m)", ylabel="y (m)", title="Planning by forking")
    out.mkdir(parents=True, exist_ok=True)
    plt.savefig(out / "plan_by_forking.png", dpi=110)
    print(f"wrote {out / 'plan_by_forking.png'}")


if __name__ == "__main__":
    main()
