"""The firmware's side alone, against a board that only records its calls."""

import os
import random
import shutil
import struct
import subprocess
import sys
import time

import pytest

from worldsim.robotics._runtimes import load

SLEEP, TIME, PIN_MODE, WRITE, READ, PWM_SETUP, PWM_DUTY, PWM_WIDTH, ADC = range(1, 10)
FRAME, WORD, LOG, TUNABLE = range(18, 22)


@pytest.fixture(params=["cpython", "micropython"])
def python(request, missing):
    if request.param == "cpython":
        return {}
    return {"interpreter": shutil.which("micropython") or missing("micropython")}


@pytest.fixture
def cpp(missing):
    return {"compiler": shutil.which("g++") or missing("g++")}


class Recording:
    """Runs firmware until it ends or has made `most` calls. `answers` has a (value, data) or a refusal for an op."""

    def __init__(self, firmware, *, board="esp32", answers=None, timeout=30, most=10_000, **options):
        program = load(firmware, board=board, **options)
        self.calls, self.batches, self.failure, now = [], [], program.failure, 0
        if program.failure:
            return
        running = program.start()
        while len(self.calls) < most and (batch := running.receive(timeout)):
            start = len(self.calls)
            while batch:
                op, unit, size, a, b = struct.unpack_from("<BBHqq", batch)
                self.calls.append((op, unit, a, b, batch[20 : 20 + size]))
                batch, now = batch[20 + size :], now + (a if op == SLEEP else 0)
            self.batches.append(len(self.calls) - start)
            answer = {TIME: (now, b""), PWM_SETUP: (11, b""), **(answers or {})}.get(op, (0, b""))
            status, (value, data) = (2, (0, answer.encode())) if isinstance(answer, str) else (0, answer)
            running.reply(struct.pack("<qqHHI", value, now, status, 0, len(data)) + data)
        running.stop()
        running.stop()
        self.failure = running.failure

    @property
    def logs(self):
        return [call[4].decode() for call in self.calls if call[0] == LOG]


@pytest.mark.parametrize(
    ("firmware", "board", "runtime"),
    [
        ("#define is not how a comment usually starts\nx = 1", "esp32", "micropython"),
        ("x = 1", "pi5", "pi"),
        (":00000001FF\n", "uno", "avr"),
        (b"\x7fELF", "uno", "avr"),
    ],
)
def test_the_runtime_follows_from_the_firmware(firmware, board, runtime):
    program = load(firmware, board=board)
    assert (program.runtime, program.failure, program.image is not None) == (runtime, None, runtime == "avr")


@pytest.mark.parametrize(
    ("firmware", "options", "error", "words"),
    [
        ("x = 1", {"runtime": "qemu"}, NotImplementedError, "Xtensa"),
        (b"\x7fELF" + bytes(14) + b"\x5e\0", {}, NotImplementedError, "Xtensa"),
        ("x = 1", {"runtime": "lua"}, ValueError, "'lua'; it must be auto, micropython"),
        ("void loop() {}", {"runtime": "avr"}, ValueError, "arduino-cli compile"),
        (b":00000001FF", {}, ValueError, "only on 'arduino_uno'"),
        (b":00000001FF", {"runtime": "native"}, ValueError, "takes source"),
        ("absent.py", {}, FileNotFoundError, "absent.py"),
        (print, {}, TypeError, "source text, a path"),
        ("x = 1", {"interpreter": "absent"}, FileNotFoundError, "interpreter is 'absent'"),
        ("void loop() {}", {"compiler": "absent"}, FileNotFoundError, "named absent"),
    ],
)
def test_bad_arguments_are_named(firmware, options, error, words):
    with pytest.raises(error, match=words):
        load(firmware, board="esp32", **options)


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "main()",
        "if __name__ == '__main__':\n    main()",
        "def go():\n    main()\ngo()",
        "def unused():\n    main()",
    ],
)
def test_main_runs_once(python, ending):
    run = Recording(f"def main():\n    log('ran')\n{ending}\n", **python)
    assert (run.logs, run.failure) == (["ran"], None)


