import csv
import math
import struct

import av
import pytest

import worldsim
from worldsim.robotics import (
    Board,
    Robot,
    Scenario,
    capabilities,
    describe,
    explain,
    from_mjcf,
    predict,
    run_firmware,
    save_frames,
)
from worldsim.robotics._attach import attach_event
from worldsim.robotics._stream import BoardStream
from worldsim.robotics.gui import Dashboard, InputScript

ESP = Board("esp32")


def servo_arm(joint="shoulder"):
    robot = Robot("arm", board=ESP)
    link = robot.base(mass=1.0).link(length=0.3, mass=0.25, name="upper")
    link.joint("revolute", axis="y", range=(-90, 90), name=joint).servo(ESP.pwm(13), stall_torque=2.5)
    link.camera(name="eye", width=32, height=24)
    return robot.build()


def motor_arm():
    robot = Robot("arm", board=ESP)
    joint = robot.base().link(length=0.3, mass=0.25, name="upper").joint("revolute", axis="y", name="shoulder")
    joint.motor(pwm=ESP.pwm(13), dir_pins=[ESP.gpio(14)], gear_ratio=50, name="drive")
    joint.potentiometer(ESP.adc(34), name="pot")
    return robot.build()


HOLD = """
from machine import Pin, PWM
import utime

def main():
    servo = PWM(Pin(13), freq=50)
    servo.duty_us(2000)
    utime.sleep_ms(800)
    log("at 45 degrees")
"""

CONTROL = """
from machine import ADC, Pin, PWM
import utime

pwm, reverse, pot, total = PWM(Pin(13), freq=20000), Pin(14, Pin.OUT), ADC(Pin(34)), 0
while True:
    error = tunable("target", 40, -90, 90) - (pot.read() / 4096 - 0.5) * 360
    total += error / 200
    drive = max(-1, min(1, {kp} * error + {ki} * total))
    reverse.value(drive < 0)
    pwm.duty_u16(int(abs(drive) * 65535))
    utime.sleep_ms(5)
"""
GOOD = CONTROL.format(kp=0.05, ki=0.15)


def test_servo_holds_where_its_pulse_says_less_its_sag():
    run = run_firmware(servo_arm(), HOLD, duration=3)
    angle = run.sim.joint_angle("shoulder")
    sag = 0.25 * 9.81 * 0.15 * math.sin(angle) / (2.5 / 0.105)
    assert angle == pytest.approx(math.radians(45) + sag, abs=3e-4)  # a step of its PWM is 5e-4 rad
    assert [(round(each.time, 3), each.text) for each in run.logs] == [(0.8, "at 45 degrees")]
    assert (run.ok, run.sim_time, list(run.diagnostics)) == (True, pytest.approx(3), [])
    assert "at 45 degrees" in run.summary()


def test_servo_with_no_pulses_is_limp_and_one_with_wrong_ones_says_so():
    too_short = HOLD.replace("freq=50", "freq=5000").replace("2000", "100")
    run = Scenario(servo_arm(), too_short, duration=3).start_at(shoulder=45).run().run
    assert math.degrees(run.sim.joint_angle("shoulder")) > 70
    assert "100 µs" in run.diagnostics[0].message
    assert explain(run.diagnostics[0].code)


def scenario_of(firmware, **options):
    scenario = Scenario(motor_arm(), firmware, duration=4, **options)
    return scenario.assert_settles("shoulder.angle_deg", target=40, within=2, by=2.5)


def test_bad_gains_fail_with_their_numbers():
    assert scenario_of(GOOD).run().passed
    report = scenario_of(CONTROL.format(kp=0.005, ki=0)).run()
    at_deadline = report.series("shoulder.angle_deg")[list(report.time).index(2.5)]
    assert not report.passed
    assert report.summary().startswith("FAILED")
    assert f"still {abs(at_deadline - 40):.4g} off; it is {at_deadline:.4g} at 2.5 s" in report.summary()


