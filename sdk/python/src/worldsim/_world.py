"""A handle to a world."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ._columns import Columns, State
from ._errors import WorldSimError, warn_of
from ._geometry import Hit, mesh_file_field, pair_rays
from ._grid import Grid
from ._history import arrow_table, run_sql
from ._picture import Picture
from ._robot import Robot
from ._robot_files import RobotFile, robot_source
from ._things import Body, Joint, Source
from ._transport import path_of, with_query
from ._vehicle import Vehicle

if TYPE_CHECKING:
    from ._columns import Floats, Vector
    from ._geometry import Rows
    from .client import Client

_FAILED_EVENT = re.compile(r"tick \d+: \w+ failed: ")
_TICKS_PER_REQUEST = 10_000


class World:
    """A world on a server. `Client.new_world` and `Client.load_scene` make one.

    Changes apply at once, and reads ask the server. A misspelt field or an event that fails raises
    `WorldSimError`, and what the server adjusted is a `WorldSimWarning`. Keyword `fields` are
    those of the event of the same name. Leaving a `with` block deletes the world.
    """

    __slots__ = ("client", "id")  # so that world.gravity = … fails, and does not seem to work

    def __init__(self, client: Client, id: str) -> None:
        self.client, self.id = client, id

    def __repr__(self) -> str:
        return f"<World {self.id} at {self.client.base_url}>"

    def _repr_png_(self) -> bytes:
        return bytes(self.picture())

    def __enter__(self) -> World:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(WorldSimError):  # the world or its server may have gone first
            self.delete()

    def _path(self, *route: str, **query: Any) -> str:
        return with_query(path_of("worlds", self.id, *route), query)

    def _get(self, *route: str, **query: Any) -> dict[str, Any]:
        return _checked(self.client._http.json("GET", self._path(*route, **query)))

    def _post(self, route: str, **body: Any) -> dict[str, Any]:
        return _checked(self.client._http.json("POST", path_of("worlds", self.id, route) + "?strict=true", body))

    def apply(self, *events: Mapping[str, Any]) -> list[int | None]:
        """Apply events now, and return the id of what each creates."""
        created = self._post("events", events=events)["created"]
        self._post("control", action="flush")
        return list(created)

    def _create(self, kind: str, /, **fields: Any) -> int:
        return self.apply({"type": kind, **fields})[0] or 0

    def spawn_sphere(self, pos: Vector, radius: float, **fields: Any) -> Body:
        return Body(self, self._create("spawn_sphere", pos=pos, radius=radius, **fields))

    def spawn_capsule(self, pos: Vector, radius: float, half_height: float, **fields: Any) -> Body:
        return Body(self, self._create("spawn_capsule", pos=pos, radius=radius, half_height=half_height, **fields))

    def spawn_box(self, pos: Vector, half_extents: Vector, **fields: Any) -> Body:
        return Body(self, self._create("spawn_box", pos=pos, half_extents=half_extents, **fields))

    def spawn_cylinder(self, pos: Vector, radius: float, half_height: float, **fields: Any) -> Body:
        return Body(self, self._create("spawn_cylinder", pos=pos, radius=radius, half_height=half_height, **fields))

    def spawn_hull(self, pos: Vector, points: Rows, **fields: Any) -> Body:
        """Add the convex hull of points measured from pos. The body's own `pos` is its centre of mass."""
        return Body(self, self._create("spawn_hull", pos=pos, points=points, **fields))

    def spawn_compound(self, pos: Vector, parts: Sequence[Mapping[str, Any]], **fields: Any) -> Body:
        """Add one body of parts such as {"kind": "sphere", "radius": 0.1, "pos": (0, 1, 0)}."""
        return Body(self, self._create("spawn_compound", pos=pos, parts=parts, **fields))

    def spawn_mesh(
        self, pos: Vector, vertices: Rows | str | os.PathLike[str], triangles: Rows | None = None, **fields: Any
    ) -> Body:
        """Add a static or kinematic surface, from vertices and triangles or from the path of an STL or OBJ file."""
        source = mesh_file_field(vertices) if isinstance(vertices, (str, os.PathLike)) else {"vertices": vertices}
        return Body(self, self._create("spawn_mesh", pos=pos, triangles=triangles, **source, **fields))

    def add_joint(self, kind: str, a: Body, b: Body | None = None, **fields: Any) -> Joint:
        """Join a to b, or to the world. The kind is fixed, revolute, prismatic, spherical or distance."""
        ends = {"a": {"id": a.id}, "b": None if b is None else {"id": b.id}}
        return Joint(self, self._create("add_joint", kind=kind, **{**ends, **fields}))

    def joint(self, which: str | Joint) -> Joint:
        """Like `body`, for a joint."""
        return Joint(self, which.id if isinstance(which, Joint) else self._find("joints", "joint", which))

    def spawn_robot(self, file: RobotFile, pos: Vector = (0, 0, 0), **fields: Any) -> Robot:
        """Add a URDF or MJCF robot, from its text or its path. What the import leaves out is a `WorldSimWarning`."""
        return Robot(self, self._create("spawn_robot", pos=pos, **robot_source(file), **fields))

    def robot(self, which: str | Robot) -> Robot:
        """Like `body`, for a robot."""
        return Robot(self, which.id if isinstance(which, Robot) else self._find("robots", "robot", which))

    def spawn_vehicle(self, pos: Vector, **fields: Any) -> Vehicle:
        """Add a car, with any `checkpoints` and `finish`."""
        return Vehicle(self, self._create("spawn_vehicle", pos=pos, **fields))

    def vehicle(self, which: str | Vehicle) -> Vehicle:
        """Like `body`, for a car."""
        return Vehicle(self, which.id if isinstance(which, Vehicle) else self._find("vehicles", "vehicle", which))

    def contacts(self) -> list[dict[str, Any]]:
        """Return the points, normals and forces of the last tick."""
        return list(self._get("contacts")["contacts"])

    def _find(self, route: str, what: str, name: str) -> int:
        ids = {thing["name"]: int(thing["id"]) for thing in self._get(route)[route] if "name" in thing}
        if name not in ids:
            raise KeyError(f"no {what} is named {name!r}; the names are {sorted(ids)!s:.400}")
        return ids[name]

    def spawn_fluid(self, center: Vector, radius: float, **fields: Any) -> None:
        self._create("spawn_fluid", center=center, radius=radius, **fields)

    def spawn_fluid_box(self, min: Vector, max: Vector, **fields: Any) -> None:
        self._create("spawn_fluid_box", min=min, max=max, **fields)

    def spawn_nbody(self, pos: Vector, mass: float, **fields: Any) -> int:
        """Add a point mass, and return its id."""
        return self._create("spawn_nbody", pos=pos, mass=mass, **fields)

    def heat_source(self, pos: Vector, radius: float, power_watts: float, **fields: Any) -> Source:
        return Source(self, self._create("heat_source", pos=pos, radius=radius, power_watts=power_watts, **fields))

    def add_emitter(self, pos: Vector, radius: float, flow: float, **fields: Any) -> Source:
        """Add a jet of `flow` m³/s. The fields are `direction` and `temperature`."""
        return Source(self, self._create("add_emitter", pos=pos, radius=radius, flow=flow, **fields))

    def add_drain(self, pos: Vector, radius: float, flow: float, **fields: Any) -> Source:
        return Source(self, self._create("add_drain", pos=pos, radius=radius, flow=flow, **fields))

    def source(self, which: str | Source) -> Source:
        """Like `body`, for an emitter, a drain or a heat source."""
        return Source(self, which.id if isinstance(which, Source) else self._find("sources", "source", which))

    def freeze_flow(self, dt: float | None = None, *, frozen: bool = True) -> None:
        """Hold the water and the bodies still while heat goes on, in ticks of dt seconds; or let them go."""
        self._create("freeze_flow", dt=dt, frozen=frozen)

    def define_material(self, name: str, density: float, **fields: Any) -> None:
        self._create("define_material", name=name, density=density, **fields)

    def add_law(self, name: str, kind: str, on: str | Sequence[str] | None = None, **fields: Any) -> int:
        """Add a force, flux, constraint, update or event, with `set`, `where` and `params`. Return its id."""
        return self._create("add_law", name=name, kind=kind, on=on, **fields)

    def set_law(self, name: str, /, **params: float | Vector) -> None:
        """Change some of a law's parameters."""
        self._create("set_law", target={"name": name}, params=params)

    def remove_law(self, name: str) -> None:
        self._create("remove", target={"id": self._find("laws", "law", name)})

    def laws(self) -> list[dict[str, Any]]:
        return list(self._get("laws")["laws"])

    def step(
        self,
        ticks: int = 1,
        events: Sequence[Mapping[str, Any]] = (),
        *,
        fluid: bool = False,
        temperature: bool = False,
    ) -> State:
        """Apply events, take any number of ticks, and return the state, with the water and the cells if asked."""
        if not (ticks >= 1 and ticks % 1 == 0):
            raise ValueError(f"ticks is {ticks!r}; it must be a whole number, at least 1")
        while ticks > _TICKS_PER_REQUEST:
            self._post("step", ticks=_TICKS_PER_REQUEST, events=events)
            ticks, events = ticks - _TICKS_PER_REQUEST, ()
        reply = self._post("step", ticks=ticks, events=events, include_fluid=fluid, include_fields=temperature)
        return State(reply["observation"])

    def state(self, *, fluid: bool = False, temperature: bool = False, at_tick: int | None = None) -> State:
        """Return the state as it is or as it was, with the water and the cells if asked."""
        query = {"include_fluid": fluid, "include_fields": temperature, "at_tick": at_tick}
        return State(self._get("state", "full", **query))

    @property
    def tick(self) -> int:
        return int(self._get("state")["tick"])

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return float(self._get("state")["time"])

    @property
    def hash(self) -> str:
        """Equal for worlds that will go on alike."""
        return str(self._get("state")["hash"])

    @property
    def bodies(self) -> Columns:
        return self.state().bodies

    @property
    def fluid(self) -> Columns:
        return self.state(fluid=True).fluid

    @property
    def nbody(self) -> Columns:
        return self.state().nbody

    @property
    def temperature(self) -> Floats:
        """Of each cell: shape (nz, ny, nx), K."""
        return self.state(temperature=True).temperature

    @property
    def grid(self) -> Grid:
        """The cellular automaton of the config's `systems.grid`."""
        return Grid(self)

    def body(self, which: str | Body) -> Body:
        """Return the body of that name, or this world's copy of a body of the world it was forked from."""
        return Body(self, which.id if isinstance(which, Body) else self._find("shapes", "body", which))

    def probe(self, pos: Vector, quantity: str = "temperature") -> Any:
        """Return the temperature, density, pressure or velocity at a point, or the height of the water there."""
        x, y, z = pos
        return _checked(self.client.probe(self.id, x, y, z, quantity))["value"]

    def raycast(
        self, origins: Vector | Rows, directions: Vector | Rows, max_distance: float | None = None
    ) -> list[Hit | None]:
        """Return what each ray meets first, or None. One origin, or one direction, may serve every ray."""
        hits = self._post("raycast", rays=pair_rays(origins, directions, max_distance))["hits"]
        return [Hit(*(hit[field] for field in Hit._fields)) if hit else None for hit in hits]

    def totals(self) -> dict[str, Any]:
        """Return the energies, momenta and mass of water."""
        return self._get("totals")

    def picture(
        self,
        width: int = 800,
        height: int = 450,
        *,
        yaw: float | None = None,
        pitch: float | None = None,
        zoom: float | None = None,
    ) -> Picture:
        """Draw the world. The angles are in degrees."""
        view = {"width": width, "height": height, "yaw": yaw, "pitch": pitch, "zoom": zoom}
        return Picture(self.client._http.raw("GET", self._path("image.png", **view)))

    @property
    def viewer_url(self) -> str:
        return f"{self.client.base_url}/viewer/?world={quote(self.id, safe='')}"

    def fork(self, name: str | None = None, *, at_tick: int | None = None) -> World:
        """Return an exact copy of the world as it is or as it was, which goes on by itself."""
        return World(self.client, self._post("fork", name=name, at_tick=at_tick)["id"])

    def snapshot(self) -> str:
        """Store the world as it is, and return an id for `restore`."""
        return str(self._post("snapshots")["snapshot_id"])

    def restore(self, snapshot_id: str | None = None, *, at_tick: int | None = None) -> None:
        """Go back to a snapshot, or to a tick as it had just been reached."""
        self._post("restore", snapshot_id=snapshot_id, at_tick=at_tick)

    def rollouts(
        self,
        events: Sequence[Sequence[Mapping[str, Any]]],
        ticks: int,
        *,
        until: str | None = None,
        measure: Mapping[str, str] | None = None,
        at_tick: int | None = None,
    ) -> list[dict[str, Any]]:
        """Run a copy for each list of events, for `ticks` or until a condition, and return how each ended."""
        plan = {"ticks": ticks, "until": until, "measure": measure, "at_tick": at_tick}
        return list(self._post("rollouts", rollouts=[{"events": each} for each in events], **plan)["results"])

    def log(self, actor: str | None = None) -> Iterator[dict[str, Any]]:
        """Yield the commands that are kept, oldest first, each with its tick, actor, action and payload."""
        after = 0
        while after is not None:
            page = self._get("log", after=after, actor=actor, limit=1000)
            yield from page["entries"]
            after = page["next"]

    def _history_path(self, table: str, form: str, first: int | None, last: int | None) -> str:
        return self._path("history", table, **{"format": form, "from": first, "to": last})

    def history(self, table: str = "bodies", first: int | None = None, last: int | None = None) -> Any:
        """Return the rows from one tick to another, both included, as a `pyarrow.Table`."""
        return arrow_table(lambda: self.client._http.raw("GET", self._history_path(table, "arrow", first, last)))

    def sql(self, query: str, first: int | None = None, last: int | None = None) -> Any:
        """Run DuckDB's SQL over the history's tables, and return a `pyarrow.Table`."""
        return run_sql(query, lambda table: self.history(table, first, last))

    def save_history(
        self, path: str | os.PathLike[str], table: str = "bodies", first: int | None = None, last: int | None = None
    ) -> None:
        """Stream a table of any size to a .parquet, .arrow or .csv file."""
        form = Path(path).suffix.lower()[1:]
        if form not in ("parquet", "arrow", "csv"):
            raise ValueError(f"path is {str(path)!r}; it must end in .parquet, .arrow or .csv")
        self.client._http.download(self._history_path(table, form, first, last), path)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Save the world with its past as a .wsim file, for `Client.import_world`."""
        self.client._http.download(self._path("export"), path)

    def resume(self, rate: float | None = None) -> None:
        """Run by the clock. `rate` is simulated seconds to a real one: 1 in a new world, and it stays set."""
        if rate is not None:
            self._post("control", action="set_rate", rate=rate)
        self._post("control", action="resume")

    def pause(self) -> None:
        self._post("control", action="pause")

    def delete(self) -> None:
        self.client.delete_world(self.id)


def _checked(reply: dict[str, Any]) -> dict[str, Any]:
    notes = reply.get("warnings", ())
    failures = [note for note in notes if _FAILED_EVENT.match(note)]
    warn_of(note for note in notes if note not in failures)
    if failures:
        raise WorldSimError(200, "event_failed", "; ".join(failures), reply)
    return reply
