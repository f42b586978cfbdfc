"""A client with several nodes. Each is a proxy, with faults of its own, in front of one real server."""

import contextlib
import http.client
import http.server
import json
import pickle
import random
import socket
import threading

import gymnasium
import numpy as np
import pytest

import worldsim.gym
from worldsim import Client, WorldSimError, _node, _retry, _watched_socket
from worldsim.training import BatchTrainer

REFUSALS = ["cluster_unavailable", "storage_unavailable", "shutting_down"]


class Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, status, content):
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(content)

    def relay(self):
        node = self.server
        if node.is_frozen:
            self.close_connection = node.ended.wait()
            return
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/healthz":
            node.probes.release()
            return self.answer(200, b"{}")
        node.seen.append((self.path, self.headers["Idempotency-Key"], body))
        fault = node.fault()
        if isinstance(fault, dict):
            return self.answer(200, json.dumps(fault).encode())
        if fault in REFUSALS:
            return self.answer(503, json.dumps({"error": {"code": fault, "message": "not now"}}).encode())
        with contextlib.closing(http.client.HTTPConnection(node.upstream)) as far:
            far.request(self.command, self.path, body, dict(self.headers))
            reply = far.getresponse()
            if reply.headers["Content-Type"] == "text/event-stream":
                return self.stream(reply, fault)
            content = reply.read()
        if fault == "slow":
            assert all(node.probes.acquire(timeout=60) for _ in range(3))
        if fault == "reply lost":
            self.close_connection = True
        elif fault == "applied, then 503":
            self.answer(503, b'{"error": {"code": "cluster_unavailable", "message": "in doubt"}}')
        else:
            self.answer(reply.status, content)

    def stream(self, reply, fault):
        self.close_connection = True
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        with contextlib.suppress(OSError):
            while frame := reply.readline() + reply.readline():
                self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
                if fault:
                    break
            if fault == "stream freezes":
                self.server.is_frozen = True
                self.server.ended.wait()
            if fault != "stream is cut":
                self.wfile.write(b"0\r\n\r\n")

    do_GET = do_POST = do_DELETE = relay


class Proxy(http.server.ThreadingHTTPServer):
    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream, self.url = upstream.removeprefix("http://"), f"http://127.0.0.1:{self.server_port}"
        self.seen, self.faults, self.is_frozen = [], [], False
        self.ended, self.probes = threading.Event(), threading.Semaphore(0)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def fault(self):
        return self.faults.pop(0) if self.faults else None

    def stop(self):
        self.ended.set()
        self.shutdown()
        self.server_close()


class Clock:
    """Time that passes only in the pauses between tries."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        assert seconds >= 0
        self.now += seconds


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(_retry, "time", Clock())
    return _retry.time


@pytest.fixture
def quick_probes(monkeypatch):
    monkeypatch.setattr(_watched_socket, "QUIET_SECONDS", 0.05)
    monkeypatch.setattr(_node, "PROBE_SECONDS", 0.5)


@pytest.fixture
def nodes(client):
    proxies = [Proxy(client.base_url) for _ in range(3)]
    yield proxies
    for proxy in proxies:
        proxy.stop()


@pytest.fixture
def urls(nodes):
    return [node.url for node in nodes]


@pytest.fixture
def dead():
    """A port that is taken, and refuses connections."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{taken.getsockname()[1]}"


@pytest.fixture
def world(client):
    with client.new_world() as made:
        yield made


def counts(nodes):
    return [len(node.seen) for node in nodes]


def test_client_keeps_to_the_first_node_that_works(nodes, urls, dead, world, clock):
    with Client(f"{dead}, {urls[0]}/,{urls[1]}") as several:
        assert [several.step(world.id)["tick"] for _ in range(3)] == [1, 2, 3]
        with pytest.raises(WorldSimError, match="world_not_found"):
            several.state("none")
        assert (counts(nodes), several.base_url, clock.now) == ([4, 0, 0], urls[0], 0)
        assert repr(pickle.loads(pickle.dumps(several))) == f"Client('{dead},{urls[0]},{urls[1]}')"


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ([], r"is \[\]"),
        (None, "is None"),
        ("http://127.0.0.1:1,", "has ''"),
        (["http://127.0.0.1:1", "b:8090"], "has 'b:8090'"),
        ("http://127.0.0.1:1 http://127.0.0.1:2", "is 'http"),
        ("http://127.0.0.1:port", "is 'http"),
    ],
)
def test_bad_url_is_named(given, named):
    with pytest.raises(ValueError, match=f"base_url {named}.*with commas"):
        Client(given)


@pytest.mark.parametrize("fault", [*REFUSALS, "reply lost", "applied, then 503"])
def test_change_goes_to_the_next_node_under_the_same_key(nodes, urls, world, fault):
    nodes[0].faults = [fault]
    assert Client(urls).step_sync(world.id, 3)["state"]["tick"] == world.tick == 3
    assert nodes[0].seen == nodes[1].seen
    assert nodes[0].seen[0][1]


def test_every_step_is_taken_once_whatever_fails(nodes, urls, world):
    rng = random.Random(1)
    for node in nodes:
        node.faults = rng.choices([*REFUSALS, "reply lost", "applied, then 503", None, None, None], k=200)
    with Client(urls) as several:
        assert [several.step(world.id)["tick"] for _ in range(60)] == list(range(1, 61))
    assert world.tick == 60
    assert min(counts(nodes)) > 20


@pytest.mark.parametrize("given", [1, 3])
def test_failover_of_twenty_seconds_is_ridden_out(nodes, urls, world, clock, given):
    for node in nodes:
        node.fault = lambda: "cluster_unavailable" if clock.now < 20 else None
    assert Client(urls[:given]).step(world.id)["tick"] == 1
    assert len(nodes[0].seen) == 21  # once for each Retry-After


