"""Roles, quotas and the audit trail of a runtime's own actors."""

from __future__ import annotations

import contextlib
import json
import string
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa  # type: ignore[import-untyped]

from .._errors import WorldSimError
from ._core import Core
from ._models import ActorCtx, derived_id, new_id

_ROLES = ("viewer", "player", "operator", "admin")
_STATUSES = ("applied", "queued", "rejected", "failed")
_PLAIN = string.punctuation.replace("%", "")  # in a header
_COMMANDS_PER_TICK, _COST_PER_DAY, _SUMMARY_BYTES = 500, 200_000, 4096
_AUDIT_COLUMNS = [
    "audit_id",
    "command_id",
    "world_id",
    "actor_id",
    "command_type",
    "status",
    "payload_json",
    "accepted_at",
    "applied_at",
    "idempotency_key",
]


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def check_role(actor: ActorCtx | None, needed: str, deed: str) -> None:
    if actor is not None and not actor.roles & set(_ROLES[_ROLES.index(needed) :]):
        raise PermissionError(f"{deed} needs the role {needed}, and the actor {actor.id} has {sorted(actor.roles)}")


class Quotas:
    def __init__(self) -> None:
        self._commands: dict[tuple[str, str], tuple[int, int]] = {}
        self._day, self._spent = "", Counter[str]()

    def spend(self, actor: str, core: Core, cost: int, *, is_command: bool) -> None:
        if self._day != _now()[:10]:
            self._day, self._spent = _now()[:10], Counter()
        tick, sent = self._commands.get((actor, core.id), (core.tick, 0))
        sent = sent if tick == core.tick else 0
        if is_command and sent >= _COMMANDS_PER_TICK:
            raise PermissionError(f"the actor {actor} has sent {sent} commands at tick {core.tick}, which is the quota")
        if self._spent[actor] + cost > _COST_PER_DAY:
            spent = self._spent[actor]
            raise PermissionError(
                f"a cost of {cost} after {spent} today would pass the quota of {actor}, {_COST_PER_DAY}"
            )
        self._commands[actor, core.id] = core.tick, sent + is_command
        self._spent[actor] += cost


@dataclass
class Call:
    """One row of the audit trail. It is the note of the call's last request, or else of a request of its own."""

    actor: ActorCtx | None
    deed: str
    payload: dict[str, Any]
    key: str | None = None
    status: str = "applied"
    is_noted: bool = False
    accepted_at: str = field(default_factory=_now)

    def _note(self) -> str:
        summary = json.dumps(self.payload, default=repr)
        if len(summary) > _SUMMARY_BYTES // 2:  # JSON within JSON may double
            summary = json.dumps({"start": summary[: _SUMMARY_BYTES // 4 - 20]})
        actor = "admin" if self.actor is None else str(self.actor.id)
        row = {"command_id": new_id(), "actor_id": actor, "command_type": self.deed, "status": self.status}
        return quote(json.dumps({**row, "payload_json": summary, "accepted_at": self.accepted_at}), safe='{}[]":, ')

    def headers(self) -> Mapping[str, str]:
        self.is_noted = True
        return {"Worldsim-Note": self._note(), **self.key_header()}

    def key_header(self, suffix: str = "") -> Mapping[str, str]:
        """A suffix gives another request of the call a key of its own."""
        return {} if self.key is None else {"Idempotency-Key": quote(self.key, safe=_PLAIN) + suffix}

    async def record(self, core: Core) -> None:
        await core.apply([], headers={"Worldsim-Note": self._note()})

    async def record_failure(self, core: Core, failure: BaseException) -> None:
        self.status = "rejected" if isinstance(failure, PermissionError) else "failed"
        self.payload = {"error": str(failure)[:500] or type(failure).__name__, **self.payload}
        if core.world_id is not None and not core.is_cold:
            with contextlib.suppress(WorldSimError, PermissionError):  # the first failure is the one to raise
                await self.record(core)


def _row_of(world_id: str, entry: Mapping[str, Any]) -> dict[str, Any] | None:
    """Return None for the note of another kind of client."""
    try:
        noted = json.loads(entry["payload"]["note"])
        row = {name: str(noted[name]) for name in (*_AUDIT_COLUMNS[3:8], "command_id")}
    except (ValueError, TypeError, KeyError):
        return None
    if (
        entry["actor"] and row["actor_id"] != entry["actor"]
    ):  # a client can name anyone, so the token's actor comes first
        row["actor_id"] = entry["actor"] if row["actor_id"] == "admin" else f"{entry['actor']}/{row['actor_id']}"
    return {
        **row,
        "audit_id": derived_id(world_id, f"audit {entry['number']}"),
        "world_id": world_id,
        "applied_at": entry["at"] if row["status"] == "applied" else None,
        "idempotency_key": unquote(entry.get("idempotency_key", "")) or None,
    }


async def read_audit(core: Core, limit: int, filters: Mapping[str, Any]) -> pa.Table:
    if not (isinstance(limit, int) and limit >= 0):
        raise ValueError(f"limit is {limit!r}; it must be a whole number, 0 or more")
    if filters["status"] not in (None, *_STATUSES):
        raise ValueError(f"status is {filters['status']!r:.80}; it must be one of {_STATUSES}")
    rows: list[dict[str, Any]] = []
    after = 0
    while after is not None and limit > 0:
        page = await core.get("log", after=after, noted=True, limit=1000)
        found = filter(None, (_row_of(core.id, entry) for entry in page["entries"]))
        rows += [row for row in found if all(want is None or row[name] == str(want) for name, want in filters.items())]
        rows, after = rows[-limit:], page["next"]
    return pa.Table.from_pylist(rows, pa.schema([(name, pa.string()) for name in _AUDIT_COLUMNS]))
