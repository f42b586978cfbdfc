"""The loop of pid_arm as an Arduino sketch moves the arm alike, to the last bit. It needs g++ or clang++."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import RunReport

from . import pid_arm
from ._command import command, require

SKETCH = """
#include <Arduino.h>

const double KP = 0.06, KI = 0.15, KD = 0.003, DT = 0.001;

struct Joint {
  int pot, pwm, reverse;
  double target, integral = 0, smooth = 0;

  void begin() {
    ledcAttach(pwm, 20000, 11);
    pinMode(reverse, OUTPUT);
    smooth = readAngle();
  }

  double readAngle() { return analogRead(pot) * 270.0 / 4095 - 135; }

  void update() {
    double angle = readAngle(), speed = (angle - smooth) / 0.01;
    smooth += speed * DT;
    double error = target - angle, effort = KP * error + KI * integral - KD * speed;
    if (fabs(effort) < 1) integral += error * DT;
    digitalWrite(reverse, effort < 0);
    ledcWrite(pwm, int(fmin(fabs(effort), 1) * 2047));
  }
} joints[] = {{34, 25, 26, 40}, {35, 18, 19, -30}};

void setup() {
  for (Joint &joint : joints) joint.begin();
}

void loop() {
  for (Joint &joint : joints) joint.update();
  delayMicroseconds(902);  // 10 us less than in Python, as that long passes between calls of loop()
}
"""


def main(view: bool = False, out: Path | None = None) -> tuple[RunReport, RunReport]:
    python, cpp = pid_arm.reach(pid_arm.firmware()), pid_arm.reach(SKETCH, view)
    print(cpp.summary())
    for report in (python, cpp):
        print(f"{report.run.runtime:12} {report.run.trajectory_hash}")
    if out:
        cpp.save_csv(out / "pid_arm_cpp.csv")
    require(cpp.passed and cpp.run.trajectory_hash == python.run.trajectory_hash, "the trajectories are identical")
    return python, cpp


if __name__ == "__main__":
    command(main, __doc__)
