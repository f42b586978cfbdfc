"""One method for each route of the HTTP API. It needs only the standard library."""

from __future__ import annotations

import itertools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ._columns import decode
from ._errors import WorldSimError, warn_of
from ._robot import RobotModel
from ._robot_files import RobotFile, robot_source
from ._scene import Scene, scene_text
from ._transport import Transport, Urls, path_of, with_query
from ._world import World

if TYPE_CHECKING:
    from ._columns import Floats, Vector

__all__ = ["DEFAULT_URL", "Client", "WorldSimError"]

DEFAULT_URL = "http://127.0.0.1:8090"

Reply = dict[str, Any]
Object = Mapping[str, Any]
_Client = TypeVar("_Client", bound="Client")


class Client:
    """A server's API. Replies are its JSON, `warnings` included, and a refusal raises `WorldSimError`.

    The connection stays open between calls, and threads may share a client. `timeout` is in
    seconds, and None waits for ever. `token` is `WORLDSIM_TOKEN` by default. A request that the
    server drops is sent again up to `retries` times, and is never applied twice.

    `base_url` may name several nodes of a cluster, in a list or with commas. The client keeps to one
    while it works, and otherwise tries them in turn for 30 s, unless `retries` is 0.
    """

    def __init__(
        self, base_url: Urls = DEFAULT_URL, timeout: float | None = 12.0, *, token: str | None = None, retries: int = 4
    ) -> None:
        self._http = Transport(base_url, timeout, token, retries)

    @property
    def base_url(self) -> str:
        """Of the node that is in use."""
        return self._http.base_url

    @property
    def timeout(self) -> float | None:
        return self._http.timeout

    @timeout.setter
    def timeout(self, seconds: float | None) -> None:
        self._http.timeout = seconds

    def __repr__(self) -> str:
        return f"Client({','.join(self._http.urls)!r})"

    def __enter__(self: _Client) -> _Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections, and stop the server if `launch()` made this client."""
        self._http.close()

    def new_world(self, config: Object | None = None, *, name: str | None = None) -> World:
        """Create a paused world, and return its handle. A misspelt key is an error."""
        body = {"config": config, "name": name, "auto_start": False}
        return World(self, self._http.json("POST", "/v1/worlds?strict=true", body)["id"])

    def robot_model(self, file: RobotFile, **options: Any) -> RobotModel:
        """Return the mechanics of a URDF or MJCF robot, from its text or its path. The options are `spawn_robot`'s."""
        return RobotModel(self, {**robot_source(file), **options})

    def load_scene(self, scene: Scene) -> World:
        """Create a paused world from WDL, as text, a dict or a `Path`, with everything in it spawned."""
        reply = self._http.json("POST", "/v1/worlds/from-wdl", {"wdl": scene_text(scene), "auto_start": False})
        warn_of(reply.get("warnings", ()))
        warn_of(self.control(reply["id"], "flush").get("warnings", ()))
        return World(self, reply["id"])

    def import_world(self, path: str | os.PathLike[str], *, name: str | None = None) -> World:
        """Create a world, with its past, from a file that `World.export` wrote."""
        with Path(path).open("rb") as file:
            content = self._http.raw("POST", with_query("/v1/worlds/import", {"name": name}), file, "application/x-tar")
        return World(self, json.loads(content)["id"])

    def create_world(self, config: Object | None = None, name: str | None = None) -> Reply:
        """Create a world, which runs in real time unless its config has `auto_start` false."""
        return self._http.json("POST", "/v1/worlds", {"config": config, "name": name})

    def parse_wdl(self, wdl: str) -> Reply:
        return self._http.json("POST", "/v1/wdl/parse", {"wdl": wdl})

    def create_world_from_wdl(self, wdl: str) -> Reply:
        """Create a world whose entities wait in its queue."""
        return self._http.json("POST", "/v1/worlds/from-wdl", {"wdl": wdl})

    def list_worlds(self) -> list[Reply]:
        return list(self._http.json("GET", "/v1/worlds")["worlds"])

    def get_world(self, wid: str) -> Reply:
        return self._http.json("GET", path_of("worlds", wid))

    def delete_world(self, wid: str) -> Reply:
        return self._http.json("DELETE", path_of("worlds", wid))

    def state(self, wid: str) -> Reply:
        return self._http.json("GET", path_of("worlds", wid, "state"))

    def state_full(
        self, wid: str, include_fluid: bool = False, fluid_stride: int = 1, include_fields: bool = False
    ) -> Reply:
        """Return an observation, whose columns `decode_f64_array` reads."""
        view = {"include_fluid": include_fluid, "fluid_stride": fluid_stride, "include_fields": include_fields}
        return self._http.json("GET", with_query(path_of("worlds", wid, "state", "full"), view))

    def observe(
        self, wid: str, probes: Sequence[Object] | None = None, include_fluid: bool = False, fluid_stride: int = 1
    ) -> Reply:
        return self._post(wid, "observe", probes=probes, include_fluid=include_fluid, fluid_stride=fluid_stride)

    def step_sync(
        self,
        wid: str,
        ticks: int = 1,
        include_fluid: bool = False,
        fluid_stride: int = 1,
        include_fields: bool = False,
        events: Sequence[Object] | None = None,
    ) -> Reply:
        """Apply events, take exactly that many ticks, and observe."""
        view = {"include_fluid": include_fluid, "fluid_stride": fluid_stride, "include_fields": include_fields}
        return self._post(wid, "step", ticks=ticks, events=events, **view)

    def control(self, wid: str, action: str, rate: float | None = None) -> Reply:
        return self._post(wid, "control", action=action, rate=rate)

    def pause(self, wid: str) -> Reply:
        return self.control(wid, "pause")

    def resume(self, wid: str) -> Reply:
        return self.control(wid, "resume")

    def step(self, wid: str) -> Reply:
        """Take one tick, without observing."""
        return self.control(wid, "step")

    def set_precision(self, wid: str, quality: str | None = None, budget_ms: float | None = None) -> Reply:
        return self._http.json("PUT", path_of("worlds", wid, "precision"), {"quality": quality, "budget_ms": budget_ms})

    def inject(self, wid: str, events: Sequence[Object]) -> Reply:
        """Queue events for the next tick or flush."""
        return self._post(wid, "events", events=events)

    def probe(
        self, wid: str, x: float, y: float, z: float, quantity: str = "temperature", r: float | None = None
    ) -> Reply:
        query = {"x": x, "y": y, "z": z, "quantity": quantity, "r": r}
        return self._http.json("GET", with_query(path_of("worlds", wid, "probe"), query))

    def snapshot_create(self, wid: str) -> Reply:
        return self._post(wid, "snapshots")

    def snapshot_get(self, wid: str, sid: str) -> Reply:
        return self._http.json("GET", path_of("worlds", wid, "snapshots", sid))

    def snapshot_list(self, wid: str) -> list[Reply]:
        return list(self._http.json("GET", path_of("worlds", wid, "snapshots"))["snapshots"])

    def snapshot_delete(self, wid: str, sid: str) -> Reply:
        return self._http.json("DELETE", path_of("worlds", wid, "snapshots", sid))

    def restore(
        self, wid: str, snapshot_id: str | None = None, snapshot: Object | None = None, *, at_tick: int | None = None
    ) -> Reply:
        return self._post(wid, "restore", snapshot_id=snapshot_id, snapshot=snapshot, at_tick=at_tick)

    def fork(self, wid: str, name: str | None = None, *, at_tick: int | None = None) -> Reply:
        return self._post(wid, "fork", name=name, at_tick=at_tick)

    def cluster(self) -> Reply:
        """Return the nodes and their load. A standalone server has `clustered` false."""
        return self._http.json("GET", "/v1/cluster")

    def migrate(self, wid: str, node: str) -> Reply:
        """Move a world to the node of that name, and return its summary."""
        return self._post(wid, "migrate", node=node)

    def watch(self, wid: str, max_frames: int | None = None) -> Iterator[Reply]:
        """Yield frames as they come, until there are enough or the world is deleted."""
        yield from itertools.islice(self._http.events(path_of("worlds", wid, "stream") + "?format=sse"), max_frames)

    def _post(self, wid: str, route: str, **body: Any) -> Reply:
        return self._http.json("POST", path_of("worlds", wid, route), body)

    @staticmethod
    def decode_f64_array(value: str | None) -> Floats:
        """Return a column as a writable NumPy array."""
        return decode(value)

    @staticmethod
    def ev_spawn_sphere(material: str, pos: Vector, vel: Vector | None = None, radius: float = 0.15) -> Reply:
        vel = [0.0, 0.0, 0.0] if vel is None else vel
        return {"type": "spawn_sphere", "material": material, "pos": list(pos), "vel": list(vel), "radius": radius}

    @staticmethod
    def ev_spawn_fluid(center: Vector, radius: float) -> Reply:
        return {"type": "spawn_fluid", "center": list(center), "radius": radius}

    @staticmethod
    def ev_heat_source(pos: Vector, radius: float, power_watts: float, duration_ticks: int = 0) -> Reply:
        heating = {"power_watts": power_watts, "duration_ticks": duration_ticks}
        return {"type": "heat_source", "pos": list(pos), "radius": radius, **heating}
