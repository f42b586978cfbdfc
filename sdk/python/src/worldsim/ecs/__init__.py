"""Entities with components, processors and history, in worlds of a WorldSim server.

The names are those of Archetype's runtime. It needs Python 3.10, and the `ecs` extra.
"""

try:
    import daft as _daft  # noqa: F401
    import pyarrow as _pyarrow  # type: ignore[import-untyped]  # noqa: F401
    import pydantic as _pydantic  # noqa: F401
except ImportError as cause:
    raise ImportError(
        f'this needs {cause.name}, and Python 3.10; install it with: pip install "worldsim[ecs]"'
    ) from cause

from ._component import BodyLink, Component
from ._errors import TickExecutionError, TickFailure, UnknownComponentError, UnknownEntityError
from ._hooks import (
    HookEvent,
    HookHandle,
    OnComponentAdded,
    OnComponentRemoved,
    OnDespawn,
    OnDestroy,
    OnSpawn,
    PostTick,
    PreTick,
)
from ._models import (
    ActorCtx,
    EpisodeConfig,
    EpisodeResult,
    ProcessorInfo,
    RolloutConfig,
    RolloutResult,
    RunResult,
    StorageConfig,
    WorldInfo,
)
from ._processors import AsyncProcessor, ExpressionProcessor, PolarsProcessor, Resources
from ._runtime import Runtime
from ._sync import SyncRuntime, SyncRuntimeWorld
from ._world import RuntimeWorld

ArchetypeRuntime = Runtime

__all__ = [
    "ActorCtx",
    "ArchetypeRuntime",
    "AsyncProcessor",
    "BodyLink",
    "Component",
    "EpisodeConfig",
    "EpisodeResult",
    "ExpressionProcessor",
    "HookEvent",
    "HookHandle",
    "OnComponentAdded",
    "OnComponentRemoved",
    "OnDespawn",
    "OnDestroy",
    "OnSpawn",
    "PolarsProcessor",
    "PostTick",
    "PreTick",
    "ProcessorInfo",
    "Resources",
    "RolloutConfig",
    "RolloutResult",
    "RunResult",
    "Runtime",
    "RuntimeWorld",
    "StorageConfig",
    "SyncRuntime",
    "SyncRuntimeWorld",
    "TickExecutionError",
    "TickFailure",
    "UnknownComponentError",
    "UnknownEntityError",
    "WorldInfo",
]
