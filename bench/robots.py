"""Gymnasium's ant: WorldSim beside MuJoCo on one thread, and 256 environments beside Gymnasium's and EnvPool's.

Usage: python bench/robots.py, with the extra training, and mujoco. It adds envpool if that is installed.
"""

import importlib.util
from typing import Any

import gymnasium
import mujoco
import mujoco.rollout
import numpy as np
from timing import Run, compare

import worldsim
import worldsim.gym
from worldsim.gym._builtin import _ANT_FILE

ROUNDS, EPISODES, ACTIONS, HOLD, ENVS = 15, 128, 100, 5, 256
CONTROLS = np.random.default_rng(0).uniform(-1, 1, (EPISODES, ACTIONS, 8)).astype(np.float32)


def in_mujoco() -> Run:
    """Its rollouts loop in C, and record only the state."""
    model = mujoco.MjModel.from_xml_path(str(_ANT_FILE))
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    data, controls = mujoco.MjData(model), np.repeat(CONTROLS, HOLD, 1).astype(float)
    start = np.tile(np.concatenate([[0], data.qpos, data.qvel]), (EPISODES, 1))
    return lambda: (controls[..., 0].size, mujoco.rollout.rollout(model, data, start, controls)[0][..., 3].mean())


def in_worldsim(client: worldsim.Client, substeps: int) -> Run:
    """Its times include a request from Python for every five steps of all the episodes."""
    scene: Any = worldsim.gym._builtin.ANT.scene
    task = worldsim.gym.Task(
        {**scene, "world": {**scene["world"], "systems": {"rigid": {"substeps": substeps}}}},
        gymnasium.spaces.Box(-1, 1, (8,)),
        {"robot('ant').controls": "action"},
        ["robot('ant').qpos", "robot('ant').qvel"],
        ticks_per_step=HOLD,
    )
    envs = task.make_vec(EPISODES, base_url=client.base_url)

    def run() -> tuple[int, float]:
        envs.reset(seed=0)
        return EPISODES * ACTIONS * HOLD, np.mean([envs.step(CONTROLS[:, i])[0][:, 2] for i in range(ACTIONS)])

    return run


def stepping(envs: Any, steps: int) -> Run:
    actions = np.random.default_rng(0).uniform(-1, 1, (steps, ENVS, 8)).astype(np.float32)
    envs.reset()
    return lambda: (steps * ENVS, np.mean([envs.step(action)[0][:, 0] for action in actions]))


def report(title: str, runs: dict[str, Run]) -> None:
    """Each run gives its steps, and the torso's mean height."""
    compare(f"{title}: steps a second", runs, ROUNDS, digits=0, figure="height {:.3f} m")


if __name__ == "__main__":
    with worldsim.launch(threads=1) as client:
        ours = {f"WorldSim, {n} substep{'s' * (n > 1)}": in_worldsim(client, n) for n in (1, 2)}
        report("Random controls at 0.01 s, one thread", {f"MuJoCo {mujoco.__version__}, Euler": in_mujoco(), **ours})
    vectors = {
        "Gymnasium, sync": stepping(gymnasium.make_vec("Ant-v5", ENVS, "sync"), 20),
        "WorldSim": stepping(gymnasium.make_vec("worldsim/Ant-v0", ENVS), 100),
    }
    if importlib.util.find_spec("envpool"):
        pool = importlib.import_module("envpool").make_gymnasium("Ant-v5", num_envs=ENVS)
        vectors["EnvPool"] = stepping(pool, 40)
    report(f"{ENVS} environments", vectors)