def test_push_and_payload_load_the_joint_as_statics_says():
    scenario = Scenario(servo_arm(), HOLD, duration=3).disturb(body="upper", at=1, force=(1, 0, 2), duration=1)
    report = scenario.payload(body="upper", mass=0.1, at=2).run()
    for second, (along, down) in enumerate([(0, 0.25 * 9.81), (1, 0.25 * 9.81 - 2), (0, 0.35 * 9.81)], 1):
        torque, angle = (report.series(name)[200 * second - 1] for name in ("servo1.force", "shoulder.angle"))
        assert torque == pytest.approx(-0.15 * (along * math.cos(angle) + down * math.sin(angle)), rel=1e-3)


def test_every_kind_of_check_can_pass_and_fail():
    def verdicts(slack):
        angle, scenario = "shoulder.angle_deg", Scenario(servo_arm(), HOLD, duration=2)
        scenario.disturb(body="upper", at=1, torque=(0, 2, 0), duration=0.2).assert_never_exceeds(angle, 48 + 4 * slack)
        scenario.assert_recovers(angle, target=45, within=slack, at=1, by=2).assert_final(
            angle, equals=45, tolerance=slack
        )
        return [
            each.passed
            for each in scenario.assert_stays_within(angle, target=45, tolerance=slack, after=1.8).run().checks
        ]

    assert (verdicts(2), verdicts(0.1)) == ([True] * 4, [False] * 4)


def test_seed_sets_the_noise_and_recorded_inputs_repeat_a_run():
    def run(**options):
        return run_firmware(motor_arm(), GOOD, duration=3, **options)

    tuned = run(inputs=InputScript().tune(0.5, "target", -20).tune(0, "pot.flaws", 2))
    assert tuned.signals["shoulder.angle_deg"] == pytest.approx(-20, abs=1)
    assert run(inputs=tuned.inputs.to_script()).trajectory_hash == tuned.trajectory_hash
    assert run(inputs=tuned.inputs.to_script(), seed=1).trajectory_hash != tuned.trajectory_hash


def test_input_that_cannot_be_applied_fails_the_scenario_by_name():
    report = scenario_of(GOOD, inputs=InputScript().tune(1, "targt", 0)).run()
    assert (report.passed, report.failures) == (False, [])
    assert '"targt"; the tunables are ["target" "pot.flaws"]' in report.summary()


def test_on_step_sees_every_tick_and_changes_nothing():
    model, seen = motor_arm(), []
    run = run_firmware(model, GOOD, duration=0.05, on_step=lambda t, run: seen.append((t, run.sim.time)))
    assert [t for t, _ in seen] == pytest.approx([k * model.timestep for k in range(1, run.sim.steps + 1)])
    assert all(t == pytest.approx(time) for t, time in seen)
    assert run.sim.world.hash == run_firmware(model, GOOD, duration=0.05).sim.world.hash


def test_firmware_that_fails_before_any_call_still_gives_a_report():
    report = scenario_of("raise ValueError('oops')").measure("drive.ctrl", target=1, tolerance=1).run()
    assert (report.passed, list(report.time)) == (False, [0])
    assert "oops" in report.summary()


@pytest.mark.parametrize("duration", [1, 1.0004])
def test_trace_ends_where_the_run_does(duration):
    scenario = Scenario(servo_arm(), HOLD, duration=duration, record_hz=30)
    report = scenario.assert_settles("shoulder.angle_deg", target=45, within=3, by=duration).run()
    assert (report.passed, list(report.time[-2:])) == (True, [0.99, 1])
    assert report.series("shoulder.angle")[-1] == report.run.sim.joint_angle("shoulder")


def test_firmwares_tunable_can_be_set_at_the_start():
    run = run_firmware(motor_arm(), GOOD, duration=3, inputs=InputScript().tune(0, "target", -20))
    assert run.signals["shoulder.angle_deg"] == pytest.approx(-20, abs=1)
    assert [(each.t, each.value) for each in run.inputs] == [(0, -20)]


def meddled_with(meddle):
    return run_firmware(motor_arm(), GOOD, duration=0.05, on_step=lambda t, run: t == 0.012 and meddle(run.sim))


