import math
import struct
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import worldsim
import worldsim.gym
from worldsim.robotics import Robot, from_urdf, predict

G = 9.81
TETRAHEDRON = [(0, 0, 0), (0.3, 0, 0), (0, 0.3, 0), (0, 0, 0.3)]
URDF = """<robot name="r"><link name="base"/><link name="arm">
<visual><geometry><mesh filename="package://kit/meshes/seen.stl"/></geometry></visual>
<collision><geometry><mesh filename="package://kit/meshes/arm.stl"/></geometry></collision>
<collision><geometry><mesh filename="../secret.txt"/></geometry></collision></link>
<joint name="j" type="revolute"><parent link="base"/><child link="arm"/>
<limit lower="-1" upper="1" effort="50"/></joint>
</robot>"""


@pytest.fixture
def urdf(tmp_path):
    faces = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]
    stl = b"".join(struct.pack("<12x9f2x", *(x for corner in face for x in TETRAHEDRON[corner])) for face in faces)
    for name in ("meshes/arm.stl", "meshes/seen.stl", "secret.txt", "urdf/r.urdf"):
        (tmp_path / "kit" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "kit" / name).write_bytes(
            URDF.encode("utf-16") if "urdf" in name else struct.pack("<80xI", 4) + stl
        )
    return tmp_path / "kit/urdf/r.urdf"


def test_robot_from_a_path_with_its_meshes(client, urdf):
    assert list(worldsim.robot_source(urdf)["files_base64"]) == ["package://kit/meshes/arm.stl"]
    with client.new_world() as world:
        with pytest.warns(worldsim.WorldSimWarning, match="secret|mass"):
            arm = world.spawn_robot(urdf, (0, 1, 0), name="arm", sensors=[{"name": "imu", "kind": "imu", "of": "arm"}])
        arm.set_controls(position={"j": 0.5})
        world.step(60)
        assert (world.robot("arm").qpos, world.bodies["m"][1]) == (pytest.approx([0.5], abs=1e-4), pytest.approx(4.5))
        assert arm.sensor("imu")[:3] == pytest.approx([0, G * math.sin(0.5), G * math.cos(0.5)], abs=0.01)
        with pytest.raises(worldsim.WorldSimError, match='no joint "k"'):
            arm.set(qpos={"k": 1})
        with pytest.raises(worldsim.WorldSimError, match="qpos"):
            arm.link("arm").set(pos=(0, 0, 0))
        arm.remove()
        assert len(world.bodies["id"]) == 0


def test_panda_reaches_where_it_has_been(client, root, missing):
    path = root.parent / "shared/data/robots/panda.urdf"
    if not path.exists():
        missing("the published robot files")
    with pytest.warns(worldsim.WorldSimWarning):
        panda = client.robot_model(path)
    ranges = np.array(panda.dynamics()["joint_ranges"])
    for qpos in np.random.default_rng(1).uniform(*ranges.T, (20, len(ranges))):
        state = panda.dynamics(qpos)
        hand = state["bodies"].index("panda_hand")
        found = panda.ik("panda_hand", state["body_pos"][hand], orientation=state["body_quat"][hand])
        assert found["reached"]
        assert panda.dynamics(found["qpos"])["body_pos"][hand] == pytest.approx(state["body_pos"][hand], abs=1e-6)
        assert (ranges[:, 0] <= found["qpos"]).all()
        assert (found["qpos"] <= ranges[:, 1]).all()
        step = 1e-6 * np.linspace(-1, 1, len(qpos))
        moved = np.subtract(panda.dynamics(qpos + step)["body_pos"][hand], state["body_pos"][hand])
        assert panda.jacobian("panda_hand", qpos)["linear"] @ step == pytest.approx(moved, abs=1e-10)


def test_ant_has_the_spaces_and_the_reward_of_gymnasiums(client):
    env = gymnasium.make("worldsim/Ant-v0", base_url=client.base_url)
    assert env.observation_space == gymnasium.spaces.Box(-np.inf, np.inf, (105,), np.float64)
    assert env.action_space == gymnasium.spaces.Box(-1, 1, (8,), np.float32)
    with pytest.warns(UserWarning, match="infinity"):
        check_env(env.unwrapped, skip_render_check=True)
    first, _ = env.reset(seed=1)
    assert first[0] == pytest.approx(0.75, abs=0.1)
    assert 0 < np.abs(first[5:13]).max() <= 0.1
    assert not first[27:].any()
    for _ in range(200):
        observation, reward, terminated, _, _ = env.step(np.full(8, 0.001, np.float32))
    touches = observation[27:].reshape(13, 6)
    assert touches[:, 5] == pytest.approx([0] + [0, 0, 1] * 4)  # the feet, each with over 1 N
    assert (reward, terminated) == (pytest.approx(1 - 0.5 * 8e-6 - 5e-4 * (touches**2).sum(), abs=1e-3), False)
    env.close()


