"""What a design can do, from its physics alone: no firmware, bus timing or noise. Poses are degrees, or metres."""

from ._statics import (
    TorqueDemand,
    forward_kinematics,
    holding_torque,
    max_joint_speed,
    max_stable_timestep,
    payload_capacity,
    solve_ik,
    worst_case_torque,
)
from ._tuning import PIDGains, Prediction, Verification, predict_step_response, tune_pid, verify

__all__ = [
    "PIDGains",
    "Prediction",
    "TorqueDemand",
    "Verification",
    "forward_kinematics",
    "holding_torque",
    "max_joint_speed",
    "max_stable_timestep",
    "payload_capacity",
    "predict_step_response",
    "solve_ik",
    "tune_pid",
    "verify",
    "worst_case_torque",
]
