"""An arm of two servos is built and checked. It falls while they get no pulses, and holds once they do."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Board, FirmwareRun, Model, Robot, predict, run_firmware

from ._command import command, require

UNPOWERED = "def main(): pass"
HOLDING = """
from machine import PWM, Pin

def main():
    for pin in (13, 14):  # 500 to 2500 us is -90 to 90 degrees
        PWM(Pin(pin), freq=50).duty_ns(round(1000 * (1500 + 30 * 1000 / 90)))
"""


def build() -> Model:
    board = Board("esp32")
    robot = Robot("arm2dof", board=board)
    upper = robot.base(mass=1.0, height=0.3, size=(0.04, 0.04, 0.15)).link(length=0.25, mass=0.2, name="upper")
    fore = upper.link(length=0.2, mass=0.12, name="fore")
    for link, name, pin in ((upper, "shoulder", 13), (fore, "elbow", 14)):
        joint = link.joint("revolute", axis="y", range=(-90, 90), initial=30, name=name)
        joint.servo(board.pwm(pin), stall_torque=2.5, powered_from_board=False)
    return robot.build()


def main(view: bool = False, out: Path | None = None) -> tuple[FirmwareRun, FirmwareRun]:
    model = build()
    print(model.summary(), *predict.worst_case_torque(model), sep="\n")
    require(not model.diagnostics, "the design has no problem")

    limp, held = (run_firmware(model, firmware, duration=4, view=view) for firmware in (UNPOWERED, HOLDING))
    print(f"Unpowered: {limp.summary()}\nPowered: {held.summary()}")
    if out:
        for name, run in (("limp", limp), ("held", held)):
            run.trace.save_csv(out / f"arm2dof_{name}.csv", ["shoulder.angle_deg", "elbow.angle_deg"])
    require(limp.ok and limp.signals["shoulder.angle_deg"] > 80, "the unpowered arm falls")
    errors = [abs(held.signals[f"{joint}.angle_deg"] - 30) for joint in ("shoulder", "elbow")]
    require(held.ok and max(errors) < 2, "the powered arm holds 30° to within 2°")
    return limp, held


if __name__ == "__main__":
    command(main, __doc__)
