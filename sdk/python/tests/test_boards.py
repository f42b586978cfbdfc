import copy
import json
import pickle
import re
from pathlib import Path

import pytest

from worldsim.robotics import BuildError, Robot, _parts, _wiring, reference
from worldsim.robotics._boards import Board, board_names, get_board, numbers_in, spans_of
from worldsim.robotics._parts import IMU, LED, Bus, Encoder, Microphone, Motor, Pin, Potentiometer, Rangefinder, Switch
from worldsim.robotics._reference import board_info, capabilities, describe, explain, realism_presets
from worldsim.robotics._wiring import check_wiring

ESP, C3, OLD_ESP, UNO, PICO, PI, NRF = map(Board, ("esp32", "esp32c3", "esp8266", "uno", "pico", "pi5", "nrf52840"))
PIN_COUNTS = {
    "arduino_mega": 70,
    "arduino_uno": 20,
    "esp32": 34,
    "esp32c3": 22,
    "esp32s3": 45,
    "esp8266": 18,
    "nrf52840": 48,
    "pi4": 28,
    "pi5": 28,
    "pi_zero2w": 28,
    "rp2040": 30,
    "rp2350": 30,
    "teensy41": 55,
}


def servo(pin, name="s", **fields):
    return _parts.Servo(name, pin=pin, **{"powered_from_board": False, **fields})


def motor(pin, name="m", **fields):
    return Motor(name, pwm_pin=pin, **fields)


def arm(board=ESP):
    """The two-joint arm of physsim's arm2dof, with its wiring."""
    robot = Robot("arm", board=board)
    upper = robot.base(mass=1.2).link(length=0.3, mass=0.25, name="upper")
    shoulder = upper.joint(axis="y", range=(-120, 120), name="shoulder").encoder(ESP.pins(18, 19))
    shoulder.servo(ESP.pwm(13), stall_torque=2.5, powered_from_board=False)
    fore = upper.link(length=0.22, mass=0.18, radius=0.016, name="fore")
    elbow = fore.joint(axis="y", range=(-90, 90), name="elbow").encoder(ESP.pins(22, 23))
    elbow.servo(ESP.pwm(12), stall_torque=1.8, powered_from_board=False)
    fore.imu(ESP.i2c0)
    fore.tip().rangefinder(trig=ESP.gpio(5), echo=ESP.input(4), logic_volts=3.3)
    return robot


def test_catalogue_has_the_makers_pin_counts():
    assert {name: len(Board(name)._pin_facts) for name in board_names()} == PIN_COUNTS
    for name, pwm, adc in (("uno", 6, 6), ("mega", 15, 16), ("teensy", 35, 18), ("pico", 27, 3), ("pi5", 6, 0)):
        assert (len(Board(name)._usable("pwm")), len(Board(name)._usable("adc"))) == (pwm, adc)


@pytest.mark.parametrize("name", PIN_COUNTS)
def test_board_is_consistent(name):
    board = Board(name)
    data, spec = board._data, board.spec()
    assert json.loads(json.dumps(spec)) == spec
    assert list(spec) == [
        *("name", "logic_volts", "call_ns", "adc_bits", "adc_volts", "adc_ns"),
        *("pwm_clock_hz", "pwm_bits", "pwm_timers", "pwm_channels", "i2c", "uart", "pins"),
    ]
    assert bool(spec["adc_bits"]) == any("adc" in pin["functions"] for pin in spec["pins"])
    assert all("pwm" in pin["functions"] for pin in spec["pins"] if len(pin) > 2)
    assert len({pin["timer"] for pin in spec["pins"] if "timer" in pin}) in (0, spec["pwm_timers"])
    for key in ("timer", "channel", "hz", "reserved", "caution", "pin_notes"):
        numbers = numbers_in(",".join(data.get(key, ())))
        assert sorted(numbers) == sorted(set(numbers) & set(board._pin_facts))
    assert {number for lines in data["buses"].values() for number in lines.values()} <= set(board._pin_facts)
    assert any(data["sources"].values())
    assert reference._section(board).count("†") >= len(data["unconfirmed"])
    assert all(Board(alias).name == name for alias in data["aliases"])


