"""MicroPython firmware reads two potentiometers and drives two geared motors, with a PID loop at about 1 kHz."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Board, Model, Robot, RunReport, Scenario, predict

from ._command import command, require

GAINS = predict.PIDGains(kp=0.06, ki=0.15, kd=0.003)
LOOP = """
from machine import ADC, PWM, Pin
from utime import sleep_us

DT = 0.001

class Joint:
    def __init__(self, pot, pwm, reverse, target):
        self.pot = ADC(Pin(pot), atten=ADC.ATTN_11DB)
        self.pwm = PWM(Pin(pwm), freq=20000)
        self.reverse = Pin(reverse, Pin.OUT)
        self.target, self.integral, self.smooth = target, 0.0, self.angle()

    def angle(self):
        return self.pot.read() * 270 / 4095 - 135

    def update(self):
        angle = self.angle()
        speed = (angle - self.smooth) / 0.01  # filtered over 10 ms, or noise would swamp it
        self.smooth += speed * DT
        error = self.target - angle
        effort = KP * error + KI * self.integral - KD * speed
        if abs(effort) < 1:  # no wind-up while the motor gives its all
            self.integral += error * DT
        self.reverse.value(effort < 0)
        self.pwm.duty_u16(int(min(abs(effort), 1) * 2047) * 65535 // 2047)  # 20 kHz leaves 11 bits

def main():
    joints = Joint(34, 25, 26, 40), Joint(35, 18, 19, -30)
    while True:
        for joint in joints:
            joint.update()
        sleep_us(912)  # the calls take the rest of the millisecond
"""


def firmware(gains: predict.PIDGains = GAINS) -> str:
    return f"KP, KI, KD = {gains.kp}, {gains.ki}, {gains.kd}{LOOP}"


def build() -> Model:
    board = Board("esp32")
    robot = Robot("pid_arm", board=board)
    upper = robot.base(mass=1.0).link(length=0.3, mass=0.25, name="upper")
    fore = upper.link(length=0.2, mass=0.15, name="fore", rgba=(0.9, 0.55, 0.15, 1))
    fore.tip(name="tip")
    for link, name, pot, pwm, reverse in ((upper, "shoulder", 34, 25, 26), (fore, "elbow", 35, 18, 19)):
        joint = link.joint("revolute", axis="y", range=(-90, 90), name=name)
        joint.motor(
            pwm=board.pwm(pwm), dir_pins=[board.gpio(reverse)], gear_ratio=50, supply_volts=12, name=f"{name}_motor"
        )
        joint.potentiometer(board.adc(pot), span_deg=(-135, 135))
    return robot.build()


def reach(source: str, view: bool = False) -> RunReport:
    scenario = Scenario(build(), source, duration=3, view=view)
    for signal, target in (("shoulder.angle_deg", 40), ("elbow.angle_deg", -30)):
        scenario.measure(signal, target=target, tolerance=1).assert_settles(signal, target=target, within=1, by=2)
    return scenario.run()


def main(view: bool = False, out: Path | None = None) -> RunReport:
    report = reach(firmware(), view)
    print(report.summary())
    if out:
        report.save_csv(out / "pid_arm.csv")
    require(report.passed, "both joints reach their targets")
    return report


if __name__ == "__main__":
    command(main, __doc__)
