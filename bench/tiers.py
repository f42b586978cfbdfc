"""A tank of 48,000 particles left to the quality controller, and the replay of its log.

pip install ./sdk/python
python bench/tiers.py
"""

from __future__ import annotations

import argparse
import time

import worldsim

TANK = {"min": [0, 0, 0], "max": [2.4, 1.5, 1.6]}
CONFIG = {"quality": "high", "bounds": TANK, "systems": {"fluid": {"h": 0.04}}}


def watch(client: worldsim.Client, world: worldsim.World, seconds: float) -> None:
    start, tier = time.monotonic(), None
    while (elapsed := time.monotonic() - start) < seconds:
        state = client.get_world(world.id)
        if state["quality"] != tier:
            tier = state["quality"]
            print(f"{elapsed:5.1f} s: {tier}, {state['fluid']:,} particles", flush=True)
        time.sleep(0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--budget-ms", type=float, default=15)
    given = parser.parse_args()
    with worldsim.launch() as client:
        world = client.new_world(CONFIG)
        world.spawn_fluid_box(min=(0, 0, 0), max=(2, 0.437, 1.6))
        client.set_precision(world.id, "auto", given.budget_ms)
        world.resume()
        watch(client, world, given.seconds)
        world.pause()
        start = time.perf_counter()
        world.step(100)
        print(f"A tick now takes {10 * (time.perf_counter() - start):.1f} ms, of a budget of {given.budget_ms:g}")

        log = client.snapshot_get(world.id, world.snapshot())["snapshot"]["replay_log"]
        replay = client.new_world(CONFIG)
        replay.step(world.tick, [{**entry["event"], "tick": entry["tick"]} for entry in log])
        print(f"Its hash at tick {world.tick} is {world.hash}, and the replay's is {replay.hash}")


if __name__ == "__main__":
    main()
