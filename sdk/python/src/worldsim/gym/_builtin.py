"""The tasks that come with the package."""

from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from .._race_track import TRACK
from ._task import Task

_TO_GOAL = "distance(body('ball').pos.xz, goal)"

REACH = Task(
    scene={
        "world": {"bounds": {"min": [-2, 0, -2], "max": [2, 0.5, 2]}},
        "entities": [{"ball": {"material": "copper", "radius": 0.1, "mass": 1, "at": [0, 0.1, 0]}}],
    },
    action_space=Box(-1, 1, (2,)),
    actions={"body('ball').force.xz": "5 * action", "before": _TO_GOAL},
    randomize={"body('ball').pos.xz": "uniform([-1.5, -1.5], 1.5)", "goal": "uniform([-1.5, -1.5], 1.5)"},
    observations=["body('ball').pos.xz", "body('ball').vel.xz", "goal - body('ball').pos.xz"],
    reward=f"before - {_TO_GOAL} + ({_TO_GOAL} < 0.1)",
    terminated=f"{_TO_GOAL} < 0.1",
    markers=["[goal[0], 0, goal[1]]"],
    max_steps=300,
)

_CART, _POLE = "joint('rail')", "joint('hinge')"

# The masses, lengths, force, time step and limits of Barto, Sutton and Anderson (1983), as in Gymnasium's CartPole-v1.
CART_POLE = Task(
    scene={
        "world": {
            "dt": 0.02,
            "gravity": [0, -9.8, 0],
            "bounds": {"min": [-2.8, -0.2, -0.4], "max": [2.8, 1.3, 0.4]},
            "systems": {"rigid": {"sleep": False}},
        },
        "entities": [
            {"cart": {"material": "copper", "shape": "box[hx=0.25, hy=0.1, hz=0.15]", "mass": 1, "at": [0, 0, 0]}},
            {"pole": {"material": "wood", "shape": "box[r=0.02, hy=0.5]", "mass": 0.1, "at": [0, 0.5, 0]}},
        ],
        "events": [
            {"type": "add_joint", "name": "rail", "kind": "prismatic", "a": {"name": "cart"}, "axis": [1, 0, 0]},
            {
                "type": "add_joint",
                "name": "hinge",
                "kind": "revolute",
                "a": {"name": "pole"},
                "b": {"name": "cart"},
                "anchor": [0, 0, 0],
                "axis": [0, 0, -1],
            },
        ],
    },
    randomize={
        "start": "uniform([-0.05, -0.05, -0.05, -0.05], 0.05)",  # in the order of an observation
        "body('cart').pos.x": "start[0]",
        "body('cart').vel.x": "start[1]",
        "body('pole').quat": "[0, 0, -sin(start[2] / 2), cos(start[2] / 2)]",
        "body('pole').angvel.z": "-start[3]",
        "body('pole').pos.xy": "[start[0], 0] + 0.5 * [sin(start[2]), cos(start[2])]",
        "body('pole').vel.xy": "[start[1], 0] + 0.5 * start[3] * [cos(start[2]), -sin(start[2])]",
    },
    action_space=Discrete(2),
    actions={f"{_CART}.torque": "20 * action - 10"},
    observations=[f"{_CART}.position", f"{_CART}.velocity", f"{_POLE}.position", f"{_POLE}.velocity"],
    reward="1",
    terminated=f"abs({_CART}.position) > 2.4 or abs({_POLE}.position) > 12 * pi / 180",
    max_steps=500,
)

_ANT, _FORWARD = "robot('ant')", "body('ant/torso').pos.x"
_ANT_FILE = Path(gymnasium.__file__).parent / "envs" / "mujoco" / "assets" / "ant.xml"
_TOUCH, _HEALTHY = f"clamp({_ANT}.contact_wrenches, -1, 1)", f"({_ANT}.qpos[2] >= 0.2 and {_ANT}.qpos[2] <= 1)"

# The model, spaces, reward and start of Gymnasium's Ant-v5.
ANT = Task(
    scene={
        "world": {"dt": 0.01, "gravity": [0, -9.81, 0], "container": False, "systems": {"rigid": {"substeps": 1}}},
        "events": [
            {"type": "spawn_robot", "name": "ant", "xml": _ANT_FILE.read_text("utf-8"), "ignore_warnings": True}
        ],
    },
    randomize={
        f"{_ANT}.qpos": f"uniform({_ANT}.qpos0 - 0.1, {_ANT}.qpos0 + 0.1)",
        f"{_ANT}.qvel": f"normal({_ANT}.qvel, 0.1)",
    },
    action_space=Box(-1, 1, (8,)),
    actions={f"{_ANT}.controls": "action", "before": _FORWARD},
    ticks_per_step=5,
    observations=[f"{_ANT}.qpos[2:]", f"{_ANT}.qvel", _TOUCH],
    observation_dtype=np.float64,
    reward=f"{_HEALTHY} + ({_FORWARD} - before) / 0.05 - 0.5 * dot(action, action) - 5e-4 * dot({_TOUCH}, {_TOUCH})",
    terminated=f"not {_HEALTHY}",
)

_CAR = "vehicle('car')"

RACE = Task(
    scene=TRACK,
    randomize={"body('car').pos.z": "uniform(12, 16)"},
    action_space=Box(0, 1, (5,)),
    actions={
        f"{_CAR}.inputs": "action",
        "goal": f"{_CAR}.next_checkpoint_position",
        "before": "distance(body('car').pos, goal)",
    },
    ticks_per_step=5,
    observations=[
        f"{_CAR}.to_checkpoint.xz",
        f"{_CAR}.local_vel.xz",
        "body('car').angvel.y",
        "body('car').pos.xz",
        *(f"{_CAR}.{name}" for name in ("steering", "next_checkpoint", "wheel_contacts", "grip")),
    ],
    reward=f"before - distance(body('car').pos, goal) + 10 * {_CAR}.finished",
    terminated=f"{_CAR}.finished > 0",
    markers=[f"{_CAR}.next_checkpoint_position"],
    max_steps=600,
)
