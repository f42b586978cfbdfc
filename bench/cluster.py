"""A cluster on loopback beside a server on its own: rollouts, forwarded steps, and a migration's pause.

pip install ./sdk/python
python bench/cluster.py
"""

from __future__ import annotations

import argparse
import contextlib
import http.client
import json
import statistics
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from timing import seconds_for

import worldsim
from worldsim._server import _Process

NAMES = "abc"


@contextlib.contextmanager
def three_nodes(link_port: int) -> Iterator[list[_Process]]:
    peers = [f"127.0.0.1:{link_port + i}" for i in range(len(NAMES))]
    with tempfile.TemporaryDirectory() as data, ThreadPoolExecutor() as threads:
        shared = ["--port=0", "--threads=1", f"--peers={','.join(peers)}"]
        own = [[f"--name={name}", f"--data={data}/{name}", f"--listen={peer}"] for name, peer in zip(NAMES, peers)]
        nodes = [_Process(shared + flags, "cluster") for flags in own]
        try:
            for node in nodes:
                await_ready(node.url)
            time.sleep(1.5)  # until each has heard of all
            yield nodes
        finally:
            list(threads.map(_Process.stop, nodes))


def await_ready(url: str) -> None:
    for _ in range(600):
        with contextlib.suppress(OSError), urllib.request.urlopen(url + "/readyz"):
            return
        time.sleep(0.1)
    raise SystemExit(f"{url} did not become ready")


def poster(url: str, path: str, body: object) -> Callable[[], None]:
    """Return a bare request on a connection of its own, so that the client costs little."""
    connection, text = http.client.HTTPConnection(urlsplit(url).netloc), json.dumps(body).encode()

    def post() -> None:
        connection.request("POST", path, text)
        reply = connection.getresponse()
        if (answer := reply.read()) and reply.status >= 300:
            raise SystemExit(answer.decode())

    return post


def one_ball(client: worldsim.Client, node: str, durable: bool) -> str:
    world = client.new_world({"durable": durable})
    world.spawn_sphere(pos=(0, 3, 0), radius=0.1)
    client.migrate(world.id, node)
    return f"/v1/worlds/{world.id}/step"


def rate(posts: list[Callable[[], None]], each: int) -> float:
    def repeat(post: Callable[[], None]) -> None:
        for _ in range(each):
            post()

    with ThreadPoolExecutor(len(posts)) as threads:
        return len(posts) * each / seconds_for(lambda: list(threads.map(repeat, posts)))


def steps(alone: worldsim.Client, urls: list[str]) -> None:
    cluster = worldsim.Client(urls[0])
    for durable in (False, True):
        path = one_ball(cluster, "a", durable)
        ways = {
            "alone": poster(alone.base_url, one_ball(alone, "local", durable), {}),
            "at the owner": poster(urls[0], path, {}),
            "forwarded": poster(urls[1], path, {}),
        }
        turns = [[seconds_for(post) for post in ways.values()] for _ in range(2000)]
        medians = (f"{way} {1000 * statistics.median(times):.2f} ms" for way, times in zip(ways, zip(*turns)))
        print(f"A step, durable {durable}:", ", ".join(medians), flush=True)
    posts = [poster(urls[i % 3], one_ball(cluster, NAMES[i % 3], True), {}) for i in range(48)]
    print(f"Durable steps of 48 worlds at their owners: {rate(posts, 200):,.0f} a second")
    posts = [poster(urls[i % 3], "/v1/worlds", {"auto_start": False, "config": {"durable": False}}) for i in range(48)]
    print(f"New worlds that are not durable, each one write to the directory: {rate(posts, 40):,.0f} a second")
    for summary in cluster.list_worlds():
        cluster.delete_world(summary["id"])


def pauses(urls: list[str]) -> None:
    """Time the longest gap between two ticks that a reader sees, around each move."""
    client = worldsim.Client(urls[0])
    for durable in (True, False):
        world = client.new_world({"quality": "high", "durable": durable})
        world.spawn_fluid_box(min=(-2, 0, -2), max=(0, 0.5, -0.95))
        client.set_precision(world.id, "high")
        particles, changes, done = client.get_world(world.id)["fluid"], [], threading.Event()

        def watch(wid: str = world.id, changes: list[float] = changes, done: threading.Event = done) -> None:
            last = None
            while not done.wait(0.002):
                if (tick := client.get_world(wid)["tick"]) != last:
                    last = tick
                    changes.append(time.perf_counter())

        world.resume()
        watcher = threading.Thread(target=watch)
        watcher.start()
        gaps = []
        for move in range(21):
            time.sleep(0.3)
            first = len(changes) - 1
            if move > 0:
                client.migrate(world.id, next(n for n in NAMES if n != client.get_world(world.id)["node"]))
            time.sleep(0.3)
            gaps.append(1000 * max(b - a for a, b in zip(changes[first:], changes[first + 1 :])))
        done.set()
        watcher.join()
        world.delete()
        print(
            f"Moving {particles:,} particles, durable {durable}: a gap of {statistics.median(gaps[1:]):.0f} ms, "
            f"and at worst {max(gaps[1:]):.0f} in 20 moves, against {gaps[0]:.0f} with no move",
            flush=True,
        )


def rollouts(alone: worldsim.Client, cluster: worldsim.Client) -> None:
    def search(client: worldsim.Client) -> Callable[[], object]:
        world = client.new_world()
        for i in range(64):
            world.spawn_sphere(pos=(0.3 * (i % 4), 0.5 + 0.3 * (i // 16), 0.3 * (i // 4 % 4) + 0.001 * i), radius=0.1)
        kicks = [[{"type": "set_body", "target": {"body": 0}, "vel": [0.01 * i, 0, 1]}] for i in range(256)]
        return lambda: [result["hash"] for result in world.rollouts(kicks, 300)]

    one, two = search(alone), search(cluster)
    if one() != two():
        raise SystemExit("the cluster's rollouts differ")
    first, second = (
        statistics.median(times) for times in zip(*[(seconds_for(one), seconds_for(two)) for _ in range(5)])
    )
    print(f"256 rollouts: {first:.2f} s alone, {second:.2f} s on two nodes: {first / second:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--link-port", type=int, default=6221, help="the first of three")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as data,
        worldsim.launch(threads=1, data=data) as alone,
        three_nodes(given.link_port) as nodes,
    ):
        urls = [node.url for node in nodes]
        steps(alone, urls)
        pauses(urls)
        nodes[2].stop()
        rollouts(alone, worldsim.Client(urls[0], timeout=None))


if __name__ == "__main__":
    main()
