"""Laps as lists of inputs, and a search that makes them faster by forking. See docs/vehicles.md."""

from __future__ import annotations

import json
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ._race_track import TRACK
from ._world import World

__all__ = ["BEAT", "TRACK", "Lap", "cautious_lap", "improve", "lap_events"]

BEAT = 5
"""The ticks for which each item of a lap's inputs is held."""

_BEATS_PER_FORK = 10
_Keys = frozenset[str]


@dataclass(frozen=True)
class Lap:
    """The names of the inputs that are held in each beat, and the finish time that they give, s."""

    inputs: Sequence[_Keys]
    time: float


def lap_events(inputs: Sequence[_Keys], car: str = "car", first_tick: int = 0) -> list[dict[str, Any]]:
    """Return the timed events that play some inputs."""
    drive = {"type": "set_controls", "target": {"name": car}}
    return [
        {**drive, "tick": first_tick + BEAT * beat, **dict.fromkeys(sorted(keys), True)}
        for beat, keys in enumerate(inputs)
        if beat == 0 or keys != inputs[beat - 1]
    ]


def _bearing(state: dict[str, Any]) -> float:
    """Return the angle from the nose to the next checkpoint, rad, positive to the left."""
    x, y, z, w = state["quaternion"]
    east, _, south = (goal - here for goal, here in zip(state["next_checkpoint_position"], state["position"]))
    nose = math.atan2(2 * (x * z + w * y), 1 - 2 * (x * x + y * y))
    return math.remainder(math.atan2(east, south) - nose, math.tau)


def cautious_lap(world: World, car: str = "car", *, speed_kmh: float = 25, max_beats: int = 3000) -> Lap:
    """Steer straight at each checkpoint, in a fork of a paused world, and return that lap."""
    inputs: list[_Keys] = []
    with world.fork() as trial:
        driven = trial.vehicle(car)
        while not (state := driven.state())["finished"]:
            if not state["course"]:
                raise ValueError(f"the vehicle {car!r} has no finish; spawn it with one")
            if len(inputs) >= max_beats:
                raise ValueError(f"max_beats is {max_beats}, and {car!r} had not finished by then")
            turn = _bearing(state)
            keys = {"up": state["speed_kmh"] < speed_kmh, "left": turn > 0.1, "right": turn < -0.1}
            inputs.append(frozenset(key for key, held in keys.items() if held))
            driven.drive(**keys)
            trial.step(BEAT)
    return Lap(inputs, state["finish_time"])


def _mutated(inputs: Sequence[_Keys], rng: random.Random) -> list[_Keys]:
    """Change a few short stretches near the start. A faster car needs its later turns sooner, so some are cut."""
    changed = list(inputs)
    for _ in range(rng.randint(1, 3)):
        first = rng.randrange(min(len(changed), 2 * _BEATS_PER_FORK))
        stretch = slice(first, first + rng.randint(1, 6))
        pressed, released = rng.choice(
            [
                ({"up"}, {"down"}),
                (set(), {"up"}),
                ({"left"}, {"right"}),
                ({"right"}, {"left"}),
                (set(), {"left", "right"}),
            ]
        )
        changed[stretch] = [keys - released | pressed for keys in changed[stretch]]
        if len(changed) > first + 1 and rng.random() < 0.5:
            del changed[rng.randrange(first, len(changed))]
    return changed


def improve(
    world: World, lap: Lap, car: str = "car", *, seed: int = 0, tries: int = 64, passes: int = 1
) -> Iterator[Lap]:
    """Yield ever faster laps. The world must be paused at the lap's start, and is left as it is.

    A pass drives a fork along the best lap. Every ten beats it tries changes to the rest as rollouts from there.
    """
    if not 1 <= tries <= 4096 or passes < 1:
        raise ValueError(f"tries is {tries} and passes is {passes}; they must be from 1 to 4096, and at least 1")
    rng, vehicle = random.Random(seed), f"vehicle({json.dumps(car, ensure_ascii=False)})"
    for _ in range(passes):
        with world.fork() as cursor:
            beat = 0
            while beat < len(lap.inputs):
                tick, rest = cursor.tick, lap.inputs[beat:]
                changes = [_mutated(rest, rng) for _ in range(tries)]
                results = cursor.rollouts(
                    [lap_events(each, car, tick) for each in changes],
                    BEAT * len(rest),
                    until=f"{vehicle}.finished > 0",
                    measure={"time": f"{vehicle}.finish_time"},
                )
                finishers = [(result["measures"]["time"], i) for i, result in enumerate(results) if result["met"]]
                time, best = min(finishers, default=(math.inf, 0))
                if time < lap.time:
                    beats = math.ceil(results[best]["ticks"] / BEAT)
                    padded = changes[best] + changes[best][-1:] * beats  # a rollout holds its last inputs
                    lap = Lap([*lap.inputs[:beat], *padded[:beats]], time)
                    yield lap
                cursor.apply(*lap_events(lap.inputs[beat : beat + _BEATS_PER_FORK], car, tick))
                cursor.step(BEAT * _BEATS_PER_FORK)
                beat += _BEATS_PER_FORK