def test_calls_gather_until_a_read_256_calls_or_20_ms(python):
    source = "p = Pin(2)\np.on()\np.value()\nfor i in range(300): p.toggle()\np()\nfor i in range(5): sleep_ms(5)"
    assert Recording(source, **python).batches == [2, 256, 45, 4, 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_same_logic_makes_the_same_calls_in_both_languages(python, cpp, seed):
    rng = random.Random(seed)
    twins = [
        ("Pin(2).value({n} % 2)", "digitalWrite(2, {n} % 2);"),
        ("Pin(4, Pin.IN, Pin.PULL_UP)", "pinMode(4, INPUT_PULLUP);"),
        ("Pin(4).value()", "digitalRead(4);"),
        ("sleep_us({n})", "delayMicroseconds({n});"),
        ("log(ticks_us())", 'ps_logf(PS_INFO, "%lu", micros());'),
        ("print('n', {n})", 'printf("n %d\\n", {n});'),
        ("ADC(34).read()", "analogRead(34);"),
        ("pwm.duty_u16({n})", "ledcWrite(13, round({n} * 2047.0 / 65535));"),
        ("tunable('k', {n}, 0, 1e6)", 'tunable("k", {n}, 0, 1e6);'),
    ]
    steps = [[each.format(n=n) for each in rng.choice(twins)] for n in rng.sample(range(65536), 60)]
    script = "pwm = PWM(13, freq=1000)\ndef loop():\n" + "".join(f"    {step[0]}\n" for step in steps)
    sketch = "void setup() { ledcAttach(13, 1000, 16); }\nvoid loop() {" + "\n".join(step[1] for step in steps) + "}"
    first, second = Recording(script, most=200, **python).calls, Recording(sketch, most=200, **cpp).calls
    assert (SLEEP, 0, 10_000, 0, b"") in first
    assert first[:200] == second[:200]


def test_python_prints_become_logs(python):
    run = Recording("print('a', 1, sep='-', end='')\nprint('é\\nb')\nlog('x' * 70000)\nprint('end', end='')", **python)
    assert (run.logs[:2], "".join(run.logs[2:-1]), run.logs[-1]) == (["a-1é", "b"], "x" * 70000, "end")


def test_a_flood_on_the_raw_streams_neither_blocks_nor_corrupts():
    run = Recording("import os\nos.write(1, b'x' * 300000)\nos.write(2, b'x' * 300000)\nlog('after')")
    assert (run.logs, run.failure) == (["after"], None)


def test_cpp_prints_become_logs(cpp):
    source = """#include <iostream>
int main() {
  for (int i = 0; i < 600; i++) printf("line %d\\n", i), fprintf(stderr, "%500d", i);
  log("between");
  std::cout << "stream" << std::endl;
  printf("end");
}"""
    run = Recording(source, **cpp)
    assert (run.logs, run.failure) == ([*(f"line {i}" for i in range(600)), "between", "stream", "end"], None)


def test_arduino_strings_and_functions_used_before_they_are_defined(cpp):
    source = """void setup() { show(String(" a,") + 12 + ',' + 1.5 + " "); ps_exit(); }
void loop() {}
void show(String text) {
  text.trim();
  log(text + "|" + text.substring(text.indexOf(',') + 1).toInt() + "|" + String(255, HEX) + String(-7) + max(1, 2.5));
  Serial.print(255, HEX), Serial.println(2.0 / 3, 3), Serial.write(0), Serial.print('c'), Serial.print(byte(7));
}"""
    run = Recording(source, **cpp)
    assert (run.logs, run.failure) == (["a,12,1.50|12|ff-72.50"], None)
    assert b"".join(call[4] for call in run.calls[1:]) == b"FF0.667\r\n\0c7"


def test_a_changed_header_is_compiled_again_and_an_unchanged_one_is_not(cpp, tmp_path):
    sketch, builds = tmp_path / "a b.ino", []
    sketch.write_text('#include "gain.h"\nint main() { log(GAIN); }')
    for gain in ("1", "2", "1"):
        (tmp_path / "gain.h").write_text(f'#define GAIN "{gain}"')
        assert Recording(sketch, **cpp).logs == [gain]
        builds.append(os.stat(load(sketch, board="esp32", **cpp).command[0]).st_ino)
    assert builds[0] == builds[2] != builds[1]


def test_an_error_in_an_imported_file_has_its_line(python, tmp_path):
    (tmp_path / "helper.py").write_text("from machine import Pin\ndef go():\n    Pin(40, Pin.OUT)\n")
    (tmp_path / "main.py").write_text("import helper\nhelper.go()\n")
    failure = Recording(tmp_path / "main.py", answers={PIN_MODE: "no pin 40"}, **python).failure
    assert (failure.code, failure.location) == ("FW001", f"{tmp_path / 'helper.py'}:3")
    assert failure.message.endswith(":3: HardwareError: no pin 40")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Pin(300)", "the pin is 300; it must be from 0 to 254"),
        ("PWM(13).duty_u16(70000)", "duty_u16 is 70000; it must be from 0 to 65535"),
        ("PWM(13, freq=50).duty_us(30000)", "it must be from 0 to 20000000"),
        ("fault('stalled')", "stalled"),
        ("raise SystemExit(3)", "SystemExit: 3"),
    ],
)
def test_python_is_refused_a_bad_value(python, line, words):
    failure = Recording(f"\n{line}", **python).failure
    assert (failure.code, failure.location) == ("FW001", "<firmware>:2")
    assert words in failure.message


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("analogWrite(5, 256);", "FW001", "analogWrite's value is 256; it must be from 0 to 255"),
        ("pinMode(40, OUTPUT);", "FW001", "no pin 40"),
        ("main();", "FW003", "SIGSEGV"),
        ("throw 1;", "FW003", "SIGABRT"),
    ],
)
def test_cpp_fails_at_its_line(cpp, line, code, words):
    failure = Recording(f"\nint main() {{ {line} }}", answers={PIN_MODE: "no pin 40"}, **cpp).failure
    assert (failure.code, failure.location) == (code, "<firmware>:2")
    assert words in failure.message


