import gymnasium
import numpy as np
import pytest

import worldsim
import worldsim.gym
from worldsim import racing


@pytest.fixture
def track(client):
    with client.load_scene(racing.TRACK) as world:
        yield world


def test_the_handle_drives_and_expressions_agree_with_the_state(client):
    with client.new_world({"dt": 0.02, "bounds": {"min": [-50, 0, -50], "max": [50, 5, 50]}}) as world:
        car = world.spawn_vehicle((0, 0.502, 0), name="car", drag=0, finish={"pos": [0, 0, 13.5], "radius": 1})
        car.drive(up=True)
        names = ["speed_kmh", "finish_time", "suspension_lengths", "inputs", "wheel_contacts"]
        (ended,) = world.rollouts([[]], 110, measure={name: f"vehicle('car').{name}" for name in names})
        world.step(110)
        state = world.vehicle("car").state()
        assert state["speed_kmh"] == pytest.approx(3.6 * 2.2 * 5000 / 800, rel=0.01)
        assert state["finish_time"] == pytest.approx(2, abs=0.03)  # 12.5 m = a·t²/2
        assert ended["measures"] == {
            "speed_kmh": state["speed_kmh"],
            "finish_time": state["finish_time"],
            "suspension_lengths": [wheel["suspension_length"] for wheel in state["wheels"]],
            "inputs": [1, 0, 0, 0, 0],
            "wheel_contacts": [1, 1, 1, 1],
        }
        car.remove()
        with pytest.raises(LookupError, match="no vehicle"):
            car.state()


def test_the_gallery_has_the_packages_track(client, track, root):
    with client.load_scene(root / "examples" / "race-track.wdl") as gallery:
        assert gallery.hash == track.hash


def test_a_simple_driver_finishes_the_race_environment(client):
    env = gymnasium.make("worldsim/Race-v0", base_url=client.base_url)
    seen, _ = env.reset(seed=1)
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        turn = np.arctan2(seen[0], seen[1])
        action = np.array([seen[3] < 9, turn < -0.1, 0, turn > 0.1, 0], np.float32)
        seen, reward, terminated, truncated, _ = env.step(action)
        total += reward
    assert terminated
    assert 120 < total < 190  # about the course's 139 m
    env.reset(seed=1)
    assert abs(sum(env.step(np.zeros(5, np.float32))[1] for _ in range(20))) < 0.01
    env.close()


def test_search_makes_a_slow_lap_faster_and_it_replays_from_the_start(track):
    start, slow = track.hash, racing.cautious_lap(track, speed_kmh=30)
    laps = list(racing.improve(track, slow, seed=3, tries=16))
    assert laps[-1].time < 0.95 * slow.time
    assert track.hash == start
    search = racing.improve(track, slow, seed=3, tries=16)
    assert next(search) == laps[0]
    search.close()
    track.apply(*racing.lap_events(laps[-1].inputs))
    track.step(racing.BEAT * len(laps[-1].inputs))
    assert track.vehicle("car").state()["finish_time"] == laps[-1].time


def test_a_lap_that_cannot_end_is_refused(track):
    with pytest.raises(ValueError, match="max_beats is 3"):
        racing.cautious_lap(track, max_beats=3)
    track.spawn_vehicle((0, 0.5, -20), name="stray")
    with pytest.raises(ValueError, match="'stray' has no finish"):
        racing.cautious_lap(track, "stray")
    with pytest.raises(worldsim.WorldSimError, match="wheelbase"):
        track.spawn_vehicle((0, 1, 0), wheelbase=-1)
