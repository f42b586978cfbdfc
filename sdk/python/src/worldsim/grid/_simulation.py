"""What a rule declares."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .._grid import Cells


@dataclass(frozen=True)
class Param:
    """A number that a rule takes, and its slider. A step of 1 allows only whole numbers."""

    default: float
    min: float = 0.0
    max: float = 1.0
    step: float = 0.0
    description: str = ""


class Simulation(ABC):
    """A rule. Subclass it, and set the attributes that differ."""

    name: str = ""
    description: str = ""
    channels: int | Sequence[str] = 1
    """How many there are, or their names."""
    shown: int = 0
    """The channel that is drawn and counted."""
    halo_size: int = 1
    """How far a cell looks."""
    params: Mapping[str, Param] = MappingProxyType({})
    presets: Mapping[str, Mapping[str, float]] = MappingProxyType({})
    palette: Sequence[tuple[float, Sequence[int]]] = ()
    """Values and their RGB colours, rising from black at 0. Grey by default."""
    rng: np.random.Generator
    """Seeded from the world before `init_grid` and before each generation."""

    @abstractmethod
    def step(self, grid: Cells, params: Mapping[str, float]) -> ArrayLike:
        """Take (channels, rows + 2·halo_size, columns + 2·halo_size), and return its next interior, from 0 to 1."""

    def init_grid(self, height: int, width: int) -> ArrayLike:
        """Return the first cells: (channels, height, width)."""
        return np.zeros((len(channel_names(self)), height, width))


def channel_names(sim: Simulation) -> list[str]:
    return [f"c{i}" for i in range(sim.channels)] if isinstance(sim.channels, int) else list(sim.channels)


def definition_of(sim: Simulation) -> dict[str, Any]:
    channels = channel_names(sim)
    if not 0 <= sim.shown < len(channels):
        raise ValueError(f"shown is {sim.shown!r}; it must be the place of one of the {len(channels)} channels")
    for name, param in sim.params.items():
        if not isinstance(param, Param):
            raise TypeError(f"params[{name!r}] is {param!r}; it must be a Param, such as Param(0.5, min=0, max=1)")
    return {
        "name": sim.name or type(sim).__name__,
        "description": sim.description,
        "channels": channels,
        "shown": channels[sim.shown],
        "halo": sim.halo_size,
        "params": {name: asdict(param) for name, param in sim.params.items()},
        "presets": {name: dict(values) for name, values in sim.presets.items()},
        "palette": [{"at": at, "color": colour} for at, colour in sim.palette],
    }
