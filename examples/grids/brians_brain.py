"""Brian Silverman's Brian's Brain. Run it with: python -m worldsim.grid serve --sim examples/grids/brians_brain.py"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from worldsim.grid import Param, Simulation

FIRING, RESTING = 1.0, 0.4


class BriansBrain(Simulation):
    name = "brians_brain"
    description = "A cell fires beside two that are firing, rests, and is then ready again"
    params: Mapping[str, Param] = {"sparks": Param(2, min=1, max=8, step=1, description="Neighbours that must fire")}
    palette = ((RESTING, (30, 70, 200)), (FIRING, (255, 255, 255)))

    def init_grid(self, height: int, width: int) -> Any:
        return self.rng.random((height, width)) < 0.1

    def step(self, grid: Any, params: Mapping[str, float]) -> Any:
        cells = grid[0, 1:-1, 1:-1]
        firing = np.lib.stride_tricks.sliding_window_view(grid[0] == FIRING, (3, 3)).sum((2, 3))
        return np.select([cells == FIRING, (cells == 0) & (firing == params["sparks"])], [RESTING, FIRING])