@pytest.mark.parametrize(
    ("meddle", "words"),
    [
        (lambda sim: sim.world.delete(), "no world"),
        (lambda sim: sim.world.step(20), "at tick 12, and it is at 32"),
        (lambda sim: sim.reset(), "no board"),
        (lambda sim: sim.world.apply({"type": "remove", "target": {"name": "robot"}}), "robot was removed"),
        (lambda sim: sim.world.apply({**attach_event(sim.model, ESP), "parts": []}), "board was replaced"),
    ],
)
def test_world_that_is_taken_from_under_a_run_ends_it_and_leaves_the_trace(meddle, words):
    run = meddled_with(meddle)
    assert (run.failure.code, list(run.time)) == ("RUN011", [0, 0.005, 0.01])
    assert words in run.summary()


def test_input_that_no_script_could_hold_does_not_lose_the_run():
    event = {"type": "board_input", "kind": "pin", "target": "4", "value": 3}
    run = meddled_with(lambda sim: sim.world._post("events", events=[event]))
    assert (run.ok, run.signals["pin.4"]) == (True, 1)
    assert "cannot be recorded: value is 3" in run.summary()


def test_imported_robot_with_a_floating_base_is_traced():
    robot = from_mjcf(
        """<mujoco><worldbody><geom type="plane" size="5 5 1"/><body name="hull" pos="0 0 .2"><freejoint/>
        <geom type="box" size=".1 .1 .05"/><body name="tail" pos=".2 0 0"><joint type="ball"/><geom size=".03"/></body>
        <body name="fin" pos="0 .2 0"><joint name="hip" axis="0 1 0"/><geom size=".03"/></body></body>
        </worldbody></mujoco>""",
        board=ESP,
    )
    robot.bind_servo("hip", ESP.pwm(13), stall_torque=1).bind_imu(robot.add_site("hull"), ESP.i2c0, name="imu")
    report = Scenario(robot.build(), HOLD, duration=1).payload(body="hull", mass=0.1, at=0.5).run()
    assert report.recorder._positions(report.run._joint_kinds)[-1] == report.run.sim.qpos
    assert report.series("hip.angle_deg")[-1] == pytest.approx(45, abs=1)
    assert (report.series("imu.az")[10], report.series("imu.az")[-1]) == pytest.approx((0, 9.81), abs=0.3)
    assert len(set(report.frames(fps=2, width=64, height=48))) == 2


def test_mistakes_are_refused_before_the_run():
    scenario = Scenario(motor_arm(), GOOD, duration=2)
    for mistake, words in [
        (
            lambda: scenario.assert_settles("sholder.angle_deg", target=0, within=1),
            r"nearest are \['shoulder.angle_deg",
        ),
        (lambda: scenario.record("zzz"), r"first are \['shoulder\."),
        (lambda: scenario.assert_recovers("drive.ctrl", target=0, within=1, at=1, by=0.5), "counts from the start"),
        (lambda: scenario.disturb(body="toe", at=1), "'toe'.*'upper'"),
        (lambda: scenario.payload(body="upper", mass=1, at=3), "at is 3; it must be at most the duration"),
        (lambda: run_firmware(motor_arm(), GOOD, duration=-1), "duration is -1"),
        (lambda: run_firmware(motor_arm(), GOOD, duration=1, board="pico"), "wired to 'esp32'"),
    ]:
        with pytest.raises((KeyError, ValueError), match=words):
            mistake()


def test_every_signal_that_capabilities_lists_for_these_parts_is_there():
    listed, there = capabilities()["signals"], Scenario(motor_arm(), GOOD, duration=1).available_signals()
    wanted = [f"shoulder.{name}" for name in listed["<joint>"]] + [f"drive.{name}" for name in listed["<actuator>"]]
    assert {*wanted, "pin.14", "pwm.13", "adc.34"} <= set(there)


def test_slide_has_the_same_signals_in_a_description_a_prediction_and_a_run():
    robot = Robot("lift", board=ESP)
    slide = robot.base().link(length=0.1, mass=0.1).joint("prismatic", axis="x", range=(-1, 1), name="rail")
    slide.motor(pwm=ESP.pwm(13), name="drive")
    model = robot.build()
    run = run_firmware(model, "pass", duration=0.1)
    of_rail = [name for name in run.trace.signals if name.startswith("rail.")]
    assert [name for name in describe(model)["signals"] if name.startswith("rail.")] == of_rail
    resting = predict.predict_step_response(model, "rail", "drive", predict.PIDGains(1), target=0, duration=0.1)
    assert resting.signal == "rail.position"
    assert predict.verify(resting, run).held


