"""Training speed from Python, beside MuJoCo in the same run.

pip install "./sdk/python[training]" mujoco
python bench/training.py
"""

from __future__ import annotations

import statistics
import time
from typing import Callable

import gymnasium
import mujoco
import numpy as np
from mujoco import rollout

import worldsim
import worldsim.gym
from worldsim.training import BatchTrainer

ENVS, THREADS, ROUNDS, STEPS = 1024, 2, 7, 100

# The ball of worldsim/Reach-v0, at the same time step and friction. It has no walls to meet.
PUSHED_BALL = """
<mujoco>
  <option timestep="0.016666667"/>
  <default><geom friction="0.35"/></default>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <body pos="0 0 0.1"><freejoint name="ball"/><geom size="0.1" mass="1"/></body>
  </worldbody>
  <actuator><motor joint="ball" gear="5 0 0 0 0 0"/><motor joint="ball" gear="0 5 0 0 0 0"/></actuator>
</mujoco>
"""

Workload = Callable[[], None]


def our_vector(url: str, actions: np.ndarray) -> Workload:
    envs = gymnasium.make_vec("worldsim/Reach-v0", ENVS, base_url=url)
    envs.reset(seed=0)

    def run() -> None:
        for step_actions in actions:
            envs.step(step_actions)

    return run


def mujoco_rollout(actions: np.ndarray, steps_per_call: int) -> Workload:
    """A policy needs one step per call. Open-loop rollouts can take all their steps in one."""
    model = mujoco.MjModel.from_xml_string(PUSHED_BALL)
    datas, pool = [mujoco.MjData(model) for _ in range(THREADS)], rollout.Rollout(nthread=THREADS)
    physics = mujoco.mjtState.mjSTATE_FULLPHYSICS
    start = np.empty(mujoco.mj_stateSize(model, physics))
    mujoco.mj_getState(model, datas[0], start, physics)
    calls = [np.ascontiguousarray(c.swapaxes(0, 1), float) for c in np.split(actions, STEPS // steps_per_call)]
    models, states, out = [model] * ENVS, np.tile(start, (ENVS, 1)), np.empty((ENVS, steps_per_call, start.size))

    def run() -> None:
        for controls in calls:
            pool.rollout(models, datas, states, controls, skip_checks=True, nstep=steps_per_call, state=out)
            states[:] = out[:, -1]
        assert abs(states[:, 3] - 0.1).max() < 0.02, "the balls must stay on the plane"

    return run


def our_single(url: str, actions: np.ndarray) -> Workload:
    env = gymnasium.make("worldsim/Reach-v0", base_url=url)
    env.reset(seed=0)

    def run() -> None:
        for action in actions[0]:
            if any(env.step(action)[2:4]):
                env.reset()

    return run


def our_json_batch(url: str) -> Workload:
    trainer = BatchTrainer(url)
    ids = trainer.create(32)
    never_resting = {"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1, "restitution": 1}
    trainer.inject(ids, [never_resting])

    def run() -> None:
        for _ in range(5):
            trainer.step(ids, 20)

    return run


def main() -> None:
    actions = np.random.default_rng(0).uniform(-1, 1, (STEPS, ENVS, 2)).astype(np.float32)
    with worldsim.launch(threads=THREADS) as client:
        workloads = {
            f"WorldSim, {ENVS} environments": (our_vector(client.base_url, actions), STEPS * ENVS),
            "mujoco.rollout, 1 step a call": (mujoco_rollout(actions, 1), STEPS * ENVS),
            f"mujoco.rollout, {STEPS} steps a call": (mujoco_rollout(actions, STEPS), STEPS * ENVS),
            "WorldSim, one environment": (our_single(client.base_url, actions), ENVS),
            "WorldSim, JSON, 32 worlds x 20 ticks": (our_json_batch(client.base_url), 5 * 32 * 20),
        }
        rates: dict[str, list[float]] = {name: [] for name in workloads}
        for _ in range(ROUNDS):  # in turns, so that a busy spell of the machine hits them all
            for name, (run, steps) in workloads.items():
                start = time.perf_counter()
                run()
                rates[name].append(steps / (time.perf_counter() - start))
    print(f"{THREADS} threads, MuJoCo {mujoco.__version__}, median of {ROUNDS} rounds")
    for name, measured in rates.items():
        rate = statistics.median(measured)
        print(f"{name:40}{rate:12,.0f} steps/s{1e6 / rate:9.2f} us  ({min(measured):,.0f} to {max(measured):,.0f})")


if __name__ == "__main__":
    main()
