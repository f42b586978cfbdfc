"""An arm obeys words, typed angles and an emergency stop. A script plays the user; --view then gives you a minute."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Board, FirmwareRun, Model, Robot, gui, run_firmware

from ._command import command, require

FIRMWARE = """
from machine import PWM, UART, Microphone, Pin
from utime import sleep_ms

POSES = {"left": -45, "up": 0, "right": 45}
POSES.update({str(degrees): degrees for degrees in range(-80, 81)})

def main():
    servo, stop = PWM(Pin(13), freq=50), Pin(18, Pin.IN, Pin.PULL_UP)
    microphone, console = Microphone(0), UART(0, 115200, timeout=2)
    angle, goal, stopped = 0, 0, False
    while True:
        if not stop.value() and not stopped:
            goal, stopped = angle, True
            print("STOPPED at", angle)
        order = console.readline().decode().strip() if console.any() else microphone.word()
        if order == "resume":
            stopped = False
        elif order and stopped:
            print("ignored", order, "- say resume")
        elif order in POSES:
            goal = POSES[order]
            print("going to", goal)
        elif order:
            print(order, "is not left, up, right, resume or -80 to 80")
        angle += max(-1, min(1, goal - angle))  # 50 degrees a second
        servo.duty_ns(round(1000 * (1500 + angle * 1000 / 90)))
        sleep_ms(20)
"""


def build() -> Model:
    board = Board("esp32")
    robot = Robot("voice_arm", board=board)
    base = robot.base(mass=1.0)
    base.camera(pos=(0, -0.7, 0.2), euler=(90, 0, 0), name="room")
    base.tip().microphone(board.adc(34), name="mic")
    arm = base.link(length=0.3, mass=0.2, name="arm", rgba=(0.9, 0.55, 0.15, 1))
    shoulder = arm.joint("revolute", axis="y", range=(-90, 90), name="shoulder")
    shoulder.servo(board.pwm(13), stall_torque=2.5, powered_from_board=False)
    arm.camera(pos=(0, -0.08, 0.3), euler=(10, 0, 0), name="hand")  # back down the arm
    return robot.build()


def panel() -> gui.Dashboard:
    cameras = [gui.CameraPanel("room"), gui.CameraPanel("hand")]
    voice = [gui.MeterPanel("mic.level"), gui.SpeakPanel("mic", suggestions=["left", "up", "right", "resume"])]
    controls = [gui.ButtonPanel("Emergency stop", pin=18), gui.TextInputPanel("Angle", placeholder="-80 to 80")]
    return gui.Dashboard([*cameras, *voice, *controls, gui.LogPanel()], columns=2)


def main(view: bool = False, out: Path | None = None) -> FirmwareRun:
    model = build()
    script = gui.InputScript().say(0.2, "mic", "left").type(1.5, "60").press(2.8, 18).say(3.5, "mic", "right")
    run = run_firmware(model, FIRMWARE, duration=5, inputs=script)
    print(run.summary())
    angles = run.series("shoulder.angle_deg")
    require(run.ok and abs(min(angles) + 45) < 2, "the word 'left' sends the arm to -45°")
    require(abs(angles[-1] - 20) < 2, "the stop halts it on its way to a typed 60°, and it stays there")
    if view:
        run = run_firmware(model, FIRMWARE, duration=60, view=panel())
    if out:
        run.inputs.save(out / "voice_arm.json")
    replay = run_firmware(model, FIRMWARE, duration=run.sim_time, inputs=run.inputs.to_script())
    require(replay.trajectory_hash == run.trajectory_hash, "the recorded inputs replay exactly")
    return run


if __name__ == "__main__":
    command(main, __doc__)
