"""A 1 kHz PID loop on a one-joint arm: WorldSim beside physsim, and then the rollouts of `predict.tune_pid`.

Usage: python bench/firmware.py [--seconds 10] [--rounds 9], with the extra robotics, g++ or clang++, and
pip install "physsim==0.1.*" "mujoco==3.11.*". With MuJoCo 3.12, physsim cannot read a joint's angle.
"""

import argparse
import importlib.metadata
import math
from typing import Any

import physsim
from timing import Run, compare

from worldsim import robotics

PYTHON = """
from machine import ADC, PWM, Pin
from utime import sleep_us

def main():
    pot, pwm, forward, back = ADC(Pin(34)), PWM(Pin(25), freq=20000), Pin(26, Pin.OUT), Pin(27, Pin.OUT)
    integral, smooth = 0.0, 0.0
    while True:
        angle = pot.read() * 360 / 4095 - 180
        speed = (angle - smooth) / 0.01
        smooth += speed * 0.001
        effort = 0.06 * (40 - angle) + 0.15 * integral - 0.003 * speed
        if abs(effort) < 1:
            integral += (40 - angle) * 0.001
        forward.value(effort > 0)
        back.value(effort < 0)
        pwm.duty_u16(int(min(abs(effort), 1) * 65535))
        sleep_us(954)
"""
CPP = """
#include <Arduino.h>

double integral = 0, smooth = 0;

void setup() {
  ledcAttach(25, 20000, 11);
  pinMode(26, OUTPUT);
  pinMode(27, OUTPUT);
}

void loop() {
  double angle = analogRead(34) * 360.0 / 4095 - 180, speed = (angle - smooth) / 0.01;
  smooth += speed * 0.001;
  double effort = 0.06 * (40 - angle) + 0.15 * integral - 0.003 * speed;
  if (fabs(effort) < 1) integral += (40 - angle) * 0.001;
  digitalWrite(26, effort > 0);
  digitalWrite(27, effort < 0);
  ledcWrite(25, int(fmin(fabs(effort), 1) * 2047));
  delayMicroseconds(944);
}
"""
GRID, SEARCHES = 5, 3


def arm(library: Any) -> Any:
    board = library.Board("esp32")
    robot = library.Robot("arm", board=board, timestep=0.001)
    link = robot.base(mass=1.0).link(length=0.3, mass=0.25, name="upper")
    joint = link.joint("revolute", axis="y", range=(-90, 90), name="shoulder")
    joint.motor(pwm=board.pwm(25), dir_pins=[board.gpio(26), board.gpio(27)], gear_ratio=50, supply_volts=12, name="m")
    joint.potentiometer(board.adc(34))
    return robot.build()


def in_firmware(library: Any, source: str, seconds: float) -> Run:
    """Its times include making the world and starting the firmware."""
    model = arm(library)

    def run() -> tuple[float, float]:
        result = library.run_firmware(model, source, duration=seconds)
        if not result.outcome.ok:
            raise RuntimeError(result.summary())
        return seconds, math.degrees(result.sim.joint_angle("shoulder"))

    return run


def tuning(seconds: float) -> Run:
    """Its rollouts have tune_pid's own rate of 100 Hz, and use every core. Its times include scoring them."""
    model, options = arm(robotics), {"target": 40, "duration": seconds, "grid": GRID, "rounds": SEARCHES}
    return lambda: (GRID**3 * SEARCHES * seconds, robotics.predict.tune_pid(model, "shoulder", "m", **options).final)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="simulated, in each run and each rollout")
    parser.add_argument("--rounds", type=int, default=9)
    given = parser.parse_args()
    contenders = {
        f"physsim {importlib.metadata.version('physsim')}, Python": in_firmware(physsim, PYTHON, given.seconds),
        "WorldSim, Python": in_firmware(robotics, PYTHON, given.seconds),
        "WorldSim, C++": in_firmware(robotics, CPP, given.seconds),
        "WorldSim, predict": tuning(given.seconds),
    }
    for warm_up in contenders.values():  # this also compiles the sketch
        warm_up()
    compare("Times real time", contenders, given.rounds, digits=1, figure="ends at {:.2f}°")
