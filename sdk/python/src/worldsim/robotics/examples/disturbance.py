"""The arm of pid_arm is pushed at 3 s and loaded at 6 s. With --out it draws a plot, which needs the extra `plot`."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import RunReport, Scenario, save_frames

from . import pid_arm
from ._command import command, require


def main(view: bool = False, out: Path | None = None) -> RunReport:
    scenario = Scenario(pid_arm.build(), pid_arm.firmware(), duration=9, name="disturbance", view=view)
    scenario.disturb(body="fore", at=3.0, force=(4, 0, 0), duration=0.15)
    scenario.payload(body="fore", mass=0.12, at=6.0)
    scenario.measure("shoulder.angle_deg", target=40, tolerance=2)
    scenario.assert_settles("shoulder.angle_deg", target=40, within=2, by=2.5)
    scenario.assert_recovers("shoulder.angle_deg", target=40, within=2, at=3.0, by=5.0)

    report = scenario.run()
    print(report.summary())
    if out:
        report.save_csv(out / "disturbance.csv")
        save_frames(report.frames(fps=1), out, prefix="disturbance")
        report.plot("shoulder.angle_deg", "elbow.angle_deg", "shoulder_motor.force", path=out / "disturbance.png")
    require(report.passed, "the controller rejects the push")
    return report


if __name__ == "__main__":
    command(main, __doc__)
