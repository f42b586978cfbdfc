"""What calls take and give."""

from __future__ import annotations

import hashlib
import os
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ._component import Component, fields_of


def _uuid7(stamp: bytes, rest: bytes) -> str:
    """RFC 9562: 48 bits of Unix milliseconds, then the version and the variant among other bits."""
    bits = int.from_bytes(stamp + rest[:10], "big") & ~(0xF << 76 | 0x3 << 62)
    return str(uuid.UUID(int=bits | 0x7 << 76 | 0x2 << 62))


def new_id() -> str:
    return _uuid7((time.time_ns() // 1_000_000).to_bytes(6, "big"), os.urandom(10))


def derived_id(world_id: str, purpose: str) -> str:
    """Return an id that follows from a world's, so that it need not be stored."""
    digest = hashlib.sha256(f"{world_id} {purpose}".encode()).digest()
    try:
        return _uuid7(uuid.UUID(world_id).bytes[:6], digest)
    except ValueError:  # the world was not made by this package
        return _uuid7(bytes(6), digest)


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class StorageConfig(_Model):
    """Worlds are kept in the data directory `uri/namespace`."""

    uri: str | Path
    namespace: str = "ecs"


class ActorCtx(_Model):
    id: uuid.UUID | str = Field(default_factory=new_id)
    roles: frozenset[Literal["viewer", "player", "operator", "admin"]] = frozenset({"viewer"})


class WorldInfo(_Model):
    world_id: str
    run_id: str
    name: str | None
    tick: int
    """The next to be written."""


class ProcessorInfo(_Model):
    name: str
    priority: int | float
    components: tuple[str, ...]


class RunResult(_Model):
    world_id: str
    run_id: str
    ticks_completed: int
    commands_applied: int
    """Of those that were deferred."""
    final_tick: int


class EpisodeConfig(_Model):
    """Before each step, an episode ends if `termination(world)`, or if any entity has a `terminal_component` for which
    no field is given. After each step, it ends if the `terminal_field` holds for all that have it, or for any.
    """

    max_steps: int = Field(default=1000, ge=0)
    terminal_component: type[Component] | None = None
    terminal_field: str | None = None
    terminal_all: bool = True
    termination: Callable[[Any], Any] | None = None

    @model_validator(mode="after")
    def _check_field(self) -> EpisodeConfig:
        fields = fields_of(self.terminal_component) if self.terminal_component else ()
        if self.terminal_field is not None and (self.terminal_field, "bool") not in fields:
            flags = [name for name, type_name in fields if type_name == "bool"]
            raise ValueError(
                f"terminal_field is {self.terminal_field!r}; it must be a bool of terminal_component: {flags}"
            )
        return self


class EpisodeResult(_Model):
    episode_id: str
    world_id: str
    run_id: str
    start_tick: int
    final_tick: int
    duration_steps: int
    terminated: bool


class RolloutConfig(_Model):
    episode_config: EpisodeConfig = EpisodeConfig()
    num_episodes: int = Field(default=1, ge=0)
    parallel: bool = False
    name_prefix: str = "ep"
    destroy_forks_on_complete: bool = False
    seed: int | None = Field(default=None, ge=0)
    """Gives the laws of episode i random numbers from seed + i. Without it, each draws what the base world would."""


class RolloutResult(_Model):
    rollout_id: str
    base_world_id: str
    episodes: tuple[EpisodeResult, ...]
    num_episodes: int
    total_duration_steps: int