def test_specs_tie_pins_to_their_timers():
    uno, pico, pi = ({pin["number"]: pin for pin in board.spec()["pins"]} for board in (UNO, PICO, PI))
    assert list(uno) == list(range(20))
    assert uno[14]["functions"] == ["digital_in", "digital_out", "adc", "pull_up"]
    assert (uno[5]["hz"], uno[9]["hz"]) == pytest.approx((16e6 / 64 / 256, 16e6 / 64 / 510))
    assert all((pin["timer"], pin["channel"]) == (n >> 1 & 7, n % 16) for n, pin in pico.items())
    assert (pi[14]["channel"], pi[18]["channel"], pi[17]["software_pwm"]) == (2, 2, True)
    assert [ESP._pwm_bits_at(hz) for hz in (50, 20_000, 40e6)] == [20, 11, 1]


def test_board_hands_out_pins_and_refuses_nonsense():
    assert {ESP.pwm(34), ESP.adc(34), ESP.dac(34), ESP.input(34), ESP.gpio("gpio34")} == {Pin("esp32", 34)}
    assert (UNO.adc("A0").number, PI.i2c1, PICO.bus("spi0")) == (14, Bus("pi5", "i2c1"), Bus("rp2040", "spi0"))
    assert get_board("ESP32-S3").name == "esp32s3"
    assert copy.deepcopy(ESP).spec() == pickle.loads(pickle.dumps(ESP)).spec() == ESP.spec()
    assert spans_of(numbers_in("0-2, 4, 5, 9")) == "0-2, 4, 5, 9"
    for bad in (1.5, True, None, "A9"):
        with pytest.raises(ValueError, match=r"whole number.*A5"):
            UNO.pwm(bad)
    with pytest.raises(KeyError, match=r"'esp64'.*teensy41"):
        Robot("r", board="esp64")
    with pytest.raises(KeyError, match=r"'i2c0'.*i2c1"):
        PI.bus("i2c0")
    with pytest.raises(AttributeError, match=r"'i2c0'.*i2c1"):
        _ = PI.i2c0


def test_servo_on_an_input_only_pin():
    (found,) = check_wiring(ESP, [servo(ESP.pwm(34))])
    assert (found.code, found.level, found.location) == ("PIN002", "error", "s")
    assert "only digital_in, adc: it is input only" in found.message
    assert "pwm: 0-5, 12-15, 18" in found.fix_hint


def test_five_volt_echo_on_an_esp32():
    def sonar(board, **fields):
        return check_wiring(board, [Rangefinder("r", trig_pin=board.gpio(13), echo_pin=board.input(4), **fields)])

    (found,) = sonar(ESP)
    assert (found.code, found.level) == ("PIN008", "error")
    assert "GPIO4 (echo_pin) at 5 V, and the 3.3 V inputs" in found.message
    assert "logic_volts=3.3" in found.fix_hint
    assert sonar(ESP, logic_volts=3.3) == sonar(UNO) == []


def test_two_servos_on_the_boards_supply():
    (found,) = check_wiring(ESP, [servo(ESP.pwm(n), f"s{n}", powered_from_board=True) for n in (13, 14)])
    assert (found.code, found.level) == ("PIN009", "warn")
    assert re.search("1400 mA is drawn from the 5 V pin.* 500 mA is available", found.message)


def test_weak_servo_gives_the_published_figures():
    """Held level, the arm takes 9.81 (0.3 · 0.2 + 0.1985 · 0.52) = 1.60 N·m."""
    robot = Robot("arm", board=ESP)
    upper = robot.base().link(length=0.4, mass=0.3)
    upper.joint(axis="y", range=(-90, 90)).servo(ESP.pwm(13), stall_torque=0.05, powered_from_board=False)
    upper.link(length=0.24, mass=0.1985)
    (found,) = robot.diagnose()
    assert (found.code, found.level) == ("PHY006", "warn")
    assert re.search(r"gives 0\.05 N·m.* 1\.6 (N·m )?\(32x\)", found.message)
    assert all(word in found.fix_hint for word in ("stronger", "gear", "shorten", "lighten", "range"))


