"""One set of behaviours, which every runtime must show. The Uno's is the same C++ text, built for the real chip."""

import shutil
import statistics
from string import Template

import pytest
import uno

from worldsim.robotics import Board, Robot, run_firmware
from worldsim.robotics.gui import InputScript

PINS = {
    "esp32": {"OUT": 18, "IN": 19, "PWM": 13, "ADC": 34, "DIR": 23, "TRIG": 25, "ECHO": 26, "FULL": 4095},
    "arduino_uno": {"OUT": 7, "IN": 2, "PWM": 5, "ADC": 14, "DIR": 4, "TRIG": 8, "ECHO": 12, "FULL": 1023},
    "pi5": {"OUT": 17, "IN": 27, "PWM": 12, "DIR": 22, "TRIG": 23, "ECHO": 24},
}
PYTHON = "from machine import *\nimport struct, time\n"
PI = "from gpiozero import *\nimport signal, time\n"
EVERYWHERE = ["cpython", "micropython", "native", "avr", "pi"]
PROCESSES = ["cpython", "micropython", "native", "pi"]
on_microcontrollers = pytest.mark.parametrize("runtime", EVERYWHERE[:-1], indirect=True)
everywhere = pytest.mark.parametrize("runtime", EVERYWHERE, indirect=True)


@pytest.fixture(scope="module")
def build_for_uno(missing, tmp_path_factory):
    if not (shutil.which("avr-g++") and uno.CORE.is_dir()):
        missing("gcc-avr and arduino-core-avr")
    return uno.sketch_builder(tmp_path_factory.mktemp("uno"))


class Runtime:
    def __init__(self, name, request):
        self.name, self.options = name, {}
        self.board = Board({"avr": "arduino_uno", "pi": "pi5"}.get(name, "esp32"))
        self.pins = PINS[self.board.name]
        if name == "avr":
            self.build = request.getfixturevalue("build_for_uno")
        elif name in ("micropython", "native"):
            option, tool = ("compiler", "g++") if name == "native" else ("interpreter", "micropython")
            self.options[option] = shutil.which(tool) or request.getfixturevalue("missing")(tool)

    def robot(self, axis="z", initial=0):
        """Return a robot, its link and its joint. About z, gravity leaves the joint alone."""
        robot = Robot("bench", board=self.board, realism="ideal", timestep=0.001)
        link = robot.base(mass=2.0).link(length=0.2, mass=0.1, name="arm", pos=(0, 0.2, 0.5))
        return robot, link, link.joint("revolute", axis=axis, initial=initial, damping=0.01, name="pivot")

    def source(self, python, cpp, pi=None):
        text = {"native": cpp, "avr": cpp, "pi": PI + (pi or python)}.get(self.name, PYTHON + python)
        return Template(text).substitute(self.pins)

    def run(self, python, cpp, pi=None, *, robot=None, duration=0.1, **options):
        source = self.source(python, cpp, pi)
        firmware = self.build(source) if self.name == "avr" else source
        run = run_firmware((robot or self.robot()[0]).build(), firmware, duration=duration, **self.options, **options)
        assert run.ok, run.summary()
        return run


@pytest.fixture
def runtime(request):
    return Runtime(request.param, request)


def sketch(setup, loop="", before=""):
    return f"#include <Wire.h>\n{before}\nvoid setup() {{ Serial.begin(115200); {setup} }}\nvoid loop() {{ {loop} }}\n"


def numbers(run):
    return [float(word) for record in run.logs for word in record.text.split()]


def gaps(times):
    return [later - earlier for earlier, later in zip(times, times[1:])]


def presses(pin, *spans):
    script = InputScript()
    for start, hold in spans:
        script.press(start, pin, hold=hold)
    return script


@everywhere
def test_a_pin_changes_when_the_sleeps_say(runtime):
    run = runtime.run(
        "p = Pin($OUT, Pin.OUT)\nwhile True:\n p.on(); time.sleep_ms(30); p.off(); time.sleep(0.07)",
        sketch("pinMode($OUT, OUTPUT);", "digitalWrite($OUT, HIGH); delay(30); digitalWrite($OUT, LOW); delay(70);"),
        "LED($OUT).blink(0.03, 0.07)\nsignal.pause()",
        duration=0.35,
    )
    times, levels = zip(*run.transitions(runtime.pins["OUT"]))
    assert levels == (1, 0) * 4
    assert times[0] < 1e-3
    assert gaps(times) == pytest.approx([0.03, 0.07] * 3 + [0.03], abs=1e-4)


