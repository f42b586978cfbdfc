import json
import subprocess

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import worldsim
from worldsim._rotation import unrotated
from worldsim._server import _Process
from worldsim.gym import PolyTrackEnv


@pytest.fixture
def toy(binary, root, tmp_path):
    """A server with a module of our own, whose car finishes after 1,000 frames of Up."""
    subprocess.run(["go", "run", "./tools/toyrace", tmp_path], cwd=root, check=True)
    files = [f"wasm={tmp_path / 'physics.wasm'}", f"assets={tmp_path / 'assets.bin'}", "any-build"]
    server = _Process(["--port=0", "--memory", *(f"--polytrack-{flag}" for flag in files)])
    yield server.url, tmp_path / "toy.track", [f"--{flag}" for flag in files]
    server.stop()


def test_episode_ends_at_the_finish_with_a_recording_that_verifies(toy, binary, tmp_path):
    url, track, flags = toy
    env = gymnasium.make("worldsim/PolyTrack-v0", track=track, base_url=url, frames=300)
    assert env.reset()[1]["state"]["frame"] == 0
    steps = [env.step(np.array([held, 0, 0, 0, 0])) for held in (0, 1, 1, 1, 1)]
    assert [(step[0][10], step[1], step[2]) for step in steps[-2:]] == [(900, 0, False), (1000, 10, True)]
    assert steps[-1][4]["recording"] == env.unwrapped.recording()
    (tmp_path / "run.rec").write_text(steps[-1][4]["recording"])
    command = [binary, "polytrack", "verify", "--json", *flags, "--track", track, "--recording", tmp_path / "run.rec"]
    assert json.loads(subprocess.check_output(command))["finish_frame"] == 1300
    env.close()
    with pytest.raises(worldsim.WorldSimError, match="no race"):
        env.reset()


def test_it_is_an_environment_as_gymnasium_defines_one(toy):
    env = PolyTrackEnv(toy[1].read_text(), base_url=toy[0])
    env.action_space.sample = lambda: np.array([1, 0, 0, 1, 0], np.int8)  # the toy's reset key aborts
    check_env(env, skip_render_check=True)
    with pytest.raises(ValueError, match="five of 0 or 1"):
        env.step([2, 0, 0, 0, 0])


def test_target_is_seen_from_the_car():
    facing_x = [0, 0.5**0.5, 0, 0.5**0.5]
    assert unrotated(facing_x, [3, 1, 0]) == pytest.approx([0, 1, 3])


def test_what_is_missing_is_named(toy, client):
    with pytest.raises(worldsim.WorldSimError, match="--polytrack-wasm"):
        PolyTrackEnv(toy[1], base_url=client.base_url)
    with pytest.raises(worldsim.WorldSimError, match=r"400 bad_track.*cut off"):
        PolyTrackEnv(toy[1].read_text()[:30], base_url=toy[0])
