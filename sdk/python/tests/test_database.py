import pickle
import socket
import threading

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import worldsim
from worldsim import Client, World, WorldSimError

BALL = {"type": "spawn_sphere", "pos": [0, 2, 0], "radius": 0.1}
READERS = {
    "duckdb parquet": lambda path: duckdb.read_parquet(str(path)).fetchnumpy(),
    "duckdb csv": lambda path: duckdb.read_csv(str(path)).fetchnumpy(),
    "polars parquet": pl.read_parquet,
    "polars arrow": pl.read_ipc_stream,
    "polars csv": pl.read_csv,
    "pandas parquet": pd.read_parquet,
    "pandas csv": lambda path: pd.read_csv(path, engine="pyarrow"),
}


@pytest.fixture(scope="module")
def recorded(client):
    """A fork that left its parent at tick 4, and what each step on its way returned."""
    config = {"history": {"tables": ["bodies", "nbody", "fluid"]}, "systems": {"nbody": {"enabled": True}}}
    with client.new_world(config) as parent:
        parent.spawn_box((0, 1, 0), (0.1, 0.2, 0.3), angvel=(1, 2, 3))
        parent.spawn_fluid((1, 0.5, 1), 0.1)
        parent.spawn_nbody((0, 0, 0), 1e9, vel=(1, 0, 0))
        states = [parent.step(fluid=True) for _ in range(6)][:4]
        world = parent.fork(at_tick=4)
    with world:
        yield world, states + [world.step(events=[BALL], fluid=True) for _ in range(3)]


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("table", ["bodies", "nbody", "fluid"])
def test_rows_equal_what_each_step_returned(recorded, reader, table, tmp_path):
    world, states = recorded
    path = tmp_path / f"rows.{reader.split()[1]}"
    world.save_history(path, table)
    rows = READERS[reader](path)
    assert list(rows["tick"]) == [state.tick for state in states for _ in range(getattr(state, table).n)]
    assert set(rows["time"]) == {state.time for state in states}
    names = world.history(table).column_names[2:]
    assert len(names) >= 8
    for name in names:
        assert np.array_equal(rows[name], np.concatenate([getattr(state, table)[name] for state in states])), name


def test_sql_and_ranges(recorded):
    world, states = recorded
    assert world.history("nbody", 2, 3)["px"].to_pylist() == [state.nbody["px"][0] for state in states[1:3]]
    assert world.history("nbody", first=99).num_rows == 0
    counts = world.sql("select tick, count(*) as totals from Bodies group by tick order by tick", first=4)
    assert counts.to_pydict() == {"tick": [4, 5, 6, 7], "totals": [1, 2, 3, 4]}
    with pytest.raises(WorldSimError, match="keeps no history of totals"):
        world.sql("select * from totals")


def test_sql_reaches_the_tables_of_a_grid(client):
    empty = {"rule": "game_of_life", "width": 8, "height": 8, "init": "empty"}
    with client.new_world({"systems": {"grid": empty}, "history": {"tables": ["census", "grid"]}}) as world:
        world.grid.load_pattern("x = 3, y = 1\n3o!")
        world.step(2)
        assert world.sql("select population from census where tick = 2").to_pylist() == [{"population": 3}]
        assert world.sql("select count(*) n from grid where tick = 2").to_pylist() == [{"n": 3}]


def test_world_travels_in_time_and_between_servers(recorded, tmp_path):
    world, states = recorded
    world.export(tmp_path / "world.wsim")
    with worldsim.launch(data=tmp_path / "data") as other:
        wid = other.import_world(tmp_path / "world.wsim", name="copy").id
    with worldsim.launch(data=tmp_path / "data") as other:
        copy = World(other, wid)
        assert [copy.state(at_tick=state.tick).hash for state in states] == [state.hash for state in states]
        assert copy.rollouts([[], [BALL]], 1, at_tick=4)[1]["hash"] == states[4].hash
        copy.restore(at_tick=2)
        assert copy.hash == states[1].hash
        assert [entry["action"] for entry in copy.log()] == ["fork", "step", "step", "step", "import", "restore"]
        with pytest.raises(WorldSimError, match="world_not_found"):
            World(other, "none").export(tmp_path / "world.wsim")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "world.wsim"]


def test_step_whose_reply_is_lost_is_taken_once(client):
    def relay(listener):
        for passes_reply in (False, True):
            near, _ = listener.accept()
            with near, socket.create_connection(("127.0.0.1", int(client.base_url.rsplit(":", 1)[1]))) as far:
                request = b""
                while not request.endswith(b"}"):
                    request += near.recv(1 << 16)
                far.sendall(request.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
                with far.makefile("rb") as reply:
                    near.sendall(reply.read() * passes_reply)

    with client.new_world() as world, socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=[listener], daemon=True).start()
        with Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as flaky:
            assert flaky.step_sync(world.id, 3, events=[BALL])["state"]["tick"] == 3
        assert (world.tick, world.bodies.n) == (3, 1)


def test_token_goes_with_requests_streams_and_copies(guarded, monkeypatch):
    url, mint = guarded
    with pytest.raises(WorldSimError, match=r"\[401 unauthorized\]"), Client(url) as stranger:
        stranger.list_worlds()
    monkeypatch.setenv("WORLDSIM_TOKEN", mint("teacher", "--role=admin"))
    with Client(url) as admin, pickle.loads(pickle.dumps(Client(url, token=mint("pupil", "--role=player")))) as player:
        world = World(player, admin.new_world().id)
        world.spawn_sphere((0, 1, 0), 0.1)
        assert [frame["stats"]["bodies"] for frame in player.watch(world.id, 1)] == [1]
        assert [entry["action"] for entry in world.log("pupil")] == ["events", "flush"]
        with pytest.raises(WorldSimError, match="needs the role operator"):
            world.step()
