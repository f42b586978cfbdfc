"""Running a world, or forks of it, until something holds."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

import pyarrow.compute as pc  # type: ignore[import-untyped]

from . import _lifecycle
from ._core import Core
from ._frames import Query
from ._models import EpisodeConfig, EpisodeResult, RolloutConfig, RolloutResult, new_id
from ._tick import take_ticks

Handle = Callable[[Core], Any]
"""Makes what `termination` is called with."""


async def _ends_before_step(core: Core, config: EpisodeConfig, handle: Handle) -> bool:
    if config.terminal_component and config.terminal_field is None:
        archetypes = (await core.catalogue())["archetypes"]
        if any(config.terminal_component.__name__ in each["components"] for each in archetypes):
            return True
    return config.termination is not None and bool(await core.runtime._call_back(config.termination, handle(core)))


async def _ends_after_step(core: Core, config: EpisodeConfig) -> bool:
    kind = config.terminal_component
    if kind is None or config.terminal_field is None or await core.verify([kind]):
        return False
    table = await asyncio.to_thread(Query(core.server, core.id, (kind,), 0, 0).fetch, "entities")
    flags = table[f"{kind.__name__.lower()}__{config.terminal_field}"]
    return len(flags) > 0 and bool((pc.all if config.terminal_all else pc.any)(flags).as_py())


async def run_episode(core: Core, config: EpisodeConfig, inputs: Mapping[str, Any], handle: Handle) -> EpisodeResult:
    start, steps, terminated = (await core.summary())["tick"], 0, False
    at_once = 1 if config.terminal_component or config.termination else config.max_steps
    while steps < config.max_steps and not terminated:
        if not (terminated := await _ends_before_step(core, config, handle)):
            await take_ticks(core, at_once, inputs)
            steps, terminated = steps + at_once, await _ends_after_step(core, config)
    ticks = {"start_tick": start, "final_tick": core.tick, "duration_steps": steps}
    return EpisodeResult(episode_id=new_id(), world_id=core.id, run_id=core.run_id, terminated=terminated, **ticks)


async def run_rollout(core: Core, config: RolloutConfig, inputs: Mapping[str, Any], handle: Handle) -> RolloutResult:
    async def episode(index: int) -> EpisodeResult:
        child = await _lifecycle.fork(core, f"{config.name_prefix}-{index}", core.server)
        async with child.turn():
            try:
                if config.seed is not None:
                    await _lifecycle.reseed(child, config.seed + index)
                return await run_episode(child, config.episode_config, inputs, handle)
            finally:
                if config.destroy_forks_on_complete:
                    await _lifecycle.destroy(child)

    indices, episodes = range(config.num_episodes), []
    if config.parallel:
        outcomes = await asyncio.gather(*map(episode, indices), return_exceptions=True)
    else:
        outcomes = [await episode(index) for index in indices]
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
        episodes.append(outcome)
    counts = {"num_episodes": len(episodes), "total_duration_steps": sum(each.duration_steps for each in episodes)}
    return RolloutResult(rollout_id=new_id(), base_world_id=core.id, episodes=tuple(episodes), **counts)
