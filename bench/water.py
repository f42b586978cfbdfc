"""A 3D dam break beside SPlisHSPlasH, with the same column, spacing and threads.

Its WCSPH gets our equation of state and substep, and its DFSPH its own defaults. It needs libGL:

    pip install ./sdk/python numpy pysplishsplash
    python bench/water.py
"""

from __future__ import annotations

import argparse
import ctypes
import json
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import worldsim

TANK, COLUMN, SOUND_SPEED, GRAVITY = (3, 2, 1), (0.6, 0.8, 1), 25, 9.80665
WCSPH, DFSPH = 0, 4


@dataclass
class Run:
    particles: int
    steps: float
    seconds: float
    front: float  # m


def resting_substep(pitch: float) -> float:
    return 0.4 * 1.3 * pitch / SOUND_SPEED


def run_worldsim(pitch: float, duration: float, threads: int) -> Run:
    fluid = {"h": 1.3 * pitch, "c": SOUND_SPEED, "visc_alpha": 0.02, "max_particles": 300_000}
    with worldsim.launch(threads=threads) as client:
        world = client.new_world({"bounds": {"min": [0, 0, 0], "max": TANK}, "systems": {"fluid": fluid}})
        world.spawn_fluid_box(min=(0, 0, 0), max=COLUMN)
        start = time.perf_counter()
        world.step(round(60 * duration))
        seconds, water = time.perf_counter() - start, world.fluid
    # Moving water takes more substeps than this, so our rate is understated.
    return Run(water.n, duration / resting_substep(pitch), seconds, water["px"].max())


def write_peer_scene(folder: Path, method: int, pitch: float) -> Path:
    corners = [f"v {x - 0.5} {y - 0.5} {z - 0.5}" for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    quads = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (2, 6, 8, 4)]
    faces = [f"f {a} {b} {c}\nf {a} {c} {d}" for a, b, c, d in quads]
    (folder / "cube.obj").write_text("\n".join(corners + faces) + "\n")
    settings: dict[str, object] = {"particleRadius": pitch / 2, "simulationMethod": method}
    if method == WCSPH:
        stiffness = {"stiffness": 1000 * SOUND_SPEED**2 / 7, "exponent": 7}
        settings |= {"cflMethod": 0, "timeStepSize": resting_substep(pitch), "WCSPH": stiffness}
    # Water must start a whole support radius from its walls, as in its own scenes, or it bursts at the corners.
    tank = {"geometryFile": "cube.obj", "translation": [x / 2 for x in TANK], "scale": [x + 3 * pitch for x in TANK]}
    scene = {
        "Configuration": {**settings, "gravitation": [0, -GRAVITY, 0], "boundaryHandlingMethod": 2},
        "Materials": [{"id": "Fluid", "density0": 1000}],
        "RigidBodies": [{**tank, "isWall": True, "mapInvert": True, "mapResolution": [45, 30, 15]}],
        "FluidBlocks": [{"start": [-pitch / 2] * 3, "end": [x + pitch / 2 for x in COLUMN]}],
    }
    (folder / "scene.json").write_text(json.dumps(scene))
    return folder / "scene.json"


def run_peer(method: int, pitch: float, duration: float) -> Run:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # it logs to standard output
    ctypes.CDLL("libGL.so.1")  # the wheel's own copy crashes if it is loaded first
    import pysplishsplash as sph

    with tempfile.TemporaryDirectory() as folder:
        base = sph.Exec.SimulatorBase()
        base.init(sceneFile=str(write_peer_scene(Path(folder), method, pitch)), useGui=False, outputDir=folder)
        base.initSimulation()
        base.setValueFloat(base.STOP_AT, duration)
        ends: list[float] = []  # of each step, so that setting up is not timed
        base.setTimeStepCB(lambda: ends.append(time.perf_counter()))
        base.runSimulation()
        steps, water = len(ends), sph.Simulation.getCurrent().getFluidModel(0)
        seconds = (ends[-1] - ends[0]) * steps / (steps - 1)
        front = np.max([water.getPosition(i)[0] for i in range(water.numActiveParticles())])
        return Run(water.numActiveParticles(), steps, seconds, float(front))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--duration", type=float, default=0.2, help="simulated seconds")
    parser.add_argument("--particles", type=int, nargs="+", default=[30_000, 200_000])
    given = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = str(given.threads)
    for particles in given.particles:
        pitch = (np.prod(COLUMN) / particles) ** (1 / 3)
        runs = {"WorldSim": run_worldsim(pitch, given.duration, given.threads)}
        for name, method in [("WCSPH", WCSPH), ("DFSPH", DFSPH)]:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:  # it runs once in a process
                runs[name] = process.submit(run_peer, method, pitch, given.duration).result()
        print(f"About {particles:,} particles, {given.duration} s, threads: {given.threads}")
        for name, run in runs.items():
            rate, cost = run.particles * run.steps / run.seconds / 1e6, run.seconds / given.duration
            summary = f"{rate:5.2f} M particle-steps/s {cost:7.1f} s per simulated s   front at {run.front:.2f} m"
            print(f"  {name:10}{run.particles:8,} particles  {summary}", flush=True)


if __name__ == "__main__":
    main()
