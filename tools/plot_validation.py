"""Draw docs/experiments.png from the output of validate.

worldsim validate --only Martin-Moyce,Kramer,Kleefsman --data DIR --json | python tools/plot_validation.py
"""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure


def main() -> None:
    plots = json.load(sys.stdin)["plots"]
    rows = (len(plots) + 1) // 2
    figure = Figure(figsize=(10, 2.5 * rows), layout="constrained")
    for place, plot in enumerate(plots, start=1):
        axes = figure.add_subplot(rows, 2, place)
        measured, ours = plot["measured"], plot["ours"]
        axes.plot(measured["x"], measured["y"], "o" if len(measured["x"]) < 20 else "-", color="0.3", label="measured")
        axes.plot(ours["x"], ours["y"], color="tab:orange", label="WorldSim")
        axes.set(title=plot["title"], xlabel=plot["x_label"], ylabel=plot["y_label"])
    figure.axes[0].legend()
    figure.savefig(Path(__file__).parent.parent / "docs" / "experiments.png", dpi=90)


if __name__ == "__main__":
    main()