WIRINGS = [
    (ESP, [servo(None), motor(None)], "", ""),
    (None, [servo(None), motor(None)], "", ""),
    (None, [servo(ESP.pwm(13)), IMU("i", bus=ESP.i2c0)], "PIN007 PIN007", "no board"),
    (ESP, [servo(ESP.pwm(24))], "PIN007", "no pin 24"),
    (ESP, [servo(13)], "PIN007", "13, which is not a pin"),
    (ESP, [Switch("b")], "PIN007", "None, which is not a pin"),
    (ESP, [servo(PICO.pwm(13))], "PIN007", "a pin of rp2040"),
    (ESP, [IMU("i", bus=PI.i2c1)], "PIN007", "belongs to pi5"),
    (ESP, [IMU("i", bus=Bus("esp32", "i2c7"))], "PIN007", "no bus 'i2c7'"),
    (ESP, [IMU("i", bus=0)], "PIN007", "not a bus"),
    (ESP, [IMU("i", bus=ESP.spi0)], "PIN002", "board.i2c0"),
    (ESP, [servo(ESP.pwm(6))], "PIN002", "flash"),
    (ESP, [LED("l", pin=ESP.dac(4))], "PIN002", "dac: 25, 26"),
    (UNO, [LED("l", pin=UNO.pwm(7))], "PIN002", "3, 5, 6, 9-11"),
    (UNO, [servo(UNO.gpio(7))], "PIN002", "needs pwm"),
    (PI, [Potentiometer("p", pin=PI.adc(4))], "PIN002", "no pin with adc"),
    (ESP, [servo(ESP.pwm(13)), LED("l", pin=ESP.gpio(13))], "PIN001", "also the pin of 's'"),
    (ESP, [Encoder("e", pins=ESP.pins(4, 4))], "PIN001", "GPIO4"),
    (UNO, [Potentiometer("p", pin=UNO.adc("A4"))], "", ""),
    (UNO, [Potentiometer("p", pin=UNO.adc("A4")), IMU("i", bus=UNO.i2c0)], "PIN001", "SDA of i2c0"),
    (ESP, [LED("l", pin=ESP.gpio(22)), IMU("i", bus=ESP.i2c0)], "pin001", "SCL of i2c0"),
    (ESP, [servo(ESP.pwm(12))], "pin003", "boots"),
    (ESP, [servo(ESP.pwm(16))], "pin015", "PSRAM"),
    (ESP, [Switch("b", pin=ESP.input(34))], "pin015", "pull-up"),
    (UNO, [Switch("b", pin=UNO.input(2), active_low=False)], "pin015", "pull-down"),
    (ESP, [IMU("a", bus=ESP.i2c0), IMU("b", bus=ESP.i2c0)], "PIN004", "0x68"),
    (ESP, [IMU("a", bus=ESP.i2c0), IMU("b", bus=ESP.i2c1), IMU("c", bus=ESP.i2c0, address=0x69)], "", ""),
    (ESP, [IMU("a", bus=ESP.i2c0, address=0xD0)], "PIN004", "0x77"),
    (ESP, [IMU("a", bus=ESP.i2c0, bus_max_hz=1e5)], "pin011", "400 kHz by default, and it allows 100 kHz"),
    (ESP, [IMU("a", bus=ESP.i2c0, bus_max_hz=1e5, bus_hz=1e5)], "", ""),
    (ESP, [IMU("a", bus=ESP.i2c0), IMU("b", bus=ESP.i2c0, address=9, bus_hz=1e6, bus_max_hz=1e6)], "pin011", "[a]"),
    (ESP, [IMU("a", bus=ESP.i2c0, logic_volts=5)], "PIN008", "I²C bus at 5 V"),
    (UNO, [IMU("a", bus=UNO.i2c0, logic_volts=3.3)], "PIN008", "5 V into a 3.3 V input"),
    (UNO, [Encoder("e", pins=UNO.pins(2, 3), logic_volts=1.8)], "pin008 pin008", "may not read as high"),
    (ESP, [servo(ESP.pwm(13), logic_volts=5)], "", ""),
    (ESP, [Potentiometer("p", pin=ESP.adc(32), supply_volts=5)], "PIN008 PIN010", "top 34%"),
    (UNO, [Potentiometer("p", pin=UNO.adc(14), supply_volts=5)], "", ""),
    (OLD_ESP, [Microphone("v", pin=OLD_ESP.adc("A0"))], "PIN010", "clipped"),
    (UNO, [Microphone("v", pin=UNO.adc(14), full_scale_v=1)], "pin010", "80%"),
    (PI, [servo(PI.pwm(17))], "pin013", "12-15, 18, 19"),
    (PI, [servo(PI.pwm(14)), servo(PI.pwm(18), "t")], "PIN005", "one PWM channel"),
    (PICO, [servo(PICO.pwm(0)), servo(PICO.pwm(1), "t"), motor(PICO.pwm(2))], "", ""),
    (PICO, [servo(PICO.pwm(0)), motor(PICO.pwm(1))], "PIN012", "0, 1, 16, 17 share timer 0"),
    (UNO, [servo(UNO.pwm(3)), motor(UNO.pwm(9))], "pin012", "Servo library"),
    (OLD_ESP, [motor(OLD_ESP.pwm(n), pwm_hz=n * 100) for n in (4, 5)], "pin013 pin013 PIN012", "400 Hz"),
    (C3, [motor(C3.pwm(n), pwm_hz=100 + n) for n in (3, 4, 5, 6)], "", ""),
    (C3, [motor(C3.pwm(n), pwm_hz=100 + n) for n in (3, 4, 5, 6, 7)], "PIN012", "5 timers"),
    (C3, [motor(C3.pwm(n)) for n in (0, 1, 3, 4, 5, 6, 7)], "PIN005", "7 PWM outputs"),
    (NRF, [motor(NRF.pwm(n), pwm_hz=max(n, 36)) for n in range(32, 40)], "PIN012", "5 timers"),
    (ESP, [motor(ESP.pwm(13), pwm_hz=1e6)], "pin005", "6 bits"),
    (ESP, [motor(ESP.pwm(13), pwm_hz=1e9)], "PIN005", "cannot make"),
    (OLD_ESP, [servo(OLD_ESP.pwm(4))], "pin013 pin005", "102 steps"),
    (ESP, [Encoder("e", pins=ESP.pins(18))], "PIN014", "given 1"),
    (ESP, [motor(ESP.pwm(13), dir_pins=ESP.pins(25, 26, 27))], "PIN014", "given 3"),
    (ESP, [motor(None, dir_pins=ESP.pins(25))], "PIN014", "no PWM pin"),
    (UNO, [LED("l", pin=UNO.gpio(13), current_ma=30)], "pin006", "30 mA from D13, which can give 20 mA"),
    (PI, [LED(f"l{n}", pin=PI.gpio(n)) for n in range(20, 26)], "pin006", "60 mA in all"),
    (ESP, [motor(ESP.pwm(13), dir_pins=ESP.pins(25, 26), powered_from_board=True)], "pin009", "3000 mA is drawn"),
]


