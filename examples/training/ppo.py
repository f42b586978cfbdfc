"""Train PPO on a task of our own: a hand must push a puck to a goal. Then plot the learning curve.

Needs: pip install "./sdk/python[all]" stable-baselines3
"""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Callable

import matplotlib.pyplot as plt
import numpy as np
import torch
from gymnasium.spaces import Box
from PIL import Image
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

from worldsim.gym import Task
from worldsim.gym.sb3 import TaskVecEnv

HAND, PUCK = "body('hand')", "body('puck')"
PUCK_TO_GOAL, HAND_TO_PUCK = f"distance({PUCK}.pos.xz, goal)", f"distance({HAND}.pos, {PUCK}.pos)"

PUSH = Task(
    scene={
        "world": {"bounds": {"min": [-1.2, 0, -1.2], "max": [1.2, 0.3, 1.2]}, "systems": {"rigid": {"restitution": 0}}},
        "entities": [
            {"hand": {"material": "copper", "radius": 0.1, "mass": 2, "friction": 0, "at": [0, 0.1, 0]}},
            {"puck": {"material": "wood", "shape": "box[r=0.12, hy=0.1]", "mass": 0.5, "at": [0.5, 0.1, 0]}},
        ],
    },
    randomize={
        "side": "uniform(0, 2 * pi)",
        f"{PUCK}.pos.xz": "uniform([-0.4, -0.4], 0.4)",
        f"{HAND}.pos.xz": f"{PUCK}.pos.xz + 0.45 * [cos(side), sin(side)]",
        "heading": "uniform(0, 2 * pi)",
        "goal": f"{PUCK}.pos.xz + 0.55 * [cos(heading), sin(heading)]",
    },
    action_space=Box(-1, 1, (2,)),
    actions={f"{HAND}.vel.xz": "action", "before": f"10 * {PUCK_TO_GOAL} + 2 * {HAND_TO_PUCK}"},
    observations=[f"3 * ({PUCK}.pos - {HAND}.pos).xz", f"3 * (goal - {PUCK}.pos.xz)", f"{HAND}.pos.xz"],
    # Progress, and 10 for arriving.
    reward=f"before - (10 * {PUCK_TO_GOAL} + 2 * {HAND_TO_PUCK}) + 10 * ({PUCK_TO_GOAL} < 0.12)",
    terminated=f"{PUCK_TO_GOAL} < 0.12",
    markers=["[goal[0], 0, goal[1]]"],
    ticks_per_step=6,
    max_steps=60,
)

Policy = Callable[[np.ndarray], np.ndarray]


def evaluate(policy: Policy, episodes: int = 512) -> tuple[float, float]:
    """Return the mean return and the share of successes, on seeds that training does not use."""
    envs = PUSH.make_vec(episodes)
    observations, _ = envs.reset(seed=1_000_000)
    returns, arrived, playing = np.zeros(episodes), np.zeros(episodes, bool), np.ones(episodes, bool)
    while playing.any():
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        returns, arrived = returns + rewards * playing, arrived | terminated & playing
        playing &= ~(terminated | truncated)
    envs.close()
    return returns.mean(), arrived.mean()


def film(policy: Policy, path: Path) -> None:
    frames = []
    with PUSH.make(render_mode="rgb_array") as env:
        for seed in range(5):
            observation, over = env.reset(seed=seed)[0], False
            while not over:
                observation, _, terminated, truncated, _ = env.step(policy(observation))
                over = terminated or truncated
                frames.append(Image.fromarray(env.render()))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=100, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--steps", type=int, default=250_000, help="steps to train for")
    parser.add_argument("--out", type=Path, default=Path("pictures"), help="where to save")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)  # the network is small, and the server wants the other cores
    envs = VecMonitor(TaskVecEnv(PUSH, 256))
    model = PPO("MlpPolicy", envs, n_steps=32, batch_size=1024, learning_rate=1e-3, gamma=0.97, seed=0, device="cpu")
    rng = np.random.default_rng(0)

    def trained(observations: np.ndarray) -> np.ndarray:
        return model.predict(observations, deterministic=True)[0]

    chance, lucky = evaluate(lambda observations: rng.uniform(-1, 1, (len(observations), 2)))
    print(f"random policy: return {chance:.2f}, arrives in {lucky:.0%}")
    curve = [(0, *evaluate(trained))]
    while model.num_timesteps < given.steps:
        model.learn(16_384, reset_num_timesteps=False)
        curve.append((model.num_timesteps, *evaluate(trained)))
        print("{:9,} steps: return {:.2f}, arrives in {:.0%}".format(*curve[-1]))
    envs.close()

    steps, returns, _ = np.transpose(curve)
    figure, ax = plt.subplots(figsize=(7, 4), layout="constrained")
    ax.plot(steps / 1000, returns, "o-", label="PPO")
    ax.axhline(chance, color="grey", linestyle="--", label="random policy")
    ax.set(xlabel="thousands of steps", ylabel="mean return of 512 episodes", title="Pushing a puck to a goal")
    ax.legend()
    figure.savefig(given.out / "ppo.png", dpi=110)
    film(trained, given.out / "ppo.gif")
    print(f"wrote ppo.png and ppo.gif in {given.out}")


if __name__ == "__main__":
    main()