@everywhere
def test_a_loop_that_only_reads_the_clock_reaches_its_time(runtime):
    run = runtime.run(
        "p = Pin($OUT, Pin.OUT)\nwhile time.ticks_us() < 3000: pass\np.on()",
        sketch("pinMode($OUT, OUTPUT); while (micros() < 3000); digitalWrite($OUT, HIGH);", "delay(1000);"),
        "p = LED($OUT)\nwhile time.monotonic() < 0.003: pass\np.on()",
    )
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx([0.003], abs=1e-4)


@everywhere
def test_an_input_is_pulled_up_until_it_is_pressed(runtime):
    run = runtime.run(
        "p = Pin($IN, Pin.IN, Pin.PULL_UP)\nwhile True:\n print(p.value()); time.sleep_ms(30)",
        sketch("pinMode($IN, INPUT_PULLUP);", "Serial.println(digitalRead($IN)); delay(30);"),
        "b = Button($IN)\nwhile True:\n print(1 - b.is_pressed); time.sleep(0.03)",
        inputs=presses(runtime.pins["IN"], (0.02, 0.05)),
    )
    assert numbers(run) == [1, 0, 0, 1]


@everywhere
def test_pwm_gives_its_duty(runtime):
    robot, link, _ = runtime.robot()
    link.site().led(runtime.board.pwm(runtime.pins["PWM"]), name="lamp")
    run = runtime.run(
        "PWM(Pin($PWM), freq=1000, duty_u16=16384)\ntime.sleep(1)",
        sketch("analogWrite($PWM, 64);", "delay(1000);"),
        "PWMLED($PWM).value = 0.25\ntime.sleep(1)",
        robot=robot,
        duration=0.5,
    )
    assert statistics.fmean(run.series("lamp.level")[5:]) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("runtime", PROCESSES, indirect=True)  # Debian has no Servo library for the Uno
def test_a_servo_goes_where_its_pulse_says(runtime):
    robot, _, joint = runtime.robot()
    joint.servo(runtime.board.pwm(runtime.pins["PWM"]), stall_torque=1, powered_from_board=False)
    run = runtime.run(
        "PWM(Pin($PWM), freq=50).duty_us(2000)\ntime.sleep(9)",
        sketch(
            "servo.attach($PWM); servo.writeMicroseconds(2000);", "delay(1000);", "#include <Servo.h>\nServo servo;"
        ),
        "AngularServo($PWM, min_pulse_width=0.0005, max_pulse_width=0.0025).angle = 45\ntime.sleep(9)",
        robot=robot,
        duration=1,
    )
    assert run.series("pivot.angle_deg")[-1] == pytest.approx(45, abs=0.5)


