import io
import math
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from worldsim import WorldSimWarning
from worldsim.robotics import Robot, gui, predict, run_firmware
from worldsim.robotics.examples import (
    arm2dof,
    blink,
    camera_arm,
    disturbance,
    pi_vision,
    pid_arm,
    pid_arm_cpp,
    predict_tune,
    voice_arm,
)

pytestmark = pytest.mark.filterwarnings("error::worldsim.WorldSimWarning")


@pytest.fixture(autouse=True)
def writes_only_where_told(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("cwd"))
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    yield
    assert not list(folder.iterdir())


def during(result, signal, start, end):
    return result.series(signal)[(result.time >= start) & (result.time <= end)]


def assert_clean(*runs):
    assert [each for run in runs for each in (*run.model.diagnostics, *run.diagnostics)] == []


def pixels(file):
    return np.asarray(Image.open(file).convert("RGB")).astype(int)


def test_arm2dof_falls_to_its_stop_or_sags_as_its_servo_allows():
    limp, held = arm2dof.main()
    assert_clean(limp, held)
    assert limp.signals["shoulder.angle_deg"] == pytest.approx(90, abs=0.5)
    shoulder, elbow = held.signals["shoulder.angle"], held.signals["elbow.angle"]
    torque = 9.81 * ((0.2 * 0.125 + 0.12 * 0.25) * math.sin(shoulder) + 0.12 * 0.1 * math.sin(shoulder + elbow))
    assert shoulder - math.radians(30) == pytest.approx(torque / 2.5 * 0.105, rel=0.05)


def test_blink_drifts_by_one_call_an_edge():
    run = blink.main()
    assert_clean(run)
    assert run.edge_times(13) == pytest.approx([0.25 * i + 2e-6 * (i + 1) for i in range(12)], abs=1e-9)
    assert [edge.level for edge in run.transitions(13)] == [1, 0] * 6


def test_pid_arm_reaches_both_targets():
    report = pid_arm.main()
    assert_clean(report.run)
    assert during(report, "shoulder.angle_deg", 1.5, 3) == pytest.approx(40, abs=0.4)
    assert during(report, "elbow.angle_deg", 1.5, 3) == pytest.approx(-30, abs=0.4)


def test_pid_arm_loops_at_1_khz():
    source = pid_arm.firmware().replace("sleep_us(912)", "print(ticks_us()); sleep_us(912)")
    assert np.diff([int(line.text) for line in run_firmware(pid_arm.build(), source, duration=0.05).logs]) == (
        pytest.approx(1000, abs=10)
    )


def test_pid_arm_cpp_has_the_same_trajectory(missing):
    if not (shutil.which("g++") or shutil.which("clang++")):
        missing("g++ or clang++")
    python, cpp = pid_arm_cpp.main()
    assert_clean(cpp.run)
    assert (python.run.runtime, cpp.run.runtime) == ("micropython", "native")
    assert np.array_equal(python.series("elbow.angle"), cpp.series("elbow.angle"))
    assert cpp.series("shoulder.angle_deg")[-1] == pytest.approx(40, abs=0.4)


def test_disturbance_leaves_the_band_comes_back_and_carries_the_load(tmp_path):
    report = disturbance.main(out=tmp_path)
    assert_clean(report.run)
    assert 43 < during(report, "shoulder.angle_deg", 3, 3.3).max() < 45
    assert during(report, "shoulder.angle_deg", 4, 9) == pytest.approx(40, abs=1.5)
    before, after = (during(report, "shoulder_motor.force", t, t + 1).mean() for t in (5, 8))
    lever = 0.3 * math.sin(math.radians(40)) + 0.1 * math.sin(math.radians(10))
    assert before - after == pytest.approx(0.12 * 9.81 * lever, rel=0.1)
    assert len(list(tmp_path.glob("disturbance_*.png"))) == 9
    assert pixels(tmp_path / "disturbance.png").std() > 15
    assert np.loadtxt(tmp_path / "disturbance.csv", delimiter=",", skiprows=1)[-1, 0] == 9


def test_disturbance_fails_with_bad_gains(monkeypatch, capsys):
    weak = pid_arm.firmware(predict.PIDGains(kp=0.01))
    monkeypatch.setattr(pid_arm, "firmware", lambda: weak)
    with pytest.raises(SystemExit, match="FAILED to show that the controller rejects the push"):
        disturbance.main()
    assert re.search(r"FAIL shoulder.angle_deg settles .* still \d+\.\d+ off", capsys.readouterr().out)


