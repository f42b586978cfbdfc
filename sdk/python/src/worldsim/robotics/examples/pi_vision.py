"""A Raspberry Pi 5 turns its camera after a red ball that swings around it. It needs NumPy."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Board, Model, Robot, RunReport, Scenario, gui, save_frames

from ._command import command, require

FIRMWARE = """
import numpy as np
from gpiozero import AngularServo
from picamera2 import Picamera2

servo = AngularServo(12, min_pulse_width=0.0005, max_pulse_width=0.0025)
camera = Picamera2()
camera.configure(camera.create_video_configuration({"size": (160, 120), "format": "BGR888"}))
camera.start()
FOCAL = 60 / np.tan(np.radians(30))  # pixels: half the height, over the tangent of half the field

while True:
    red, green, blue = camera.capture_array().astype(int).transpose(2, 0, 1)  # it waits for the next frame
    columns = np.nonzero(red > green + blue + 20)[1]
    if len(columns):
        to_the_left = np.degrees(np.arctan((79.5 - columns.mean()) / FOCAL))
        servo.angle = float(np.clip(servo.angle + 0.5 * to_the_left, -90, 90))
"""


def build() -> Model:
    board = Board("pi5")
    robot = Robot("pi_vision", board=board)
    base = robot.base(mass=1.0)
    head = base.link(length=0.1, mass=0.1, name="head")
    pan = head.joint("revolute", axis="z", range=(-90, 90), name="pan")
    pan.servo(board.pwm(12), stall_torque=0.2, powered_from_board=False)
    head.camera(pos=(0, 0, 0.13), euler=(90, -90, 0), width=160, height=120, name="eye")  # along x, and upright

    # The ball is on a sprung hub under the camera, so the hub's angle is its bearing.
    hub = base.link(length=0.01, mass=0.01, shape="cylinder", pos=(0, 0, 0.02), rgba=(0.9, 0.05, 0.05, 1), name="hub")
    hub.joint("revolute", axis="z", stiffness=0.01, damping=0, initial=30, name="bearing")
    hub.geom(shape="sphere", size=[0.04], mass=0.05, pos=(0.5, 0, 0.15))  # a link has one colour
    return robot.build()


def main(view: bool = False, out: Path | None = None) -> RunReport:
    panel = gui.Dashboard([gui.CameraPanel("eye"), gui.TracePanel(["bearing.angle_deg", "pan.angle_deg"])], columns=1)
    report = Scenario(build(), FIRMWARE, duration=6, view=view and panel).run()
    print(report.run.summary())
    require(report.passed, "the firmware runs to the end")
    ball, camera = report.series("bearing.angle_deg"), report.series("pan.angle_deg")
    worst = max(abs(a - b) for t, a, b in zip(report.time, ball, camera) if t >= 1)
    print(
        f"The ball swings from {max(ball):.0f}° to {min(ball):.0f}°. After 1 s the camera is at most {worst:.1f}° off."
    )
    if out:
        save_frames(report.camera_frames("eye", fps=2), out, prefix="pi_vision")
    require(worst < 6, "the camera follows the ball to within 6°")
    return report


if __name__ == "__main__":
    command(main, __doc__)