@on_microcontrollers
def test_the_adc_reads_a_potentiometer(runtime):
    robot, _, joint = runtime.robot(initial=30)
    joint.potentiometer(runtime.board.adc(runtime.pins["ADC"]), span_deg=(-90, 90))
    run = runtime.run(
        "print(ADC(Pin($ADC)).read())", sketch("Serial.println(analogRead($ADC));", "delay(1000);"), robot=robot
    )
    assert numbers(run) == [(runtime.pins["FULL"] + 1) * 2 // 3]


@on_microcontrollers
def test_i2c_reads_gravity_takes_its_time_and_finds_nobody_elsewhere(runtime):
    robot, link, _ = runtime.robot()
    link.imu(runtime.board.i2c0)
    run = runtime.run(
        """bus = I2C(0, freq=100000)
bus.writeto_mem(0x68, 0x6B, b"\\0")
time.sleep_ms(20)
start = time.ticks_us()
z = struct.unpack(">hhh", bus.readfrom_mem(0x68, 0x3B, 6))[2]
print(z, time.ticks_diff(time.ticks_us(), start))
try: bus.writeto(0x42, b"")
except OSError: print(2)""",
        sketch(
            """Wire.begin();
Wire.beginTransmission(0x68); Wire.write(0x6B); Wire.write(0); Wire.endTransmission();
delay(20);
long start = micros();
Wire.beginTransmission(0x68); Wire.write(0x3B); Wire.endTransmission(false); Wire.requestFrom(0x68, 6);
long took = micros() - start;
int16_t z;
while (Wire.available()) { z = Wire.read() << 8; z |= Wire.read(); }
Serial.println(z); Serial.println(took);
Wire.beginTransmission(0x42); Serial.println(Wire.endTransmission());""",
            "delay(1000);",
        ),
        robot=robot,
    )
    z, took_us, refusal = numbers(run)
    assert (z, refusal) == (pytest.approx(16384, abs=20), 2)
    assert 810 <= took_us < 1000  # 9 bytes of 9 bits at 100 kHz, and the Uno's handlers


@on_microcontrollers
def test_the_uart_answers_a_typed_line(runtime):
    run = runtime.run(
        """port = UART(0, 115200, timeout=100)
port.write(port.readline().strip().upper() + b"!\\n")""",
        sketch("String s = Serial.readStringUntil('\\n'); s.toUpperCase(); Serial.println(s + '!');", "delay(1000);"),
        inputs=InputScript().type(0.02, "go left"),
    )
    assert [record.text for record in run.logs] == ["GO LEFT!"]
    assert 0.02 < run.logs[0].time < 0.032


@on_microcontrollers
def test_the_uart_holds_up_a_long_message(runtime):
    run = runtime.run(
        "p = Pin($OUT, Pin.OUT)\nport = UART(0, 115200)\nfor i in range(200): port.write('123456789\\n')\np.on()",
        sketch(
            'pinMode($OUT, OUTPUT); for (int i = 0; i < 200; i++) Serial.print("123456789\\n"); digitalWrite($OUT, 1);',
            "delay(1000);",
        ),
        duration=0.3,
    )
    assert numbers(run) == [123456789] * 200
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx([(2000 - 100) * 10 / 115200], rel=0.02)  # less a FIFO


@everywhere
def test_an_interrupt_runs_within_a_sleep_and_leaves_its_length(runtime):
    run = runtime.run(
        """out = Pin($OUT, Pin.OUT)
Pin($IN, Pin.IN, Pin.PULL_UP).irq(lambda pin: out.toggle(), Pin.IRQ_FALLING)
time.sleep_ms(80)
out.toggle()""",
        sketch(
            """pinMode($OUT, OUTPUT); pinMode($IN, INPUT_PULLUP);
attachInterrupt(digitalPinToInterrupt($IN), toggle, FALLING); delay(80); toggle();""",
            "delay(1000);",
            "volatile bool on; void toggle() { digitalWrite($OUT, on = !on); }",
        ),
        "out, b = LED($OUT), Button($IN)\nb.when_pressed = out.toggle\ntime.sleep(0.08)\nout.toggle()",
        inputs=presses(runtime.pins["IN"], (0.01, 0.01), (0.04, 0.01)),
    )
    falls = run.edge_times(runtime.pins["IN"], 0)
    assert falls == pytest.approx([0.01, 0.04], abs=0.0011)  # an input acts within its tick
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx([*falls, 0.08], abs=2e-4)


@on_microcontrollers
def test_a_masked_interrupt_waits(runtime):
    run = runtime.run(
        """out = Pin($OUT, Pin.OUT)
Pin($IN, Pin.IN, Pin.PULL_UP).irq(lambda pin: out.on(), Pin.IRQ_FALLING)
state = disable_irq()
time.sleep_us(15000)
enable_irq(state)""",
        sketch(
            """pinMode($OUT, OUTPUT); pinMode($IN, INPUT_PULLUP);
attachInterrupt(digitalPinToInterrupt($IN), [] { digitalWrite($OUT, HIGH); }, FALLING);
noInterrupts(); delayMicroseconds(15000); interrupts();""",
            "delay(1000);",
        ),
        inputs=presses(runtime.pins["IN"], (0.005, 0.002)),
    )
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx([0.015], abs=2e-4)


@everywhere
def test_a_pulse_is_timed_and_a_missing_one_times_out(runtime):
    run = runtime.run(
        "p = Pin($IN, Pin.IN, Pin.PULL_UP)\nprint(time_pulse_us(p, 0, 40000), time_pulse_us(p, 0, 20000) + 2)",
        sketch(
            """pinMode($IN, INPUT_PULLUP);
long first = pulseIn($IN, LOW, 40000), second = pulseIn($IN, LOW, 20000);
Serial.println(first); Serial.println(second);""",
            "delay(1000);",
        ),
        """b = Button($IN)
b.wait_for_press()
start = time.time()
b.wait_for_release()
print(1e6 * (time.time() - start), int(b.wait_for_press(0.02)))""",
        inputs=presses(runtime.pins["IN"], (0.01, 0.007)),
    )
    assert numbers(run) == pytest.approx([7000, 0], rel=0.01)


@everywhere
def test_an_echo_gives_the_distance(runtime):
    robot, link, _ = runtime.robot()
    link.link(length=0.02, mass=0.1, shape="box", size=(0.1, 0.1, 0.01), pos=(0, 0, 0.8))
    trig, echo = runtime.board.pins(runtime.pins["TRIG"], runtime.pins["ECHO"])
    link.site(pos=(0, 0, 0.3)).rangefinder(trig=trig, echo=echo, logic_volts=None)
    run = runtime.run(
        """trig, echo = Pin($TRIG, Pin.OUT), Pin($ECHO, Pin.IN)
time.sleep_ms(5)
trig.on(); time.sleep_us(10); trig.off()
print(time_pulse_us(echo, 1) * 343e-6 / 2)""",
        sketch(
            """pinMode($TRIG, OUTPUT); delay(5);
digitalWrite($TRIG, HIGH); delayMicroseconds(10); digitalWrite($TRIG, LOW);
Serial.println(pulseIn($ECHO, HIGH) * 343e-6 / 2, 4);""",
            "delay(1000);",
        ),
        "time.sleep(0.005)\nprint(DistanceSensor(echo=$ECHO, trigger=$TRIG).distance)",
        robot=robot,
    )
    assert numbers(run) == pytest.approx([0.5], rel=0.01)


@pytest.mark.parametrize("runtime", ["cpython", "micropython"], indirect=True)
def test_a_timer_keeps_its_period_after_the_script_ends(runtime):
    run = runtime.run("p = Pin($OUT, Pin.OUT)\nTimer(0).init(period=7, callback=lambda timer: p.toggle())", "")
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx([0.007 * n for n in range(1, 15)], abs=3e-5)


@on_microcontrollers
def test_interrupts_count_the_edges_of_an_encoder(runtime):
    robot, _, joint = runtime.robot()
    board, pins = runtime.board, runtime.pins
    joint.motor(pwm=board.pwm(pins["PWM"]), gear_ratio=5, pwm_hz=1000).encoder(board.pins(pins["IN"], pins["ECHO"]))
    run = runtime.run(
        """edges, drive = [], Pin($PWM, Pin.OUT)
Pin($IN, Pin.IN).irq(edges.append)
drive.on(); time.sleep_ms(300); drive.off(); time.sleep_ms(2500)
print(len(edges))""",
        sketch(
            """pinMode($PWM, OUTPUT); attachInterrupt(digitalPinToInterrupt($IN), [] { edges++; }, CHANGE);
digitalWrite($PWM, HIGH); delay(300); digitalWrite($PWM, LOW); delay(2500); Serial.println(edges);""",
            "delay(1000);",
            "volatile int edges;",
        ),
        robot=robot,
        duration=2.9,
    )
    turns = run.series("pivot.angle_deg")[sum(run.time < run.logs[0].time)] / 360
    assert turns > 0.1
    assert numbers(run) == pytest.approx([turns * 1024], abs=2)


@pytest.mark.parametrize("runtime", ["pi"], indirect=True)
def test_a_bounce_time_makes_one_press_of_a_chatter(runtime):
    source = "b = Button($IN, bounce_time=0.01)\nb.when_pressed = lambda b: print(b.value)\nsignal.pause()"
    run = runtime.run(source, "", inputs=presses(runtime.pins["IN"], (0.01, 0.002), (0.014, 0.002), (0.018, 0.04)))
    assert numbers(run) == [1]


@pytest.mark.parametrize("runtime", ["pi"], indirect=True)
def test_a_motor_reverses_and_an_led_fades(runtime):
    robot, link, joint = runtime.robot()
    board, pins = runtime.board, runtime.pins
    joint.motor(pwm=board.pwm(pins["PWM"]), dir_pins=board.pins(pins["DIR"]), gear_ratio=50, pwm_hz=100)
    link.site().led(board.pwm(13), name="lamp")
    source = "PhaseEnableMotor($DIR, $PWM).backward(0.5)\nPWMLED(13).pulse(0.4, 0.4, n=1, background=False)"
    run = runtime.run(source, "", robot=robot, duration=1)
    torque_per_volt = 0.02 / 2 * 50 * 0.8
    speed = -3 * torque_per_volt / (0.02 * 50 * torque_per_volt + 0.01)  # where back-EMF and damping take all of 3 V
    assert run.series("pivot.velocity")[-1] == pytest.approx(speed, rel=0.01)
    levels = run.series("lamp.level")
    assert (max(levels), statistics.fmean(levels), levels[-1]) == pytest.approx((1, 0.4, 0), abs=0.01)


PID_PYTHON = """pwm = PWM(Pin($PWM), freq=1000, resolution=8, duty=0)
direction, pot = Pin($DIR, Pin.OUT), ADC(Pin($ADC))
integral = speed = last = 0.0
def loop():
    global integral, speed, last
    angle = pot.read() * 180.0 / $FULL - 90
    speed += 0.05 * ((angle - last) * 1000 - speed)
    last = angle
    effort = 0.05 * (40 - angle) + integral - 0.004 * speed
    if abs(effort) < 1:
        integral += 0.00015 * (40 - angle)
    direction.value(effort < 0)
    pwm.duty_raw(int(min(abs(effort), 1) * 255))
    time.sleep_us(940)
"""
PID_CPP = """double integral, speed, last;
void setup() { analogWrite($PWM, 0); pinMode($DIR, OUTPUT); }
void loop() {
  double angle = analogRead($ADC) * 180.0 / $FULL - 90;
  speed += 0.05 * ((angle - last) * 1000 - speed);
  last = angle;
  double effort = 0.05 * (40 - angle) + integral - 0.004 * speed;
  if (fabs(effort) < 1) integral += 0.00015 * (40 - angle);
  digitalWrite($DIR, effort < 0);
  analogWrite($PWM, int(min(fabs(effort), 1) * 255));
  delayMicroseconds(940);
}
"""


def run_pid(runtime):
    """It holds a pendulum 40° from upright, whence it would fall."""
    robot, _, joint = runtime.robot(axis="y")
    pins, board = runtime.pins, runtime.board
    joint.motor(pwm=board.pwm(pins["PWM"]), dir_pins=board.pins(pins["DIR"]), gear_ratio=20, pwm_hz=1000)
    joint.potentiometer(board.adc(pins["ADC"]), span_deg=(-90, 90), noise_counts=1)
    return runtime.run(PID_PYTHON, PID_CPP, robot=robot, duration=2.5)


@on_microcontrollers
def test_the_reference_pid_settles(runtime):
    angles = run_pid(runtime).series("pivot.angle_deg")
    assert abs(angles[0]) < 1
    assert max(abs(angle - 40) for angle in angles[len(angles) * 3 // 5 :]) < 1


@pytest.mark.parametrize("runtime", ["micropython", "native"], indirect=True)
def test_the_reference_pid_has_one_trajectory(runtime, request):
    assert run_pid(runtime).trajectory_hash == run_pid(Runtime("cpython", request)).trajectory_hash


FAILURES = {
    "raises": ("FW001", "1 / 0", 'ps_fault("zero");', "zero"),
    "misuses a pin": ("FW001", "Pin(99, Pin.OUT)", "pinMode(99, OUTPUT);", "pin 99"),
    "does not compile": ("FW002", "x = = 1", "int x = = 1;", ""),
    "crashes": ("FW003", "import os; os.system('kill -SEGV $$PPID')", "*(volatile int *)0 = 1;", "SIGSEGV"),
    "spins": ("FW004", "while True: pass", "for (;;);", "0.5 s"),
}


@pytest.mark.parametrize("runtime", ["cpython", "micropython", "native"], indirect=True)
@pytest.mark.parametrize("how", FAILURES)
def test_a_failure_has_its_line_and_keeps_the_trace(runtime, how, tmp_path):
    code, python, cpp, words = FAILURES[how]
    path = tmp_path / ("firmware.ino" if runtime.name == "native" else "firmware.py")
    path.write_text(
        runtime.source(
            f"p = Pin($OUT, Pin.OUT); p.on(); time.sleep_ms(50)\np.off(); p.value()\n{python}\n",
            "void loop() {}\nvoid setup() {\npinMode($OUT, OUTPUT); digitalWrite($OUT, 1); delay(50);\n"
            f"digitalWrite($OUT, 0); digitalRead($OUT);\n{cpp}\n}}\n",
        )
    )
    run = run_firmware(runtime.robot()[0].build(), path, duration=1, watchdog_s=0.5, **runtime.options)
    assert (run.ok, run.failure.code) == (False, code)
    assert words in run.failure.message
    if how != "crashes" or runtime.name != "micropython":  # MicroPython cannot tell where a signal found it
        assert run.failure.location == f"{path}:5"
    expected = [] if code == "FW002" else [0, 0.05]
    assert run.edge_times(runtime.pins["OUT"]) == pytest.approx(expected, abs=1e-4)
    assert run.time[-1] == pytest.approx(expected[-1] if expected else 0, abs=0.006)