def test_cluster_that_stays_down_gives_its_refusal_after_thirty_seconds(nodes, dead, clock):
    nodes[0].fault = lambda: "cluster_unavailable"
    with pytest.raises(WorldSimError, match=f"503 cluster_unavailable.*{nodes[0].url}, {dead}"):
        Client([nodes[0].url, dead]).list_worlds()
    assert clock.now == pytest.approx(30)


def test_lone_server_is_given_up_soon(nodes, dead, clock):
    with pytest.raises(WorldSimError, match="cannot reach"):
        Client(dead).list_worlds()
    assert clock.now == 0
    nodes[0].fault = lambda: "storage_unavailable"
    with pytest.raises(WorldSimError, match="storage_unavailable"):
        Client(nodes[0].url).list_worlds()
    assert (len(nodes[0].seen), clock.now) == (5, pytest.approx(4.25))


def test_without_retries_only_the_next_call_moves_on(nodes, urls, world):
    nodes[0].faults = ["reply lost"]
    once = Client(urls, retries=0)
    with pytest.raises(WorldSimError, match="connection_failed"):
        once.step(world.id)
    assert (once.state(world.id)["tick"], counts(nodes)) == (1, [1, 1, 0])


@pytest.mark.parametrize("padding", [0, 12 << 20])  # the larger fills the buffers, so that sending waits
def test_frozen_node_is_left_even_with_no_timeout(nodes, urls, world, quick_probes, padding):
    several = Client(urls, timeout=None)
    several.state(world.id)
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as deaf:
        nodes[0].is_frozen = True
        for caller in (several, Client([f"http://127.0.0.1:{deaf.getsockname()[1]}", urls[1]], timeout=None)):
            caller._http.raw("POST", world._path("step"), b'{"ticks": 1}' + b" " * padding)
    assert world.tick == 2


def test_slow_node_that_is_alive_is_waited_for(nodes, urls, world, monkeypatch):
    monkeypatch.setattr(_watched_socket, "QUIET_SECONDS", 0.02)
    nodes[0].faults = ["slow"]
    assert (Client(urls, timeout=None).step(world.id)["tick"], counts(nodes)) == (1, [1, 0, 0])


def test_files_start_again_on_the_next_node(nodes, urls, world, tmp_path):
    world.step(2)
    nodes[0].faults, nodes[1].faults = ["reply lost"], [None, "shutting_down"]
    several = Client(urls)
    worldsim.World(several, world.id).export(tmp_path / "world.wsim")
    with several.import_world(tmp_path / "world.wsim") as copy:
        assert (copy.hash, several.base_url) == (world.hash, urls[2])


@pytest.mark.parametrize("fault", ["stream is cut", "stream ends", "stream freezes"])
def test_frames_go_on_through_another_node(nodes, urls, client, quick_probes, fault):
    world = client.new_world()
    nodes[0].faults = [fault, "shutting_down"]
    frames = Client(urls, timeout=None).watch(world.id)
    assert next(frames)["tick"] == 0
    world.step(5)
    assert next(frames)["tick"] == 5
    world.delete()
    assert all(frame["tick"] == 5 for frame in frames)
    assert nodes[1].seen


def test_world_that_is_lost_with_its_stream_is_an_error(nodes, urls, client):
    nodes[0].faults = ["stream is cut"]
    with client.new_world() as world:
        frames = Client(urls).watch(world.id)
        next(frames)
    with pytest.raises(WorldSimError, match="world_not_found"):
        next(frames)


@pytest.fixture
def counter(urls):
    """Return a function that steps an environment, and gives the number of steps that the server has taken."""
    task = worldsim.gym.Task(
        scene={},
        action_space=gymnasium.spaces.Discrete(2),
        randomize={"n": "0"},
        actions={"n": "n + action"},
        observations=["n"],
        reward="0",
    )
    envs = task.make_vec(1, base_url=urls)
    envs.reset(seed=0)
    yield lambda: envs.step(np.array([1]))[0].item()
    envs.close()


def test_environment_moves_on_if_the_step_surely_did_nothing(nodes, counter):
    nodes[0].faults = ["shutting_down"]
    nodes[1].stop()
    assert (counter(), counts(nodes)) == (1, [3, 0, 1])


@pytest.mark.parametrize("fault", ["applied, then 503", "reply lost"])
def test_environment_repeats_a_doubtful_step_under_its_key(nodes, counter, fault):
    nodes[0].faults = [fault]
    assert (counter(), counts(nodes)) == (1, [3, 1, 0])


def test_whatever_takes_a_url_takes_several(client, dead):
    from worldsim.ecs import Runtime

    both = [dead, client.base_url]
    (wid,) = BatchTrainer(both).create(1, name_prefix="several")
    assert client.delete_world(wid) == {"deleted": wid}
    with gymnasium.make("worldsim/CartPole-v0", base_url=",".join(both)) as env:
        assert env.reset(seed=0)[0].shape == (4,)
    with worldsim.gym.WorldSimEnv(both, {}, []) as env:
        assert client.state(env.reset()[1]["world_id"])["tick"] == 0
    with Runtime.sync(both) as runtime:
        entities = runtime.world("several")
        entities.step()
        assert client.delete_world(entities.world_id) == {"deleted": entities.world_id}


def test_cluster_and_migrate(nodes, urls):
    nodes[0].faults = [{"clustered": True}, {"node": "b"}]
    several = Client(urls)
    assert (several.cluster(), several.migrate("a/b", "b")) == ({"clustered": True}, {"node": "b"})
    assert [(path, body) for path, _, body in nodes[0].seen] == [
        ("/v1/cluster", b""),
        ("/v1/worlds/a%2Fb/migrate", b'{"node": "b"}'),
    ]
