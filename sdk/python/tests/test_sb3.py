import importlib.util
import sys
import types

import numpy as np
import pytest
from gymnasium.spaces import Discrete

from worldsim.gym import Task


@pytest.fixture
def vec_env(missing, monkeypatch):
    """The adapter needs only the library's base class. Without PyTorch, that is loaded by itself."""
    library = importlib.util.find_spec("stable_baselines3")
    if library is None:
        missing("stable-baselines3")
    if importlib.util.find_spec("torch") is None:
        for inner in ("", ".common", ".common.vec_env"):
            package = types.ModuleType(library.name + inner)
            package.__path__ = [library.submodule_search_locations[0] + inner.replace(".", "/")]
            monkeypatch.setitem(sys.modules, package.__name__, package)
    return importlib.import_module("worldsim.gym.sb3").TaskVecEnv


def test_endings_follow_the_librarys_conventions(vec_env):
    counter = Task({}, Discrete(2), {"n": "n + action"}, ["n"], "n", "n >= 2", {"n": "0"}, max_steps=2)
    envs = vec_env(counter, 2)
    envs.reset()
    assert not envs.step(np.array([1, 0]))[2].any()
    observations, rewards, dones, infos = envs.step(np.array([1, 1]))
    assert (observations.tolist(), rewards.tolist(), dones.tolist()) == ([[0], [0]], [2, 1], [True, True])
    assert [(info["terminal_observation"][0], info["TimeLimit.truncated"]) for info in infos] == [(2, False), (1, True)]
    assert not envs.has_attr("action_masks")
    envs.close()


def test_registered_id_is_seeded_and_drawn(vec_env):
    envs = vec_env("worldsim/Reach-v0", 2, render_mode="rgb_array")
    envs.seed(4)
    first, second = envs.reset(), envs.reset()
    envs.seed(5)
    assert envs.reset()[0].tolist() == first[1].tolist() != second[1].tolist()
    assert envs.render().shape == (720, 480, 3)
    envs.close()