def test_dashboard_that_is_used_again_records_each_run_apart(monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    model, dashboard = servo_arm(), Dashboard(speed=0)
    scripts = [InputScript().press(0.01, pin, hold=0.01) for pin in (18, 19)]
    runs = [run_firmware(model, HOLD, duration=0.1, view=dashboard, inputs=script) for script in scripts]
    assert [[event.target for event in run.inputs] for run in runs] == [["18", "18"], ["19", "19"]]
    assert dashboard.events is runs[1].inputs


def test_arguments_that_would_not_act_as_given_are_named(tmp_path):
    model = servo_arm()
    with pytest.warns(worldsim.WorldSimWarning, match="seed is 7, and was ignored"):
        run_firmware(model, HOLD, duration=0.01, sim=model.simulator(), seed=7)
    with pytest.raises(ValueError, match="every is -1; it must be a whole number"):
        save_frames([], tmp_path, every=-1)
    with pytest.raises(ValueError, match="target is 'up'; it must be a finite number"):
        Scenario(model, HOLD, duration=1).measure("shoulder.angle", target="up", tolerance=1)


def test_report_is_written_as_csv_plot_frames_and_video(tmp_path):

    report = Scenario(servo_arm("=cmd"), HOLD, duration=0.5).measure("=cmd.angle_deg", target=45, tolerance=2).run()
    rows = list(csv.DictReader(report.save_csv(tmp_path / "trace.csv").read_text().splitlines()))
    assert [float(row["'=cmd.angle_deg"]) for row in rows] == list(report.series("=cmd.angle_deg"))
    assert len(rows) == 101
    assert list(report.plot(path=tmp_path / "plot.png").axes[0].lines[0].get_xdata()) == list(report.time)
    frames = report.frames(fps=4, width=64, height=48)
    assert len(set(frames)) == len(save_frames(frames, tmp_path)) == 2
    assert struct.unpack(">II", report.camera_frames("eye")[0][16:24]) == (32, 24)
    with av.open(str(report.video(tmp_path / "run.mp4", fps=20, width=64, height=48))) as video:
        assert [frame.width for frame in video.decode()] == [64] * 10


def call(op, unit=0, a=0, b=0):
    return struct.pack("<BBHqq", op, unit, 0, a, b)


def test_calls_of_a_durable_world_outlive_its_server(tmp_path):
    model = servo_arm()
    config, events = model._scene({}, model.timestep)
    with worldsim.launch(data=tmp_path) as client:
        world = client.new_world({**config, "durable": True})
        world.apply(*events, attach_event(model, ESP))
        stream, hashes = BoardStream(world, 0), {}
        for width in (1_000_000, 2_000_000):
            reply, left = stream.exchange(call(6, 13, 50_000) + call(8, 13, width) + call(1, a=100_000_000), 10**12)
            assert (reply[16:18], left) == (b"\0\0", b"")
            hashes[world.tick] = world.hash
        reply, left = stream.exchange(call(2) + call(99), 10**12)
        assert (reply[24:], left) == (b"the operation is 99; it must be from 1 to 21", call(99))
        last = world.hash
        stream.close()
    with worldsim.launch(data=tmp_path) as client:
        reopened = worldsim.World(client, world.id)
        assert reopened.hash == last
        assert len(set(hashes.values())) == 2
        assert reopened.fork(at_tick=min(hashes) + 1).robot("robot").qpos[0] < -0.1


def test_stream_needs_its_upgrade_and_a_board():
    with worldsim.launch() as client:
        world = client.new_world()
        with pytest.raises(worldsim.WorldSimError, match="Upgrade: worldsim-board"):
            client._http.raw("POST", world._path("board", "stream"))
        with pytest.raises(worldsim.WorldSimError, match="400"):
            BoardStream(world, 0)


def test_input_after_the_end_is_not_dropped_in_silence():
    with pytest.warns(worldsim.WorldSimWarning, match="from 2 s on"):
        run_firmware(motor_arm(), GOOD, duration=0.1, inputs=InputScript().tune(2, "target", 0))
