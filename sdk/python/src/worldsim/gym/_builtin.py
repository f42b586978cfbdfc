"""The tasks that come with the package."""

from gymnasium.spaces import Box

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
