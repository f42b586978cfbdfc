import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import worldsim
from worldsim.grid import Driver, Param, Simulation


class Life(Simulation):
    params = {"born": Param(3, 0, 8, 1)}  # noqa: RUF012

    def init_grid(self, height, width):
        return np.random.random((1, height, width)) < 0.3

    def step(self, grid, params):
        cells = grid[:, 1:-1, 1:-1]
        around = np.lib.stride_tricks.sliding_window_view(grid, (3, 3), (1, 2)).sum((3, 4)) - cells
        return np.where(cells == 1, (around == 2) | (around == 3), around == params["born"])


@pytest.mark.parametrize("generations", [-1, 1.5])
def test_driver_takes_only_whole_generations(client, generations):
    driver = Driver(client, Life(), width=4, height=4)
    with driver.world, pytest.raises(ValueError, match=f"generations is {generations}; it must be a whole number"):
        driver.step(generations)


def test_handle_reads_and_changes_a_grid(client, tmp_path):
    (tmp_path / "glider.rle").write_text("#C é\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!", "utf-16")
    with client.new_world({"systems": {"grid": {"width": 9, "height": 7, "init": "empty"}}}) as world:
        with pytest.warns(worldsim.WorldSimWarning, match="B36/S23"):
            world.grid.load_pattern(tmp_path / "glider.rle", at=(1, 1))
        start = world.grid.cells()
        world.step(8)
        assert np.array_equal(world.grid.cells(), np.roll(start, (2, 2), (1, 2)))
        assert np.array_equal(world.grid.cells(at_tick=4, stride=2), np.roll(start, (1, 1), (1, 2))[:, ::2, ::2])
        assert (world.grid.population, "B36/S23:T9,7" in world.grid.rle()) == (5, True)
        world.grid.reset(rule="gray_scott", init="empty")
        world.grid.paint(0, 0, radius=1, value=0.25)
        world.grid.set_params(dt=0.5)
        assert (world.grid.mass, world.grid.params["dt"]) == (1.25, 0.5)
        with pytest.raises(ValueError, match=r"must be \(2, 7, 9\)"):
            world.grid.set_cells(np.zeros((2, 9, 7)))
        with pytest.raises(worldsim.WorldSimError, match="2 in channel 0, row 0"):
            world.grid.set_cells(np.full((2, 7, 9), 2))


@pytest.mark.parametrize("boundary", ["torus", "dead"])
def test_rule_in_python_matches_the_built_in_one_and_replays(client, boundary):
    size = {"width": 31, "height": 20, "boundary": boundary}
    driver = Driver(client, Life(), **size)
    with driver.world as world, client.new_world({"systems": {"grid": size}}) as built_in:
        built_in.grid.set_cells(world.grid.cells())
        for each, step in ((world, driver.step), (built_in, built_in.step)):
            step(5)
            each.grid.paint(3, 3)
            step(5)
        assert world.grid.population > 20
        for tick in (7, 10):
            assert np.array_equal(world.grid.cells(at_tick=tick), built_in.grid.cells(at_tick=tick))
        world.grid.reset()
        driver.step()
        assert world.grid.population > 20


def test_paint_during_a_generation_is_not_lost(client):
    class Meddled(Simulation):
        def step(self, grid, params):
            if not grid.any():
                driver.world.grid.paint(1, 1, radius=0)
            return grid[:, 1:-1, 1:-1] / 2

    driver = Driver(client, Meddled(), width=4, height=4)
    with driver.world as world:
        driver.step(2)
        assert (world.tick, world.grid.mass) == (2, 0.25)


def test_command_runs_a_file_and_refuses_early(root, tmp_path):
    def run(*flags):
        command = [sys.executable, "-m", "worldsim.grid", "--sim", root / "examples/grids/brians_brain.py", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    small = ["--width=40", "--height=30", "--steps=6", "--json"]
    first, again, other = (
        json.loads(run(*small, flag).stdout) for flag in ("--output=a.gif", "--output=a.png", "--seed=1")
    )
    assert first == again != other
    assert (Image.open(tmp_path / "a.gif").n_frames, Image.open(tmp_path / "a.png").size) == (7, (40, 30))
    for flag, code, text in (("--output=a.jpg", 2, ".png"), ("--preset=x", 1, "preset"), ("--params={", 1, "JSON")):
        refused = run(flag)
        assert (refused.returncode, text in refused.stderr, "Traceback" in refused.stderr) == (code, True, False)
