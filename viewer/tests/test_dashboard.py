import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from test_viewer import press, until

from worldsim.robotics import Model, gui
from worldsim.robotics._diagnostics import DiagnosticList
from worldsim.robotics._parts import Camera, Microphone

ARM = """<mujoco><worldbody><body name="arm" pos="0 0 1"><joint name="shoulder" axis="0 1 0" damping="0.5"/>
  <geom type="capsule" size="0.04" fromto="0 0 0 0.5 0 0"/></body></worldbody></mujoco>"""
SPEC = {
    "name": "bench",
    "logic_volts": 3,
    "call_ns": 1000,
    "adc_bits": 10,
    "adc_volts": 3,
    "pins": [{"number": number, "functions": ["digital_in", "adc"]} for number in (18, 19, 32, 33)],
}
EYE = {"kind": "camera", "name": "eye", "pos": [0, 1, 0.8], "width": 64, "height": 48, "fovy": 60, "rate_hz": 15}
MIC = {"kind": "microphone", "name": "mic", "pins": [33], "volts": 3, "noise": 0.001, "attack": 0.005, "release": 0.1}
MODEL = Model("rig", {"links": []}, 0.001, (Camera("eye"), Microphone("mic")), {}, {}, None, DiagnosticList())


@pytest.fixture
def world(client):
    with client.new_world({"dt": 0.001}) as made:
        made.spawn_robot(ARM, name="arm")
        yield made


def attach(world, panel, *inputs):
    board = {"type": "attach_board", "target": {"name": "arm"}, "board": SPEC, "parts": [EYE, MIC], "panel": panel}
    world.apply(board, *(event._to_event(0.001) for event in inputs))


def inputs_of(world, kind):
    """Take a tick, as the firmware would, and return the inputs of a kind that were sent."""
    world.step()
    return [each for entry in world.log() for each in entry["payload"].get("events", ()) if each.get("kind") == kind]


def test_tiles_show_the_board_and_only_queue_its_inputs(visit, world):
    dashboard = gui.Dashboard(
        [
            gui.MeterPanel("adc.32", high=1023, unit="counts"),
            gui.CameraPanel("eye", title="<b>eye</b>"),
            gui.ValuePanel({"stop": "pin.18", "typo": "pin.81"}, fmt="{:+.1f} high"),
            gui.ButtonPanel("Stop", pin=18, on_press=print, hold=0.02),
            gui.TogglePanel("Enable", pin=19, initial=True),
            gui.SliderPanel("Knob", pin=32, high=3, initial=3),
            gui.TextInputPanel("Command"),
            gui.SpeakPanel("mic", suggestions=["hello"]),
            gui.TunablePanel(["mic.flaws", "gain"]),
        ]
    )
    attach(world, dashboard._describe(MODEL), *dashboard._initial_inputs())
    page = visit(world.viewer_url)
    for text in ("1023 counts", "<b>eye</b>", "stop+1.0 high", "typono such signal", "No such tunable: gain"):
        expect(page.locator(".tiles")).to_contain_text(text)

    def redness():
        url = page.get_by_label("Camera eye").evaluate("canvas => canvas.toDataURL()")
        red, _, blue, alpha = np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))), int)[24, 32]
        return alpha == 255 and (red - blue,)

    assert until(page, redness)[0] < 10
    world.spawn_sphere((0, 0.2, -1), 0.1, material="copper", motion="static")
    world.step()
    until(page, lambda: redness()[0] > 30)

    with page.expect_response("**/events"):
        press(page, "Stop")
    expect(page.get_by_role("button", name="Play")).to_be_hidden()
    expect(page.get_by_role("toolbar")).to_be_hidden()
    page.locator(".pane canvas").press(".")
    expect(page.locator("#toasts")).to_contain_text("Firmware is stepping")
    assert world.tick == 1
    assert [entry["action"] for entry in world.log()][-2:] == ["step", "events"]
    world.step(10)
    expect(page.locator(".tiles")).to_contain_text("stop+0.0 high")  # the click is over, and its hold is not
    until(page, lambda: [each["value"] for each in inputs_of(world, "pin") if each["target"] == "18"] == [1, 0, 1])
    assert world.tick > 20
    assert [each["target"] for each in inputs_of(world, "call")] == ["Stop"]

    page.get_by_role("switch", name="Enable").uncheck()
    page.get_by_role("slider", name="Knob").fill("0")
    page.get_by_role("slider", name="mic.flaws").fill("2")
    press(page, "hello")
    page.get_by_label("Command").fill("go <b>")
    page.keyboard.press("Enter")
    assert until(page, lambda: inputs_of(world, "text"))[0]["text"] == "go <b>\n"
    assert inputs_of(world, "say")[0]["text"] == "hello"
    assert [inputs_of(world, kind)[-1]["value"] for kind in ("pin", "tune")] == [0, 2]
    expect(page.get_by_role("meter")).to_have_js_property("value", 0)
    assert page.locator("aside b").count() == 0


def test_board_with_no_panel_shows_its_signals_and_a_wrong_tile_spares_the_rest(visit, world):
    attach(world, None)
    page = visit(world.viewer_url)
    expect(page.locator(".tiles")).to_contain_text("shoulder.angle_deg")
    attach(world, {"panels": [{"kind": "dial"}, None, {"kind": "camera", "camera": "ear"}, {"kind": "status"}]})
    for text in ("kind is “dial”", "no camera “ear”", "Boardbench"):
        expect(page.locator(".tiles")).to_contain_text(text)
