"""Run each as `python -m worldsim.robotics.examples.NAME [--view] [--out DIR]`.

arm2dof, blink, pid_arm, pid_arm_cpp, disturbance, camera_arm, voice_arm, predict_tune and pi_vision

They are programs to read and copy, so the names in them may change.
"""

__all__: list[str] = []
