import io

import numpy as np
import pytest
from PIL import Image

from worldsim import WorldSimError, WorldSimWarning


@pytest.fixture
def world(client):
    with client.new_world() as made:
        yield made


def test_bodies_can_be_read_pushed_set_and_removed(world):
    world.apply({"type": "set_gravity", "g": np.zeros(3)})
    ball = world.spawn_sphere(np.array([0, 2, 0], np.float32), 0.1, mass=2, name="ball")
    crate = world.spawn_box((1, 1, 1), (0.1, 0.2, 0.3), material="wood", angvel=(0, np.pi, 0))
    world.spawn_capsule((-1, 1, -1), 0.1, 0.2)
    ball.apply_force((1, 0, 0), ticks=60)
    state = world.step(60)
    assert (state.tick, world.tick, world.time, world.hash) == (60, 60, state.time, state.hash)
    assert world.body("ball").pos == pytest.approx([0.25, 2, 0])
    assert ball.vel == pytest.approx([0.5, 0, 0])
    assert crate.quat == pytest.approx([0, 1, 0, 0], abs=1e-6)
    assert crate.angvel == pytest.approx([0, np.pi, 0])
    assert state.bodies.pos.shape == (3, 3)
    assert state.bodies["mat_id"].tolist() == [0, 3, 0]
    assert world.totals()["momentum"] == pytest.approx([1, 0, 0])
    ball.remove()
    crate.set(pos=(0, 3, 0))
    assert crate.pos.tolist() == [0, 3, 0]
    with pytest.raises(LookupError, match="no body with id"):
        _ = ball.pos


def test_water_heat_and_point_masses(client):
    with client.new_world({"systems": {"nbody": {"enabled": True}, "heat": {"res": [4, 5, 6]}}}) as world:
        world.spawn_fluid((0, 1, 0), 0.1)
        world.spawn_fluid_box((1, 0.1, 1), (1.2, 0.3, 1.2))
        assert [world.spawn_nbody((1, 2, 3), 5), world.heat_source((1.5, 0.4, -1.7), 0.1, 1e6).id] == [1, 2]
        world.step()
        assert world.fluid.vel[:, 1].mean() == pytest.approx(-9.80665 / 60, rel=0.01)
        assert world.nbody.pos.tolist() == [[1, 2, 3]]
        assert np.unravel_index(world.temperature.argmax(), (6, 5, 4)) == (0, 0, 3)
        assert world.probe((1.5, 0.4, -1.7)) == pytest.approx(world.temperature.max())
        with pytest.raises(ValueError, match="fluid=True"):
            _ = world.step().fluid


def test_forks_and_snapshots_have_the_same_future(world):
    ball = world.spawn_sphere((0, 2, 0), 0.1, vel=(1, 0, 0))
    saved = world.snapshot()
    with world.fork() as child:
        future = child.step(10_050).hash
        assert (world.tick, child.tick) == (0, 10_050)
        assert child.body(ball).pos[1] < 0.11 < ball.pos[1]
    world.step(7)
    world.restore(saved)
    assert world.step(10_050).hash == future


def test_nothing_is_passed_over_in_silence(world):
    with pytest.raises(WorldSimError, match=r'velocity.*nearest is "vel"'):
        world.spawn_sphere((0, 1, 0), 0.1, velocity=(1, 0, 0))
    with pytest.raises(WorldSimError, match=r"systems\.nbody\.enabled is false"):
        world.spawn_nbody((0, 1, 0), 1)
    with pytest.raises(ValueError, match="ticks is -1"):
        world.step(-1)
    with pytest.raises(KeyError, match="no column 'x'"):
        world.bodies["x"]
    with pytest.warns(WorldSimWarning, match="outside the container") as warned:
        world.spawn_sphere((0, 9, 0), 0.1)
    assert warned[0].filename == __file__
    assert (world.tick, len(world.bodies), len(dict(world.bodies))) == (0, 1, 18)
    with pytest.raises(AttributeError):
        world.gravity = (0, 0, 0)


def test_scenes_load_paused_and_spawned(client, root):
    for scene in (root / "examples/orbit.wdl", (root / "examples/orbit.wdl").read_text()):
        with client.load_scene(scene) as world:
            assert (world.nbody.n, world.tick, client.state(world.id)["paused"]) == (2, 0, True)
    with pytest.warns(WorldSimWarning, match="skipped"):
        assert client.load_scene({"entities": [{"a": {}, "b": {"radius": -1}}]}).bodies.n == 1
    with pytest.raises(ValueError, match="pathlib"):
        client.load_scene("examples/orbit.wdl")


def test_picture(world, tmp_path):
    empty = world._repr_png_()
    world.spawn_sphere((0, 1, 0), 0.5)
    assert world._repr_png_() != empty
    world.picture(64, 48, yaw=90).save(tmp_path / "a.png")
    assert Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())).size == (64, 48)


def test_joints_impulses_and_contacts(world):
    wheel = world.spawn_cylinder((0, 2, 0), 0.3, 0.05, mass=2)
    crate = world.spawn_box((1, 0.2, 1), (0.2, 0.2, 0.2), mass=5)
    world.add_joint("revolute", wheel, axis=(0, 1, 0), name="axle").set_motor(torque=0.09)
    world.step(60)
    assert (world.joint("axle").velocity, world.joint("axle").position) == pytest.approx((1, 0.5), abs=0.005)
    assert [(contact["a"], contact["wall"]) for contact in world.contacts()] == [(crate.id, "-y")] * 4
    assert sum(contact["force"][1] for contact in world.contacts()) == pytest.approx(5 * 9.80665, rel=1e-3)
    crate.apply_impulse((0, 10, 0))
    assert crate.vel[1] == pytest.approx(2)
    wheel.remove()
    with pytest.raises(KeyError, match="no joint is named 'axle'"):
        world.joint("axle")


def test_a_tank_is_filled_heated_and_frozen(client):
    tank = {"min": [0, 0, 0], "max": [0.5, 0.6, 0.5]}
    with client.new_world({"bounds": tank, "systems": {"heat": {"alpha": 2e-5, "volumetric_capacity": 1200}}}) as world:
        inlet = world.add_emitter((0.25, 0.4, 0.25), 0.08, 0.025, temperature=303.15, name="inlet")
        world.step(120)
        world.source("inlet").set(flow=0)
        world.step(120)
        assert inlet.state()["volume"] == pytest.approx(0.05, rel=0.01)
        assert world.probe((0.25, 0, 0.25), "height") == pytest.approx(0.2, abs=0.02)
        assert world.fluid["temperature"].mean() == pytest.approx(303.15, abs=0.05)

        world.heat_source((0.25, 0.1, 0.25), 0.1, 1).set(power_watts=500)
        world.freeze_flow(dt=60)
        world.step(60)
        assert world.totals()["thermal_energy"] == pytest.approx(inlet.state()["heat"] + 500 * 3600, rel=1e-3)
