import http.server
import pickle
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import worldsim
from worldsim.client import Client, WorldSimError
from worldsim.training import BatchTrainer

PAUSED = {"auto_start": False}
BALL = Client.ev_spawn_sphere("wood", [0, 3, 0])


def test_a_world_from_creation_to_deletion(client):
    wid = client.create_world(PAUSED, name="a/b?")["id"]
    assert wid in [world["id"] for world in client.list_worlds()]
    assert client.get_world(wid)["name"] == "a/b?"
    events = [BALL, client.ev_spawn_fluid((1, 0.3, 1), 0.15), client.ev_heat_source(np.zeros(3), 0.5, 1e6)]
    assert client.inject(wid, events)["accepted"] == 3
    observation = client.step_sync(wid, 30, include_fluid=True, fluid_stride=2, include_fields=True)["observation"]
    heights = client.decode_f64_array(observation["bodies"]["py"])
    assert heights == pytest.approx([3 - 9.80665 / 8])
    assert heights.flags.writeable
    assert client.state_full(wid, include_fluid=True, fluid_stride=2, include_fields=True) == observation
    warm = client.probe(wid, 0, 0, 1e-20)["value"]
    assert warm > 293.2
    assert client.observe(wid, [{"pos": [0, 0, 0]}])["probes"][0]["reading"]["value"] == warm

    sid = client.snapshot_create(wid)["snapshot_id"]
    child = client.fork(wid, "child")["id"]
    assert client.step(wid)["tick"] == 31
    assert client.snapshot_list(wid) == [{"snapshot_id": sid}]
    assert client.restore(wid, sid)["tick"] == 30
    assert client.restore(child, snapshot=client.snapshot_get(wid, sid)["snapshot"])["restored"]
    assert client.state(child)["hash"] == client.state(wid)["hash"] == observation["hash"]
    assert client.snapshot_delete(wid, sid) == {"deleted": sid}

    assert client.set_precision(wid, "low", 5) == {"quality": "low", "auto": False, "budget_ms": 5}
    assert client.control(wid, "set_rate", 0)["rate"] == 0
    assert [client.resume(wid)["paused"], client.pause(wid)["paused"]] == [False, True]
    assert [frame["tick"] for frame in client.watch(wid, max_frames=2)] == [30, 30]
    frames = client.watch(wid)
    next(frames)
    assert client.delete_world(wid) == {"deleted": wid}
    assert all(frame["tick"] == 30 for frame in frames)


def test_wdl(client):
    scene = '{"world": {"seed": 5, "auto_start": false}, "entities": [{"a": {}}]}'
    assert client.parse_wdl(scene)["config"]["seed"] == 5
    assert client.control(client.create_world_from_wdl(scene)["id"], "flush")["tick"] == 0


@pytest.mark.parametrize("empty", ["", None])
def test_empty_column(empty):
    assert Client.decode_f64_array(empty).shape == (0,)


def test_refusal_has_its_parts_and_survives_pickling(client):
    with pytest.raises(WorldSimError, match=r"^\[404 world_not_found\] .*a/\.\./b\?c") as caught:
        client.state("a/../b?c")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.status, copy.code, copy.body["error"]["message"]) == (404, "world_not_found", copy.message)
    with pytest.raises(WorldSimError, match="world_not_found"):
        next(client.watch("nope"))
    with pytest.raises(WorldSimError, match=r"config.gravity\[1\]: NaN"):
        client.create_world({"gravity": [0, float("nan"), 0]})
    with pytest.raises(ValueError, match="base_url"):
        Client("localhost:8090")


def test_body_that_is_too_large_gets_the_servers_refusal(client):
    with pytest.raises(worldsim.WorldSimError) as refusal:
        client._http.raw("POST", "/v1/worlds", b" " * (80 << 20))
    assert refusal.value.status == 413


def test_dead_server_is_one_exception():
    with worldsim.launch() as client:
        frames = client.watch(client.create_world()["id"])
        next(frames)
        client._process._popen.kill()
        for call in (lambda: list(frames), client.list_worlds):
            with pytest.raises(WorldSimError, match="cannot reach") as caught:
                call()
            assert (caught.value.status, caught.value.code) == (0, "connection_failed")
            assert caught.value.__suppress_context__


def test_silent_server_times_out():
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(WorldSimError, match="did not answer"):
        Client(f"http://127.0.0.1:{silent.getsockname()[1]}", timeout=0.05).list_worlds()


def test_connection_is_kept_and_replaced_once_dropped():
    ports, dropped = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            ports.append(self.client_address[1])
            self.send_response(502)
            self.send_header("Content-Length", "4")
            self.end_headers()
            self.wfile.write(b"oops")
            if len(ports) == 2:
                self.connection.shutdown(socket.SHUT_RDWR)
                dropped.set()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with Client(f"http://127.0.0.1:{server.server_port}") as client:
            for request in range(3):
                assert request < 2 or dropped.wait(60)
                with pytest.raises(WorldSimError, match=r"\[502 http_error\].*oops"):
                    client.list_worlds()
        server.shutdown()
    assert ports[0] == ports[1] != ports[2]


def test_threads_share_a_client(client):
    def ticks(n):
        wid = client.create_world(PAUSED)["id"]
        return [client.step_sync(wid, n)["state"]["tick"] for _ in range(20)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ticks, range(1, 9))) == [list(range(n, 21 * n, n)) for n in range(1, 9)]


def test_batch_trainer(client):
    trainer = BatchTrainer(client.base_url)
    ids = trainer.create(3, {"quality": "low"}, "trainer")
    assert ids == ["trainer-0000", "trainer-0001", "trainer-0002"]
    assert trainer.inject(ids, [BALL])["total_events"] == 3
    assert [result["tick"] for result in trainer.step(ids, ticks=10)] == [10] * 3
    (result,) = trainer.transition([{"id": ids[0], "events": [BALL]}], 2, include_observation=False)
    assert (result["tick"], result["bodies"], "observation" in result) == (12, 2, False)
    with pytest.warns(worldsim.WorldSimWarning, match="evnts"):
        trainer.transition([{"id": ids[0], "evnts": []}])
    with pytest.raises(ValueError, match="only one"):
        trainer.step(ids, 2, ticks=3)
    report = trainer.benchmark(count=4, ticks=3, repeats=2)
    assert (report["total_ticks"], report["total_steps"]) == (6, 24)
    assert report["steps_per_second"] == pytest.approx(24_000 / report["wall_time_ms"])


def test_base_client_needs_only_the_standard_library():
    script = """
import worldsim, worldsim.training
with worldsim.launch() as client:
    world = client.new_world()
    world.spawn_sphere((0, 1, 0), 0.1)
    print(world.step(5).tick, worldsim.__version__ == client._http.json("GET", "/version")["version"])
"""
    assert subprocess.check_output([sys.executable, "-S", "-c", script], text=True) == "5 True\n"
