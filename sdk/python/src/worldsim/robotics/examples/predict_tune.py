"""Predict what the arm of pid_arm can do, tune its shoulder, run the gains in firmware, and verify the prediction."""

from __future__ import annotations

from pathlib import Path

from worldsim.robotics import Scenario, predict

from . import pid_arm
from ._command import command, require


def main(view: bool = False, out: Path | None = None) -> predict.Verification:
    model = pid_arm.build()
    demands = predict.worst_case_torque(model)
    print("1. Predict, in N·m", *demands, sep="\n  ")
    print(f"  the tip can carry {predict.payload_capacity(model, 'tip'):.2f} kg")
    require(all(each.ok for each in demands), "the motors can hold the arm")

    tuned = predict.tune_pid(model, "shoulder", "shoulder_motor", target=40, duration=2)
    print(f"2. Tune, with physics alone and the elbow's motor idle\n  {tuned}")
    require(tuned.acceptable, "some gains settle")

    scenario = Scenario(model, pid_arm.firmware(tuned.gains), duration=2, view=view)
    report = scenario.assert_settles("shoulder.angle_deg", target=40, within=2).run()
    print(f"3. Run, with noise, the board's timing and both motors\n  {report.summary()}")
    if out:
        report.save_csv(out / "predict_tune.csv")

    gap = predict.verify(tuned, report)
    print(f"4. Verify: {gap}")
    require(report.passed and gap.held, "the firmware does what was predicted")
    return gap


if __name__ == "__main__":
    command(main, __doc__)
