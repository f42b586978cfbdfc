import os
import random
import socket
import subprocess
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest

import worldsim
import worldsim.gym
from worldsim._server import _Process


def free_ports(count):
    """Return the first of a run, below those that the system hands out."""
    while True:
        first = random.randrange(25_000, 32_000)
        try:
            for port in range(first, first + count):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first


def await_ready(url):
    deadline = time.monotonic() + 60
    while True:
        try:
            return urllib.request.urlopen(url + "/readyz").close()
        except OSError:
            assert time.monotonic() < deadline
            time.sleep(0.1)


def bounce(urls, goes_on):
    client = worldsim.Client(urls)
    world, fleeting = client.new_world(), client.new_world({"durable": False})
    ball = world.spawn_sphere(pos=(0, 3, 0), radius=0.1)
    seen = []
    while goes_on(len(seen)):
        world.step(2)
        fleeting.step(1)
        fork = world.fork()
        seen.append((world.hash, fleeting.tick, fork.step(3).hash, ball.pos.tolist()))
        fork.delete()
        time.sleep(0.01)
    return seen


def train(urls, goes_on):
    envs = gymnasium.make_vec("worldsim/Reach-v0", num_envs=1024, base_url=urls)
    envs.reset(seed=1)
    actions, seen = np.random.default_rng(1), []
    while goes_on(len(seen)):
        _, rewards, *_ = envs.step(actions.uniform(-1, 1, envs.action_space.shape).astype(np.float32))
        seen.append(rewards.sum())
        time.sleep(0.01)
    envs.close()
    return seen


def test_a_rolling_restart_fails_no_call(client, tmp_path):
    first = free_ports(6)
    peers = [f"127.0.0.1:{first + 3 + i}" for i in range(3)]

    def start(i):
        own = [f"--name=n{i}", f"--port={first + i}", f"--listen={peers[i]}", f"--data={tmp_path / str(i)}"]
        return _Process([*own, f"--peers={','.join(peers)}"], "cluster")

    nodes, done = [start(i) for i in range(3)], threading.Event()
    urls = [node.url for node in nodes]
    with ThreadPoolExecutor() as threads:
        try:
            for url in urls:
                await_ready(url)
            jobs = [
                (job, threads.submit(job, urls[i:] + urls[:i], lambda _: not done.is_set()))
                for i, job in enumerate([bounce, bounce, train])
            ]
            for i in range(3):
                time.sleep(0.5)
                nodes[i].stop()
                nodes[i] = start(i)
                await_ready(urls[i])
            done.set()
            results = [(job, run.result()) for job, run in jobs]
        finally:
            done.set()
            list(threads.map(_Process.stop, nodes))
    for job, seen in results:
        assert len(seen) > 20
        assert seen == job(client.base_url, len(seen).__gt__)


@pytest.mark.skipif(os.name != "posix", reason="needs bash")
def test_the_loopback_script_starts_three_nodes(root, tmp_path):
    first = free_ports(6)
    ports = {"PORT": str(first), "LINK_PORT": str(first + 3)}
    with subprocess.Popen([root / "examples/cluster.sh", tmp_path], env={**os.environ, **ports}) as script:
        try:
            for i in range(3):
                await_ready(f"http://127.0.0.1:{first + i}")
            client = worldsim.Client(f"http://127.0.0.1:{first}")
            assert [(node["name"], node["state"]) for node in client.cluster()["nodes"]] == [(n, "up") for n in "abc"]
            assert client.migrate(client.new_world().id, "c")["node"] == "c"
        finally:
            script.terminate()
    with pytest.raises(ConnectionError):
        socket.create_connection(("127.0.0.1", first + 2))
