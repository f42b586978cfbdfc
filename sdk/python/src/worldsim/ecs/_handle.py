"""What every call on a world goes through."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from .._world import World
from . import _lifecycle
from ._core import Core
from ._gate import Call, check_role
from ._models import ActorCtx
from ._processors import Resources


class Handle:
    def __init__(self, core: Core, actor: ActorCtx | None = None) -> None:
        self._core, self._actor, self._is_closed = core, actor, False

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r} {self._core.world_id or 'not yet created'}>"

    @property
    def name(self) -> str | None:
        return self._core.name

    @property
    def world_id(self) -> str:
        """Its id on the server too. It raises before the first call has created the world."""
        return self._core.id

    @property
    def tick(self) -> int:
        """The next tick to be written, as of the last call."""
        return self._core.tick

    @property
    def resources(self) -> Resources:
        check_role(self._actor, "operator", "resources")
        return self._core.resources

    @property
    def physics(self) -> World:
        """The same world as a `worldsim.World`, for bodies, laws, pictures and the hash. Its calls block."""
        check_role(self._actor, "admin", "physics")
        self._core.doubt_components()
        return World(self._core.server.client(), self._core.id)

    @contextlib.asynccontextmanager
    async def _reading(self, deed: str) -> AsyncIterator[Core]:
        core = self._core
        if self._is_closed:
            raise RuntimeError(f"this handle of the world {core.name!r} is closed")
        check_role(self._actor, "viewer", deed)
        async with core.runtime._working(), core.turn():
            if core.world_id is None:
                check_role(self._actor, "admin", "creating the world")
                await _lifecycle.create(core)
            yield core

    @contextlib.asynccontextmanager
    async def _changing(
        self, deed: str, role: str, payload: dict[str, Any], *, cost: int = 1, key: str | None = None
    ) -> AsyncIterator[Call]:
        """Check the role and the quotas, and leave one row in the audit trail."""
        call = Call(self._actor, deed, payload, key)
        if self._core.world_id is None:
            check_role(self._actor, role, deed)
        async with self._reading(deed) as core:
            if core.is_processing:
                raise RuntimeError(f"a processor called {deed}; it may only read its world. Use a hook, or is_active")
            try:
                check_role(self._actor, role, deed)
                if core.is_cold and deed not in ("fork", "destroy"):
                    raise RuntimeError(f"the world {core.id} is attached only for reading; resume it to call {deed}")
                if self._actor is not None:
                    core.runtime._quotas.spend(str(self._actor.id), core, cost, is_command=role == "player")
                yield call
            except asyncio.CancelledError as cancellation:
                if not call.is_noted:  # otherwise its last request went through, and is the row
                    await call.record_failure(core, cancellation)
                raise
            except Exception as failure:
                await call.record_failure(core, failure)
                raise
            if not call.is_noted and not core.is_cold:
                await call.record(core)
