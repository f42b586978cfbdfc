"""When a request that failed is sent again, and to which node."""

from __future__ import annotations

import time

from ._errors import WorldSimError
from ._node import Node, Setback

FAILOVER_SECONDS = 30.0  # a cluster takes up to 20

_PASSING_CODES = ("connection_failed", "shutting_down", "storage_unavailable", "cluster_unavailable")
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_FAILOVER_PAUSE = 0.05, 3.2, 1.0  # s


class Nodes:
    """The servers that a client was given, and the one that it is using."""

    def __init__(self, urls: list[str]) -> None:
        self.all = [Node(url, has_peers=len(urls) > 1) for url in urls]
        self.current = self.all[0]

    def leave(self, node: Node) -> None:
        if node is self.current:  # or another thread has moved on already
            self.current = self.all[(self.all.index(node) + 1) % len(self.all)]


class Tries:
    """Those of one request: `retries` more for a lone server, and as many as fit in `patience` s for a cluster."""

    def __init__(self, nodes: Nodes, retries: int, patience: float) -> None:
        self._nodes, self._retries, self._patience = nodes, retries, patience
        self.node = nodes.current
        self._is_cluster = len(nodes.all) > 1
        self._failures = 0
        self._deadline = 0.0
        self._refusal: WorldSimError | None = None  # the last, which says more than a node that is down

    def recover(self, setback: Setback) -> None:
        """Wait until `node` is to be tried, or raise the error if the request must not be sent again."""
        error = setback.error
        if error.code not in _PASSING_CODES:
            raise error from None
        self._nodes.leave(self.node)
        if error.status:
            self._refusal = error
        self._is_cluster |= error.code == "cluster_unavailable"
        pause = self._cluster_pause(setback) if self._is_cluster else self._lone_pause(setback)
        if pause is None:
            raise self._explained(error) from None
        time.sleep(pause)
        self._failures += 1
        self.node = self._nodes.current

    def _lone_pause(self, setback: Setback) -> float | None:
        if setback.silence or not self.node.was_reached or self._failures >= self._retries:
            return None  # after a silence, because the same step would take as long again
        return min(_FIRST_PAUSE * 4.0**self._failures, _LONGEST_PAUSE)

    def _cluster_pause(self, setback: Setback) -> float | None:
        now = time.monotonic()
        self._deadline = self._deadline or now - setback.silence + self._patience
        rounds, tried = divmod(self._failures + 1, len(self._nodes.all))
        if self._retries == 0 or (now >= self._deadline and rounds > 0):
            return None
        if tried:
            return 0.0
        backoff = min(_FIRST_PAUSE * rounds**2, _LONGEST_FAILOVER_PAUSE)
        return min(max(backoff, setback.retry_after), self._deadline - now)

    def _explained(self, error: WorldSimError) -> WorldSimError:
        if len(self._nodes.all) == 1 or not self._retries:
            return error
        error, tried = self._refusal or error, ", ".join(node.url for node in self._nodes.all)
        return WorldSimError(error.status, error.code, f"{error.message}; the nodes tried were {tried}", error.body)