def test_predict_tune_foresees_the_run():
    gap = predict_tune.main()
    assert gap.actual.final == pytest.approx(40, abs=0.5)
    assert gap.actual.settling_time < 0.6
    assert gap.actual.rise_time == pytest.approx(gap.predicted.rise_time, abs=0.02)


def test_camera_arm_sees_each_block_and_feeds_the_viewer(tmp_path, monkeypatch):
    monkeypatch.setattr(gui, "Dashboard", lambda *panels, real=gui.Dashboard, **more: real(*panels, **more, speed=0))
    report = camera_arm.main(view=True, out=tmp_path)
    assert_clean(report.run)
    world = report.run.sim.world
    assert world._get("board")["panel"]["panels"][0]["camera"] == "hand_camera"
    live = io.BytesIO(world.client._http.raw("GET", world._path("board", "cameras", "hand_camera")))
    for channel, file in enumerate([tmp_path / "camera_arm_0002.png", tmp_path / "camera_arm_0005.png", live]):
        centre = pixels(file)[120, 160]
        assert centre[channel] > 2 * np.delete(centre, channel).max()


def test_voice_arm_has_its_panel_and_obeys():
    run = voice_arm.main()
    assert_clean(run)
    tiles = voice_arm.panel()._describe(run.model)["panels"]
    assert [tile["kind"] for tile in tiles] == ["camera", "camera", "meter", "speak", "button", "text", "log"]
    assert during(run, "mic.level", 0.3, 0.5) == pytest.approx(0.8, abs=0.05)
    assert during(run, "shoulder.angle_deg", 1.4, 1.5) == pytest.approx(-45, abs=1.5)
    assert during(run, "shoulder.angle_deg", 3, 5) == pytest.approx(-45 + 50 * (2.8 - 1.5), abs=1.5)


def test_voice_arm_resumes_and_refuses_what_it_cannot_do():
    script = gui.InputScript().press(0.1, 18).say(0.3, "mic", "resume").type(0.5, "81").type(0.6, "-10")
    run = run_firmware(voice_arm.build(), voice_arm.FIRMWARE, duration=1.2, inputs=script)
    assert [line.text.split()[0] for line in run.logs] == ["STOPPED", "81", "going"]
    assert run.signals["shoulder.angle_deg"] == pytest.approx(-10, abs=1)


def test_pi_vision_keeps_the_ball_in_the_middle(tmp_path):
    report = pi_vision.main(out=tmp_path)
    assert_clean(report.run)
    ball, camera = (during(report, f"{joint}.angle_deg", 1, 6) for joint in ("bearing", "pan"))
    assert np.ptp(ball) > 50
    assert camera == pytest.approx(ball, abs=5)
    red, green, blue = pixels(tmp_path / "pi_vision_0006.png").transpose(2, 0, 1)
    assert np.nonzero(red > green + blue + 20)[1].mean() == pytest.approx(80, abs=10)


def test_a_second_colour_on_a_link_is_a_warning():
    base = Robot("r").base(rgba=(0, 0, 1, 1))
    base.geom(shape="sphere", size=[0.1], mass=1, rgba=(0, 0, 1, 1))
    with pytest.warns(WorldSimWarning, match=r"rgba is \(1, 0, 0, 1\), but all of 'base' has one colour"):
        base.geom(shape="sphere", size=[0.1], mass=1, rgba=(1, 0, 0, 1))


def test_command_line(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "worldsim.robotics.examples.blink", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    done = run("--out", tmp_path / "new")
    assert (done.returncode, done.stderr) == (0, "")
    assert "2.750024 s" in done.stdout
    refused = run("--out", tmp_path / "new/blink.csv")
    assert refused.returncode == 2
    assert "it must be a folder" in refused.stderr


def test_guide_for_assistants_runs(root):
    snippets = re.findall(r"```python\n(.*?)```", (root / "docs/assistants.md").read_text("utf-8"), re.S)
    exec("\n".join(snippets), names := {})
    assert names["run"].signals["shoulder.angle_deg"] == pytest.approx(45.6, abs=0.2)
    assert names["report"].peak("shoulder.angle_deg") > 47