@pytest.mark.parametrize(("board", "parts", "codes", "text"), WIRINGS)
def test_wiring(board, parts, codes, text):
    """Errors are in capitals and warnings are not."""
    found = check_wiring(board, parts)
    assert " ".join(each.code if each.level == "error" else each.code.lower() for each in found) == codes
    assert text in "\n".join(map(str, found))
    for each in found:
        assert each.location in {part.name for part in parts}
        assert each.level.value in explain(each.code)["level"]


@pytest.mark.parametrize("name", PIN_COUNTS)
def test_every_pin_is_judged_as_the_reference_says(name):
    board, usable = Board(name), board_info(name)["usable"]
    for part, allowed in (
        (servo, usable["pwm"] + usable["soft_pwm_only"]),
        (lambda pin: Potentiometer("p", pin=pin), usable["adc"]),
        (lambda pin: LED("l", pin=pin), usable["digital_out"]),
    ):
        levels = {n: {each.level.value for each in check_wiring(board, [part(board.gpio(n))])} for n in range(-1, 72)}
        assert [n for n in levels if "error" not in levels[n]] == sorted(allowed)


def test_build_reports_wiring_together_with_the_mechanism():
    robot = Robot("twins", board="uno")
    base = robot.base()
    for pin in (UNO.pwm(7), ESP.pwm(13)):
        base.link(length=0.1, mass=0.1, name="same").joint().servo(pin, stall_torque=1)
    with pytest.raises(BuildError) as raised:
        robot.build()
    assert raised.value.diagnostics.codes() == {"SPC001", "PIN002", "PIN007", "PIN009"}
    assert Robot("r", board="uno").board_name == "arduino_uno"
    assert arm(board=None).build(strict=False).diagnostics.codes() == {"PIN007"}


