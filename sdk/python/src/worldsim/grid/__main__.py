"""Run a rule that is written in Python, or serve it to the viewer's grid page."""

from __future__ import annotations

import argparse
import inspect
import io
import json
import runpy
import sys
import time
import webbrowser
from pathlib import Path

from .. import WorldSimError, launch
from .._text import parse_json
from . import Driver, Simulation

_MOST_FPS = 50  # browsers slow down a GIF's frame that is shorter than 20 ms


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m worldsim.grid", description=__doc__)
    add = parser.add_argument
    add("command", nargs="?", choices=("run", "serve"), default="run")
    add("--sim", required=True, type=Path, help="a .py file with one subclass of worldsim.grid.Simulation")
    add("--width", type=int, default=512)
    add("--height", type=int, default=512)
    add("--workers", type=int, default=1, help="strips on the page; the rule is given the whole grid")
    add("--boundary", choices=("torus", "dead"), default="torus")
    add("--preset")
    add("--params", default="{}", help="JSON, applied after the preset")
    add("--seed", type=int, default=42)
    add("--steps", type=int, default=500, help="of run")
    add("--output", type=Path, help="of run: a .png of the last generation, a .gif, or the world as .wsim")
    add("--fps", type=int, default=20, help="of a .gif")
    add("--json", action="store_true", help="print the report of run as JSON")
    add("--port", type=int, default=8420, help="of serve")
    given = parser.parse_args()
    if given.output and given.output.suffix.lower() not in (".png", ".gif", ".wsim"):
        parser.error(f"--output is {str(given.output)!r}; it must end in .png, .gif or .wsim")
    if given.output and not given.output.parent.is_dir():
        parser.error(f"--output is {str(given.output)!r}; its folder must exist")
    if given.steps < 0 or not 1 <= given.fps <= _MOST_FPS:
        parser.error(
            f"--steps is {given.steps} and --fps {given.fps}; they must be 0 or more, and from 1 to {_MOST_FPS}"
        )
    return given


def _load(path: Path) -> Simulation:
    if path.suffix.lower() != ".py" or not path.is_file():
        sys.exit(f"--sim is {str(path)!r}; it must be a .py file. Other rules run with: worldsim grid run")
    sys.path.insert(0, str(path.parent))
    defined = [each for each in runpy.run_path(str(path), run_name="rule").values() if inspect.isclass(each)]
    rules = [each for each in defined if issubclass(each, Simulation) and each.__module__ == "rule"]
    whole = [each for each in dict.fromkeys(rules) if not inspect.isabstract(each)]
    if len(whole) != 1:
        sys.exit(f"{path} defines {len(whole)} subclasses of worldsim.grid.Simulation with a step; it must define one")
    return whole[0]()


def _run(driver: Driver, given: argparse.Namespace) -> None:
    kind, grid = given.output.suffix.lower() if given.output else "", driver.world.grid
    if kind == ".gif":
        from PIL import Image
    frames, stride, start = [], max(1, given.steps // (30 * given.fps)), time.monotonic()
    for step in range(given.steps + 1):
        if kind == ".gif" and (step % stride == 0 or step == given.steps):
            frames.append(Image.open(io.BytesIO(grid.picture())))
        if given.steps >= 100 and step > 0 and step % (given.steps // 10) == 0:
            print(f"{step} of {given.steps}, {step / (time.monotonic() - start):.0f} steps/s", file=sys.stderr)
        driver.step(min(given.steps - step, 1))
    if kind == ".gif":
        frames[0].save(given.output, save_all=True, append_images=frames[1:], duration=1000 // given.fps, loop=0)
    elif kind == ".png":
        grid.picture().save(given.output)
    elif kind == ".wsim":
        driver.world.export(given.output)
    report = {"steps": given.steps, "population": grid.population, "mass": grid.mass, "hash": driver.world.hash}
    print(json.dumps(report) if given.json else ", ".join(f"{name} {value}" for name, value in report.items()))


def _serve(driver: Driver) -> None:
    page = f"{driver.world.client.base_url}/viewer/grid.html?world={driver.world.id}"
    print(f"  grid    {page}", flush=True)
    if sys.stdout.isatty():
        webbrowser.open(page)
    driver.follow()


def main() -> None:
    given = _options()
    try:
        params = parse_json(given.params)
    except ValueError as cause:
        sys.exit(f"--params is not JSON: {cause}")
    sim = _load(given.sim)
    settings = {name: getattr(given, name) for name in ("width", "height", "workers", "boundary", "preset", "seed")}
    try:
        with launch(port=given.port if given.command == "serve" else 0) as client:
            driver = Driver(client, sim, params=params, **settings)
            _serve(driver) if given.command == "serve" else _run(driver, given)
    except WorldSimError as refusal:
        sys.exit(f"{given.sim}: {refusal}")
    except KeyboardInterrupt:
        sys.exit(given.command == "run")


if __name__ == "__main__":
    main()