def arm_of(shoulder=None, elbow=None):
    robot = Robot("arm")
    upper = robot.base(mass=1).link(length=0.3, mass=0.25, name="upper")
    fore = upper.link(length=0.2, mass=0.15, name="fore")
    fore.tip(name="tip")
    for link, name, torque in ((upper, "shoulder", shoulder), (fore, "elbow", elbow)):
        joint = link.joint("revolute", axis="y", range=(-90, 90), initial=20, name=name)
        if torque:
            joint.servo(stall_torque=torque)
    return robot


def test_arm_falls_unpowered_and_holds_with_servos():
    limp, held = arm_of().build().simulator(), arm_of(2.5, 1).build().simulator()
    limp.step(2000)
    held.step(2000)
    assert limp.joint_angle("shoulder") == pytest.approx(math.pi / 2, abs=1e-3)
    sag = abs(predict.holding_torque(held.model, {"shoulder": math.degrees(held.qpos[0])})["shoulder"]) / 2.5 * 0.105
    assert held.joint_angle("shoulder") == pytest.approx(math.radians(20) + sag, abs=1e-3)
    held.ctrl[held.actuator_id("servo1")] = -1
    held.step(100)
    assert -2 * math.pi < held.joint_velocity("shoulder") < -2  # it cannot pass its 60 rpm
    pose = {name: math.degrees(held.joint_angle(name)) for name in ("shoulder", "elbow")}
    assert held.site_pos("tip") == pytest.approx(predict.forward_kinematics(held.model, pose, "tip"))


def test_loads_and_reach_match_closed_forms():
    model = arm_of(2.5, 1).build()
    shoulder, elbow = predict.worst_case_torque(model)
    assert (shoulder.required, elbow.required) == pytest.approx((G * (0.25 * 0.15 + 0.15 * 0.4), G * 0.15 * 0.1))
    assert (shoulder.available, shoulder.margin, shoulder.actuator) == (2.5, 2.5 / shoulder.required, "servo1")
    assert predict.payload_capacity(model, "fore") == pytest.approx((2.5 - shoulder.required) / (G * 0.4))
    assert predict.payload_capacity(model, "tip") == pytest.approx((2.5 - shoulder.required) / (G * 0.5))
    pose = predict.solve_ik(model, "tip", [0.3, 0, 0.35])
    assert predict.forward_kinematics(model, pose, "tip") == pytest.approx([0.3, 0, 0.35], abs=1e-6)
    assert predict.solve_ik(model, "tip", [0.3, 0.1, 0.35]) is None
    with pytest.raises(KeyError, match="upper"):
        predict.solve_ik(model, "toe", [0, 0, 0])


def test_build_reports_every_problem_at_once():
    weak = arm_of(0.05, 0.01).build()
    assert [(each.code, each.location) for each in weak.warnings] == [("PHY006", "servo1"), ("PHY006", "servo2")]
    assert "0.05 N·m" in weak.summary()
    assert "0.96 (19.1x)" in weak.summary()
    robot = Robot("twins")
    base = robot.base()
    for _ in range(2):
        base.link(length=0.1, mass=0.1, name="same").joint(name="j")
    assert [each.code for each in robot.diagnose()] == ["SPC001", "SPC001"]
    with pytest.raises(ValueError, match="mass is -1"):
        base.link(length=1, mass=-1)
    with pytest.raises(TypeError, match="no option 'rpm'"):
        base.joint().servo(stall_torque=1, rpm=3)


def test_tuned_gains_hold_in_a_loop_that_runs_them():
    robot = Robot("motor")
    link = robot.base().link(length=0.3, mass=0.25)
    link.joint(axis="y", range=(-90, 90), name="j").motor(kt=0.021, supply_volts=12, gear_ratio=50, name="m")
    model = robot.build()
    tuned = predict.tune_pid(model, "j", "m", target=40, duration=1.5, rounds=2)
    weak = predict.predict_step_response(model, "j", "m", predict.PIDGains(0.005), target=40, duration=1.5)
    assert tuned.acceptable
    assert tuned.settling_time < 0.4
    assert not weak.acceptable
    sim, angles, integral, last = model.simulator(), [], 0, 40
    for _ in range(100):
        angles.append(math.degrees(sim.joint_angle("j")))
        error, gains = 40 - angles[-1], tuned.gains
        effort = gains.kp * error + gains.kd * (error - last) * 100
        integral += error / 100 * (abs(effort + gains.ki * integral) < 1)
        sim.ctrl[0], last = np.clip(effort + gains.ki * integral, -1, 1), error
        sim.step(10)
    trace = {"time": np.arange(100) / 100, "j.angle_deg": angles}
    gap = predict.verify(tuned, trace)
    assert gap.held
    assert abs(gap.settling_error) <= 0.02
    assert not predict.verify(weak, trace).held


@pytest.mark.filterwarnings("ignore::worldsim.WorldSimWarning")
def test_imported_robot_takes_parts(urdf):
    model = from_urdf(Path(urdf)).bind_servo("j", stall_torque=20).build()
    assert model.actuator_names == ["servo1"]
    assert predict.worst_case_torque(model)[0].available == 20
    assert from_urdf(urdf).bind_servo("k", stall_torque=20).diagnose().codes() == {"SPC002"}
