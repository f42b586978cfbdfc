import dataclasses
import json

import pytest

from worldsim.robotics import Model, gui
from worldsim.robotics._diagnostics import DiagnosticList
from worldsim.robotics._parts import Camera, Microphone, Pin
from worldsim.robotics.gui import Dashboard, EventLog, InputEvent, InputScript


@pytest.fixture
def model():
    joints = [{"name": "shoulder", "kind": "hinge"}, {"name": "wobble", "kind": "ball"}]
    return Model(
        "arm",
        {"links": [{"joints": joints}]},
        0.001,
        (Camera("eye"), Microphone("mic")),
        {},
        {},
        None,
        DiagnosticList(),
    )


def test_default_dashboard_shows_what_the_robot_has(model):
    described = json.loads(json.dumps(Dashboard()._describe(model)))
    tiles = {tile["kind"]: tile for tile in described["panels"]}
    assert (described["title"], tiles["camera"]["camera"], tiles["speak"]["microphone"]) == ("arm", "eye", "mic")
    assert (tiles["trace"]["signals"], tiles["meter"]["signal"]) == (["shoulder.angle_deg"], "mic.level")
    bare = dataclasses.replace(model, description={"links": []}, peripherals=())
    assert [tile["kind"] for tile in Dashboard()._describe(bare)["panels"]] == ["log", "status", "text", "tunables"]
    assert Dashboard([gui.ScenePanel(), gui.ControlPanel()])._describe(model)["panels"] == []


def test_misspelt_part_is_named_with_those_that_there_are(model):
    with pytest.raises(ValueError, match="no camera named 'eey'; it has 'eye'"):
        Dashboard([gui.CameraPanel("eey")])._describe(model)
    with pytest.raises(ValueError, match="no microphone named 'eye'; it has 'mic'"):
        Dashboard([gui.SpeakPanel("eye")])._describe(model)


def test_each_callback_has_a_name_of_its_own(model):
    panels = [
        gui.ButtonPanel("go", on_press=min),
        gui.TextInputPanel("go", on_submit=max),
        gui.TogglePanel("on", pin=4),
    ]
    dashboard = Dashboard(panels, callbacks={"go": print})
    assert dashboard.callbacks == {"go": print, "go #2": min, "go #3": max}
    tiles = dashboard._describe(model)["panels"]
    assert [(tile.get("call"), tile["target"]) for tile in tiles] == [("go #2", None), ("go #3", None), (None, "4")]


def test_controls_put_their_pins_in_their_first_states():
    panels = [
        gui.TogglePanel("on", pin=Pin("esp32", 19), initial=True),
        gui.SliderPanel("knob", pin=32, low=0.5),
        gui.SliderPanel("gain", on_change=print),
        gui.ButtonPanel("stop", pin=0, pull="down"),
    ]
    first = [InputEvent(0, "pin", "19", 1), InputEvent(0, "analog", "32", 0.5), InputEvent(0, "pin", "0", 0)]
    assert Dashboard(panels)._initial_inputs() == first


def test_script_is_in_order_of_time_and_becomes_events():
    script = (
        InputScript.of((1, "pin", 4), (1, "call", "note", "hi")).type(1, "go").say(0.7, "mic", "up").tune(0, "g", 2)
    )
    assert [event._to_event(0.001) for event in script.press(0.3, 18, hold=0.5).events] == [
        {"type": "board_input", **fields}
        for fields in (
            {"tick": 0, "kind": "tune", "target": "g", "value": 2},
            {"tick": 300, "kind": "pin", "target": "18", "value": 0},
            {"tick": 700, "kind": "say", "target": "mic", "value": 0.8, "text": "up", "duration": 0.4},
            {"tick": 800, "kind": "pin", "target": "18", "value": 1},
            {"tick": 1000, "kind": "pin", "target": "4"},
            {"tick": 1000, "kind": "call", "target": "note", "text": "hi"},
            {"tick": 1000, "kind": "text", "target": "0", "text": "go\n"},
        )
    ]
    assert "true" not in json.dumps(script.to_list())  # the server takes numbers


def test_log_comes_back_from_a_file_as_a_script(tmp_path):
    log = EventLog()
    events = [log.record(InputEvent(0.1 + 0.2, "text", 0, text="é\n")), log.record(InputEvent(1, "pin", 2))]
    assert len(log) == 2
    assert InputScript.load(log.save(tmp_path / "inputs.json")).events == log.to_script().events == list(log) == events
    for text, complaint in [
        ("{}", "a list"),
        ("[", "line 1"),
        ('[{"t": -1, "kind": "pin", "target": 1}]', "event 0: t is -1"),
    ]:
        (tmp_path / "bad.json").write_text(text)
        with pytest.raises(ValueError, match=f"bad.json.*{complaint}"):
            InputScript.load(tmp_path / "bad.json")


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: InputEvent(0, "poke", 1), "kind is 'poke'; it must be one of pin"),
        (lambda: InputEvent(float("nan"), "pin", 1), "t is nan"),
        (lambda: InputEvent(0, "analog", "A4", 1), "target is 'A4'"),
        (lambda: InputEvent(0, "pin", 4, 0.5), "0, 1 or None"),
        (lambda: InputEvent(0, "analog", 4), "value is None"),
        (lambda: InputEvent(0, "tune", "g", 1, "x"), "takes only value"),
        (lambda: InputScript().say(0, "mic", "a", amplitude=2), "loudness is 2.*from 0 to 1"),
        (lambda: InputScript().press(0, 4, hold=0), "hold is 0"),
        (lambda: InputScript.of((0, "pin")), "must be an InputEvent or"),
        (lambda: gui.ButtonPanel("idle"), "give it pin or on_press"),
        (lambda: gui.ButtonPanel("a", pin=1, pull="left"), "pull is 'left'"),
        (lambda: gui.SliderPanel("a", pin=1, initial=5), "initial is 5.*from 0 to 3.3"),
        (lambda: gui.MeterPanel("a", low=2), "low must be the lesser"),
        (lambda: gui.ValuePanel(["a"], fmt="{:x}"), "fmt is"),
        (lambda: gui.TracePanel([]), "signals is empty"),
        (lambda: Dashboard([gui.LogPanel]), r"panels\[0\]"),
        (lambda: Dashboard(columns=0), "columns is 0"),
        (lambda: Dashboard(script=EventLog()), "to_script"),
    ],
)
def test_bad_arguments_are_refused_at_once(make, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        make()
