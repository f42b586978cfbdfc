"""What the demos share: their command line, their server, and a side view of a world."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable

import matplotlib.pyplot as plt
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import worldsim

plt.switch_backend("agg")
plt.rcParams.update({"figure.constrained_layout.use": True, "axes.spines.top": False, "axes.spines.right": False})

MATERIALS = ["steel", "aluminum", "copper", "wood", "rubber", "glass", "ice", "ceramic"]  # by mat_id
COLOURS = ["#7b828c", "#b9bdc4", "#d0763f", "#dcb35c", "#303036", "#8fd3d8", "#b5dcf5", "#d8cdb4"]

Demo = Callable[[worldsim.Client], "Figure | FuncAnimation"]


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--port", type=int, default=0, help="use the server on this port, or start one there")
    parser.add_argument("--out", type=Path, default=Path("pictures"), help="where to save (default: pictures)")
    return parser


def connect(port: int) -> worldsim.Client:
    if port:
        client = worldsim.Client(f"http://127.0.0.1:{port}", timeout=2)
        try:
            client.list_worlds()
        except worldsim.WorldSimError:
            return worldsim.launch(port=port)
        client.timeout = None
        return client
    return worldsim.launch()


def run(*demos: Demo, given: argparse.Namespace | None = None) -> None:
    """Run demos, and save what each returns under the name of its file."""
    given = given or options(sys.modules["__main__"].__doc__).parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    try:
        with connect(given.port) as client:
            for demo in demos:
                path, picture = given.out / Path(demo.__code__.co_filename).name, demo(client)
                if isinstance(picture, Figure):
                    picture.savefig(path := path.with_suffix(".png"), dpi=110)
                else:
                    picture.save(path := path.with_suffix(".gif"), writer="pillow", dpi=80)
                plt.close("all")
                print(f"wrote {path}")
    except worldsim.WorldSimError as error:
        sys.exit(str(error))


def animate(figure: Figure, frames: Sequence[Any], draw: Callable[[Any], None], fps: float = 20) -> FuncAnimation:
    return FuncAnimation(figure, draw, frames, interval=1000 / fps)


def side_view(
    ax: Axes,
    bounds: dict[str, list[float]],
    state: worldsim.State,
    fluid: worldsim.Columns | None = None,
    title: str = "",
) -> None:
    """Draw balls, and water if given, as seen along z."""
    ax.clear()
    if fluid is not None:
        ax.scatter(fluid["px"], fluid["py"], s=9, color="#2f86d6", alpha=0.4, linewidths=0)
    bodies = state.bodies
    for (x, y, _), radius, material in zip(bodies.pos, bodies["r"], bodies["mat_id"]):
        ax.add_patch(plt.Circle((x, y), radius, facecolor=COLOURS[material], edgecolor="black", linewidth=0.6))
    (left, bottom, _), (right, top, _) = bounds["min"], bounds["max"]
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", xlabel="x (m)", ylabel="y (m)")
    ax.set_title(title or f"t = {state.time:.2f} s")
