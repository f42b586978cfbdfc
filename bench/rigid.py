"""Rigid bodies beside the native builds of Rapier and Jolt, on the same scenes and threads.

Every engine has its default solver settings, a step of 1/60 s, and no sleeping. It needs Python 3.12:

    pip install ./sdk/python numpy rapier3d culverin
    python bench/rigid.py
"""

from __future__ import annotations

import argparse
import itertools
import statistics
import time
from dataclasses import dataclass
from typing import Callable

import culverin
import numpy as np
import rapier3d

import worldsim

STEPS, DT, GRAVITY, FRICTION, DENSITY = 300, 1 / 60, (0, -9.80665, 0), 0.5, 1000


@dataclass
class Scene:
    positions: np.ndarray
    size: float  # a ball's radius, or half a cube's side
    is_balls: bool
    half_width: float  # of the box that holds it
    judge: Callable[[np.ndarray, np.ndarray], str]

    def walls(self) -> list[tuple[tuple[float, ...], tuple[float, ...]]]:
        """Return the centre and half extents of a floor and four walls."""
        w = self.half_width
        sides = [((s * (w + 1), 20, 0), (1, 20, w + 2)) for s in (-1, 1)]
        ends = [((0, 20, s * (w + 1)), (w + 2, 20, 1)) for s in (-1, 1)]
        return [((0, -1, 0), (w + 2, 1, w + 2)), *sides, *ends]


def overlaps(_: np.ndarray, end: np.ndarray) -> str:
    depths = np.concatenate([0.2 - np.linalg.norm(end[i + 1 :] - end[i], axis=1) for i in range(min(len(end), 4096))])
    return f"mean overlap {1000 * depths[depths > 0].mean():.2f} mm, deepest {1000 * depths.max():.1f} mm"


def drift(start: np.ndarray, end: np.ndarray) -> str:
    return f"the top drifts {100 * np.linalg.norm(end[-1] - start[-1]):.2f} cm"


def pile(across: int = 16) -> Scene:
    sites = np.array(list(itertools.product(range(across), range(16), range(across))), float)
    jitter = np.random.default_rng(0).uniform(-0.01, 0.01, sites.shape)
    positions = 0.23 * (sites - [(across - 1) / 2, -1, (across - 1) / 2]) + jitter
    return Scene(positions, 0.1, True, across / 8, overlaps)


def pyramid() -> Scene:
    sites = [(i - (39 - row) / 2, row + 0.5, 0) for row in range(40) for i in range(40 - row)]
    return Scene(0.5 * np.array(sites), 0.25, False, 20, drift)


def run_worldsim(scene: Scene, threads: int) -> tuple[float, np.ndarray]:
    rigid = {"sleep": False, "friction": FRICTION, "restitution": 0, "max_bodies": len(scene.positions)}
    bounds = {"min": [-scene.half_width, 0, -scene.half_width], "max": [scene.half_width, 40, scene.half_width]}
    shape = {"type": "spawn_box", "half_extents": [scene.size] * 3}
    if scene.is_balls:
        shape = {"type": "spawn_sphere", "radius": scene.size}
    with worldsim.launch(threads=threads) as client:
        world = client.new_world({"bounds": bounds, "systems": {"rigid": rigid}})
        for first in range(0, len(scene.positions), 4096):
            world.apply(*({**shape, "pos": pos, "density": DENSITY} for pos in scene.positions[first : first + 4096]))
        start = time.perf_counter()
        state = world.step(STEPS)
        return time.perf_counter() - start, state.bodies.pos


def run_rapier(scene: Scene, threads: int) -> tuple[float, np.ndarray]:
    world = rapier3d.PhysicsWorld(gravity=GRAVITY)
    world.set_num_threads(threads)
    for centre, half in scene.walls():
        wall = rapier3d.Collider.cuboid(*half).friction(FRICTION)
        world.add_body(rapier3d.RigidBody.fixed().translation(centre), colliders=[wall])
    shape = rapier3d.Collider.ball(scene.size) if scene.is_balls else rapier3d.Collider.cuboid(*[scene.size] * 3)
    shape = shape.friction(FRICTION).density(DENSITY)
    bodies = [rapier3d.RigidBody.dynamic().translation(tuple(pos)).can_sleep(False) for pos in scene.positions]
    handles = [world.add_body(body, colliders=[shape]) for body in bodies]
    start = time.perf_counter()
    for _ in range(STEPS):
        world.step()
    seconds = time.perf_counter() - start
    return seconds, np.array([tuple(world.rigid_bodies[handle].translation) for handle in handles])


def run_jolt(scene: Scene, threads: int) -> tuple[float, np.ndarray]:
    room = {"max_pairs": 1 << 17, "max_contact_constraints": 1 << 16, "temp_allocator_size": 1 << 28}
    world = culverin.PhysicsWorld({"gravity": GRAVITY, "num_threads": threads - 1, **room})  # the caller works too
    for centre, half in scene.walls():
        world.create_body(pos=centre, size=half, motion=culverin.MOTION_STATIC, friction=FRICTION)
    shape = {"shape": culverin.SHAPE_BOX, "size": [scene.size] * 3}
    if scene.is_balls:
        shape = {"shape": culverin.SHAPE_SPHERE, "size": scene.size}
    handles = [world.create_body(pos=tuple(pos), friction=FRICTION, **shape) for pos in scene.positions.tolist()]
    world.step(0)  # adds the bodies
    seconds = 0.0
    for step in range(STEPS):
        for handle in handles if step % 20 == 0 else ():  # the binding has no other way to prevent sleep
            world.activate(handle)
        start = time.perf_counter()
        world.step(DT)
        seconds += time.perf_counter() - start
    return seconds, np.array([world.get_position(handle) for handle in handles])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    engines = {"WorldSim": run_worldsim, "Rapier": run_rapier, "Jolt": run_jolt}
    ours = {"WorldSim": run_worldsim}
    for name, scene, runners in [("Pile", pile(), engines), ("Pyramid", pyramid(), engines), ("Pile", pile(51), ours)]:
        print(f"{name} of {len(scene.positions):,}, threads: {given.threads}, median of {given.rounds}")
        rounds = [[run(scene, given.threads) for run in runners.values()] for _ in range(given.rounds)]
        for engine, results in zip(runners, zip(*rounds)):
            per_step = statistics.median(1000 * seconds / STEPS for seconds, _ in results)
            print(f"  {engine:10}{per_step:8.2f} ms a step   {scene.judge(scene.positions, results[0][1])}", flush=True)


if __name__ == "__main__":
    main()
