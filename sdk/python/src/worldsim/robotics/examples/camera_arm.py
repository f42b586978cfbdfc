"""An arm points the camera on its hand at three blocks in turn, and its firmware names their colours."""

from __future__ import annotations

import math
from pathlib import Path

from worldsim.robotics import Board, Robot, RunReport, Scenario, gui, save_frames

from ._command import command, require

FIRMWARE = """
from machine import PWM, Camera, Pin
from utime import sleep_ms

def turn(servo, degrees):
    servo.duty_ns(round(1000 * (1500 + degrees * 1000 / 90)))

def main():
    waist, wrist, camera = PWM(Pin(13), freq=50), PWM(Pin(14), freq=50), Camera(0)
    turn(wrist, 30)
    for bearing in (-40, 0, 40):
        turn(waist, bearing)
        sleep_ms(1500)
        pixel = camera.pixel(camera.capture(), camera.width // 2, camera.height // 2)
        print(("red", "green", "blue")[pixel.index(max(pixel))], "at", bearing, "degrees:", pixel)
"""


def build() -> Robot:
    board = Board("esp32")
    robot = Robot("camera_arm", board=board)
    post = robot.base(mass=1.0).link(length=0.22, mass=0.2, name="post")
    hand = post.link(length=0.15, mass=0.1, euler=(0, 90, 0), name="hand")  # it lies along x
    for link, name, axis, pin in ((post, "waist", "z", 13), (hand, "wrist", "y", 14)):
        joint = link.joint("revolute", axis=axis, range=(-90, 90), name=name)
        joint.servo(board.pwm(pin), stall_torque=1.5, powered_from_board=False)
    hand.camera(pos=(0, 0, 0.175), euler=(180, 0, 90), name="hand_camera")  # along the hand, and upright
    for bearing, colour in ((-40, "0.9 0.1 0.1"), (0, "0.1 0.8 0.2"), (40, "0.1 0.2 0.9")):
        x, y = 0.42 * math.cos(math.radians(bearing)), 0.42 * math.sin(math.radians(bearing))
        block = f'<geom type="box" size="0.035 0.035 0.035" pos="{x} {y} 0.035" rgba="{colour} 1"/>'
        robot.add_mjcf(f"<worldbody>{block}</worldbody>")
    return robot


def main(view: bool = False, out: Path | None = None) -> RunReport:
    panel = gui.Dashboard([gui.CameraPanel("hand_camera"), gui.LogPanel()], columns=1)
    report = Scenario(build().build(), FIRMWARE, duration=5, view=view and panel).run()
    print(report.run.summary())
    if out:
        save_frames(report.camera_frames("hand_camera", fps=2), out, prefix="camera_arm")
    seen = [line.text.split()[0] for line in report.logs]
    require(report.passed and seen == ["red", "green", "blue"], "the camera sees what the hand points at")
    return report


if __name__ == "__main__":
    command(main, __doc__)
