import math

import numpy as np
import pytest
from playwright.sync_api import expect
from test_viewer import LOW_BOX, drag, pixels, press, until, where

CRANE = """<mujoco><worldbody>
  <body name="boom" pos="0 0 1"><joint name="&lt;b&gt;swing" axis="0 0 1" range="-90 90" damping="40"/>
    <geom type="capsule" size="0.12" fromto="0 0 0 1.2 0 0" rgba="0 1 0 1"/>
    <body pos="0 0 0.3"><joint name="rail" type="slide" axis="1 0 0" range="0 1"/><geom size="0.1"/></body>
    <body pos="0 0 -0.3"><joint name="twin" type="slide" axis="1 0 0"/><geom size="0.1"/></body>
  </body></worldbody>
  <equality><joint joint1="twin" joint2="rail"/></equality>
  <actuator><position joint="rail" kp="500" kv="100" ctrlrange="0 1"/></actuator>
  <keyframe><key name="parked" qpos="-1 0.25 0.25" ctrl="0.25"/></keyframe></mujoco>"""
BALL_ON_A_PLANE = """<mujoco><worldbody><geom type="plane" size="5 5 1"/>
  <body pos="0 0 0.2"><freejoint/><geom size="0.2" rgba="0 1 0 1"/></body></worldbody></mujoco>"""
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
WEDGES = """<robot name="wedges"><link name="base">
  <visual><geometry><box size="1 1 1"/></geometry><material name="green"><color rgba="0 1 0 1"/></material></visual>
  <collision><geometry><mesh filename="package://kit/meshes/wedge.obj"/></geometry></collision>
  <collision><geometry><mesh filename="package://kit/meshes/lost.stl"/></geometry></collision></link></robot>"""


def green(red, green, blue):
    return (green > red + 80) & (green > blue + 80)


def magenta(red, green, blue):
    return (red > 240) & (green < 70) & (blue > 200)


def count(page, passes):
    return passes(*np.moveaxis(pixels(page), 2, 0)).sum()


@pytest.fixture
def world(client):
    with client.new_world(LOW_BOX) as made:
        yield made


def test_sliders_pose_a_paused_robot_and_drive_a_running_one(visit, world):
    crane = world.spawn_robot(CRANE, name="<b>crane</b>")
    page = visit(world.viewer_url)
    before = where(page, green)
    swing = page.get_by_role("slider", name="<b>swing")
    swing.fill("-60")
    expect(page.locator(".dial").first).to_have_text("<b>swing-60°")
    assert (crane.qpos[0], world.tick) == (pytest.approx(math.radians(-60)), 0)
    until(page, lambda: where(page, green)[0] < before[0] - 10)
    expect(page.get_by_label("Robot", exact=True)).to_have_text("<b>crane</b>")
    assert page.locator("aside b").count() == page.get_by_role("slider", name="twin").count() == 0

    press(page, "Play")
    expect(page.locator(".caption")).not_to_contain_text("paused")
    swing.fill("45")
    page.get_by_role("slider", name="Actuator rail").fill("0.5")
    until(page, lambda: np.allclose(crane.qpos, [math.pi / 4, 0.5, 0.5], atol=0.01))
    press(page, "Release")
    until(page, lambda: [joint.get("motor") for joint in crane.state()["joints"]] == ["torque", None, None])
    press(page, "parked")
    until(page, lambda: np.allclose(crane.qpos, [-1, 0.25, 0.25], atol=0.01))
    press(page, "Remove robot")
    expect(swing).to_be_hidden()
    assert len(world.bodies) == 0


def test_dragging_a_link_pulls_it(visit, world):
    crane = world.spawn_robot(CRANE)
    world.resume()
    page = visit(world.viewer_url)
    drag(page, where(page, green)[:2], (-80, 60))
    until(page, lambda: crane.qpos[0] < -0.3)
    page.mouse.up()
    expect(page.locator("#toasts")).to_be_empty()


def test_contact_forces_show_on_a_plane_that_takes_shadows(visit, client):
    with client.new_world({"container": False}) as world:
        world.spawn_robot(BALL_ON_A_PLANE)
        world.step(30)
        page = visit(world.viewer_url)
        ball, arrow = where(page, green, 5000), where(page, magenta)
        assert arrow[0] == pytest.approx(ball[0], abs=5)
        page.get_by_label("Contact forces").uncheck()
        until(page, lambda: count(page, magenta) == 0)
        lit = pixels(page)[-5, 5]
        assert count(page, lambda red, green, blue: (red > 45) & (red < lit[0] - 15) & (blue > green)) > 1000


def test_opening_a_robot_sends_its_meshes_and_shows_the_warnings(visit, world, tmp_path):
    (tmp_path / "meshes").mkdir()
    for name, text in {"wedges.urdf": WEDGES, "meshes/wedge.obj": WEDGE, "notes.txt": "", "crane.xml": CRANE}.items():
        (tmp_path / name).write_text(text)
    page = visit(world.viewer_url)
    expect(page.get_by_role("button", name="Open robot…")).to_be_visible()
    expect(page.get_by_label("Contact forces")).to_be_hidden()

    def choose(label, files):
        with page.expect_file_chooser() as chooser:
            press(page, label)
        chooser.value.set_files(files)

    choose("Open robot…", tmp_path / "notes.txt")
    expect(page.locator("#toasts")).to_contain_text("None of those is a robot")
    choose("Open robot…", [tmp_path / "meshes/wedge.obj", tmp_path / "wedges.urdf"])
    expect(page.get_by_role("log")).to_contain_text("lost.stl")
    expect(page.get_by_role("log")).not_to_contain_text("wedge.obj")
    where(page, green, 500)
    choose("Open folder…", tmp_path)
    page.get_by_role("button", name="wedges.urdf").click()
    expect(page.get_by_label("Robot", exact=True).locator("option:checked")).to_have_text("wedges-2")
