"""Functions that a world calls when something happens."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._component import Component, Kind

if TYPE_CHECKING:
    import daft

logger = logging.getLogger("worldsim.ecs")


@dataclass(frozen=True)
class HookEvent:
    world_id: str


@dataclass(frozen=True)
class PreTick(HookEvent):
    tick: int


@dataclass(frozen=True)
class PostTick(HookEvent):
    tick: int
    """The next to be written."""
    results: dict[tuple[Kind, ...], daft.DataFrame]
    """For each archetype, a lazy frame of the tick that was written."""


@dataclass(frozen=True)
class OnSpawn(HookEvent):
    entity_id: int
    components: list[Component]


@dataclass(frozen=True)
class OnDespawn(HookEvent):
    entity_id: int


@dataclass(frozen=True)
class OnComponentAdded(HookEvent):
    entity_id: int
    components: list[Component]


@dataclass(frozen=True)
class OnComponentRemoved(HookEvent):
    entity_id: int
    component_types: list[Kind]


@dataclass(frozen=True)
class OnDestroy(HookEvent):
    pass


@dataclass(frozen=True, eq=False)
class HookHandle:
    """What `add_hook` returns, and `remove_hook` takes."""

    event_type: type[HookEvent]
    fn: Callable[[Any], Any]
    mode: str = "blocking"

    def __post_init__(self) -> None:
        events = HookEvent.__subclasses__()
        if self.event_type not in events:
            raise TypeError(f"the event is {self.event_type!r:.80}; it must be one of {[e.__name__ for e in events]}")
        if not callable(self.fn):
            raise TypeError(f"the hook is {self.fn!r:.80}; it must be a function that takes the event")
        if self.mode not in ("blocking", "spawn"):
            raise ValueError(f"mode is {self.mode!r}; it must be 'blocking' or 'spawn'")


async def run_hook(hook: HookHandle, event: HookEvent, call: Callable[..., Awaitable[Any]]) -> None:
    try:
        await call(hook.fn, event)
    except Exception:
        logger.exception("the %s hook %r failed", type(event).__name__, hook.fn)
