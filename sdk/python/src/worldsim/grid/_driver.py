"""Stepping a world's grid by a rule in this process."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .._arguments import whole
from .._errors import WorldSimError
from .._grid import cells_event, cells_of
from ._simulation import Simulation, channel_names, definition_of

if TYPE_CHECKING:
    from ..client import Client

_MOST_VALUES = 1 << 22  # that one reply holds
_TICK = 0.01  # s, so that a rate of 1 is 100 generations a second
_POLL_SECONDS = 0.03


class Driver:
    """A new `world` whose generations a `Simulation` works out. `settings` are those of the config's `systems.grid`."""

    def __init__(self, client: Client, sim: Simulation, *, seed: int = 42, **settings: Any) -> None:
        self.sim, self._rule = sim, definition_of(sim)
        values = len(channel_names(sim)) * (settings.get("width") or 512) * (settings.get("height") or 512)
        if values > _MOST_VALUES:
            raise ValueError(f"the grid would have {values} values; the limit for a rule in Python is {_MOST_VALUES}")
        config = {"seed": seed, "dt": _TICK, "systems": {"grid": {**settings, "rule": self._rule}}}
        self.world = client.new_world(config, name=self._rule["name"])
        self._seed = self._hash = ""
        try:
            self._catch_up()
        except BaseException:
            self.world.delete()
            raise

    def _catch_up(self) -> bool:
        """Take in what others have changed, and report whether the grid's rule is still this one."""
        self._summary = self.world._get()
        rule = (self._summary["config"]["systems"].get("grid") or {}).get("rule")
        if not isinstance(rule, dict) or rule["name"] != self._rule["name"]:
            return False
        if self._summary["hash"] == self._hash:
            return True
        report = self.world._get("grid", strict=True)
        self._cells, self._hash, self._tick = cells_of(report), report["hash"], report["tick"]
        was_reset, self._seed = report["seed_hex"] != self._seed, report["seed_hex"]
        if was_reset and not self._cells.any() and self._summary["config"]["systems"]["grid"]["init"] != "empty":
            self._reseed(0)
            first = self.sim.init_grid(report["height"], report["width"])
            self.world._post(
                "events", events=[cells_event(first, self._cells.shape, "what init_grid returned")], now=True
            )
            return self._catch_up()
        return True

    def _reseed(self, turn: int) -> None:
        self.sim.rng = np.random.default_rng([int(self._seed, 16), turn])
        np.random.seed(self.sim.rng.integers(1 << 32))  # for rules that use NumPy's own

    def _generation(self) -> None:
        config, halo = self._summary["config"]["systems"]["grid"], self.sim.halo_size
        widths = ((0, 0), (halo, halo), (halo, halo))
        padded = np.pad(self._cells, widths, "wrap") if config["boundary"] == "torus" else np.pad(self._cells, widths)
        self._reseed(self._tick + 1)
        cells = np.asarray(self.sim.step(padded, config.get("params", {})), np.float32)
        event = cells_event(cells, self._cells.shape, "what step returned")
        self._summary = self.world._post("step", events=[event], if_hash=self._hash)["state"]
        self._hash, self._tick = self._summary["hash"], self._summary["tick"]
        self._cells = np.where(cells > 1e-12, cells, 0).astype(np.float32).reshape(self._cells.shape)  # as it is stored

    def _try_generation(self) -> bool:
        try:
            self._generation()
        except WorldSimError as refusal:
            if refusal.code != "world_moved":
                raise
            return False
        return True

    def step(self, generations: int = 1) -> None:
        """Take some. One is worked out again if the world changes meanwhile, as when someone paints."""
        generations = whole("generations", generations, 0)
        while generations > 0:
            if not self._catch_up():
                raise RuntimeError(f"the grid's rule is no longer {self._rule['name']}")
            generations -= self._try_generation()

    def follow(self) -> NoReturn:
        """Take generations whenever the world is playing, at its rate, until interrupted."""
        while True:
            start = time.monotonic()
            if self._catch_up() and not self._summary["paused"] and self._summary["rate"] > 0:
                self._try_generation()
                time.sleep(min(max(start + _TICK / self._summary["rate"] - time.monotonic(), 0), 1))
            else:
                time.sleep(_POLL_SECONDS)