def test_description_of_a_model():
    found = describe(arm().build())
    assert json.loads(json.dumps(found)) == found
    assert (found["board"], found["total_mass_kg"]) == ("esp32", pytest.approx(1.63))
    assert [each["pin"] for each in found["pin_map"]] == [4, 5, 12, 13, 18, 19, 22, 23]
    wanted = {"elbow.angle_deg", "servo1.force", "fore_tip.z", "enc2.count", "imu1.gz", "range1.distance", "pwm.13"}
    assert wanted <= set(found["signals"])
    assert {each["code"] for each in found["diagnostics"]} == {"PIN001", "PIN003"}
    with pytest.raises(TypeError, match="build"):
        describe(arm())


def test_self_description_is_whole():
    found = capabilities()
    assert json.loads(json.dumps(found)) == found
    assert list(found["boards"]) == list(PIN_COUNTS)
    assert set(found["peripherals"]) == {kind.kind for kind in _parts.Part.__subclasses__()}
    assert found["peripherals"]["servo"]["fields"]["stall_current_ma"] == 700
    assert realism_presets()["presets"]["harsh"]["scale"] == 4
    folder = Path(_wiring.__file__).parent
    files = [*folder.rglob("*.py"), *(Path(__file__).parents[3] / "internal/sim/board").glob("*.go")]
    source = "".join(file.read_text("utf-8") for file in files if file.name != "_reference.py")
    assert set(re.findall(r'"([A-Z]{2,3}0\d\d)"', source)) == set(found["diagnostics"])
    info = json.loads(json.dumps(board_info("esp32")))
    assert info["pins"]["34"]["capabilities"] == "digital_in|adc"
    assert (info["avoid"]["strapping"], len(info["avoid"]["reserved"])) == ([0, 2, 5, 12, 15], 6)
    assert explain("phy006")["family"] == "PHY"
    with pytest.raises(KeyError, match=r"'PIN099'.*PIN001"):
        explain("PIN099")


def test_reference_is_searched_from_the_command_line(capsys, tmp_path):
    assert reference.main(["esp32", "34"]) == 0
    assert re.fullmatch(r"esp32: pin 34 \(GPIO34\): digital_in, adc; it is input only.*\n", capsys.readouterr().out)
    assert [line[:6] for line in reference.search("timer", "share")] == ["PIN012"]
    assert [line.split()[2] for line in reference.search("uno timer1")] == ["9", "10"]
    assert reference.main(["warp", "drive"]) == 1
    assert "'warp drive'" in capsys.readouterr().err
    assert reference.main(["--write", str(tmp_path / "page.md")]) == 0
    assert (tmp_path / "page.md").read_text("utf-8") == reference.page()
    with pytest.raises(SystemExit):
        reference.main(["--write", str(tmp_path / "absent/page.md")])
    assert "cannot write" in capsys.readouterr().err


def test_docs_page_is_current(root):
    page = (root / "docs/boards.md").read_text("utf-8")
    assert page == reference.page(), "run python -m worldsim.robotics.reference --write"