def test_a_spin_that_catches_everything_is_ended(python):
    source = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
    assert Recording(source, timeout=0.2, **python).failure.code == "FW004"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("source", ["while True: pass", "while True: ticks_ms()", "int main() { for (;;); }"])
def test_the_child_dies_with_its_parent(cpp, source):
    parent = f"""from worldsim.robotics._runtimes import load
import os
print(load({source!r}, board="esp32").start()._process.pid, flush=True)
os._exit(0)"""
    child = int(subprocess.check_output([sys.executable, "-c", parent]))
    for _ in range(300):
        try:
            with open(f"/proc/{child}/stat") as status:
                if status.read().rpartition(")")[2].split()[0] == "Z":
                    return
        except (FileNotFoundError, ProcessLookupError):
            return
        time.sleep(0.1)
    os.kill(child, 9)
    pytest.fail("it lives on")


def test_a_frame_serves_loops_and_numpy():
    source = """from picamera2 import Picamera2
import numpy as np
camera = Picamera2()
camera.configure(camera.create_still_configuration(main={"size": (2, 1)}))
camera.start()
frame = camera.capture_array()
r, g, b = frame[0][1]
print(g + 50, frame.pixel(0, 0), frame.shape, frame[..., 0].sum(), (frame > 100).sum(), np.mean(frame[:, :, 2]))"""
    run = Recording(source, board="pi5", answers={FRAME: (2 << 16 | 1, bytes([1, 2, 3, 200, 250, 5]))})
    assert (run.calls[0][:4], run.logs) == ((FRAME, 0, 2, 1), ["300 (1, 2, 3) (1, 2, 3) 201 2 4.0"])


def test_words_and_tunables_come_back(python, cpp):
    answers = {WORD: (0, b"go"), TUNABLE: (*struct.unpack("<q", struct.pack("<d", -2.5)), b"")}
    script = "import machine\nlog(machine.Microphone().word() + '%.2f' % tunable('k', 1, -3, 3))"
    sketch = 'int main() { String word = ps_word(); log(word + tunable("k", 1, -3, 3)); }'
    assert Recording(script, answers=answers, **python).logs == ["go-2.50"]
    assert Recording(sketch, answers=answers, **cpp).logs == ["go-2.50"]
