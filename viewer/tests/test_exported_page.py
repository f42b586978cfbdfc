"""The folder of `worldsim export-page`, on a host that serves files and nothing else."""

import functools
import json
import re
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect
from test_viewer import LOW_BOX, copper, drag, press, until, where

POND = {
    "name": "pond </script>",
    "world": {**LOW_BOX, "auto_start": False, "systems": {"fluid": {"h": 0.2}}},
    "entities": [
        {"orb": {"material": "copper", "shape": "sphere[r=0.3]", "at": [1, 0.8, 0]}},
        {"pond": {"material": "water", "shape": "box[hx=0.4, hy=0.3, hz=0.4]", "at": [-1, 0.3, 0]}},
    ],
    "events": [{"type": "heat_source", "pos": [-1, 0.2, 0], "radius": 0.4, "power_watts": 5000}],
}


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def publish(release, tmp_path):
    """Return a function that exports a scene under a sub-path, and gives its folder and its address."""
    host = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=tmp_path))
    threading.Thread(target=host.serve_forever, daemon=True).start()

    def export(scene):
        folder = tmp_path / "class 7" / "lab"
        (tmp_path / "scene.wdl").write_text(json.dumps(scene))
        command = [release / "local" / "worldsim", "export-page", tmp_path / "scene.wdl", "--output", folder]
        subprocess.run(command, check=True)
        return folder, f"http://127.0.0.1:{host.server_port}/class%207/lab/"

    yield export
    host.shutdown()
    host.server_close()


def ask(page, method, route="", body=None):
    """Call a route of the page's first world, and return the reply's bytes."""
    script = """async ([method, route, body]) => {
        const api = await import("./api.js");
        const reply = await api.send(method, api.worldPath((await api.listWorlds())[0].id) + route, body ?? undefined);
        return [...new Uint8Array(await reply.arrayBuffer())];
    }"""
    return bytes(page.evaluate(script, [method, route, body]))


def summary(page):
    return json.loads(ask(page, "GET"))


def test_page_reaches_the_servers_hash_and_its_controls_work(visit, publish, client, binary, tmp_path):
    page, twin = visit(publish(POND)[1]), client.load_scene(json.dumps(POND))
    caption = page.locator(".caption")
    expect(caption).to_contain_text("pond </script>")
    expect(page.get_by_role("button", name="Scenes")).to_have_count(0)
    expect(page.locator(".key")).to_contain_text(f"potential {twin.totals()['potential_energy']:.5g}")
    hashes = [twin.hash] + [twin.step().hash for _ in range(40)]
    assert len(set(hashes)) == 41

    press(page, "Step")
    expect(caption).to_contain_text("tick 1 ")
    assert summary(page)["hash"] == hashes[1]
    ask(page, "POST", "/control", {"action": "resume", "ticks": 39})  # too few for a slow machine to lower the tier
    expect(caption).to_contain_text("tick 40 · paused")
    assert summary(page)["hash"] == hashes[40]

    page.get_by_label("Timeline").fill("12")
    expect(caption).to_contain_text("tick 12 · in the past")
    press(page, "Rewind to here")
    expect(caption).to_contain_text("tick 12 · paused")
    assert summary(page)["hash"] == hashes[12]

    x, y, _ = where(page, copper)
    drag(page, (x, y), (-60, -20))
    page.mouse.up()
    until(page, lambda: np.allclose(where(page, copper)[:2], (x - 58, y - 19), atol=5))
    press(page, "Steel")
    page.locator(".pane canvas").press("Enter")
    expect(caption).to_contain_text("2 bodies")

    # No machine keeps this pace, so Pause is heard only if the world's clock yields.
    page.get_by_label("Speed").first.select_option("4")
    until(page, lambda: summary(page)["rate"] == 4)
    ask(page, "POST", "/control", {"action": "set_rate", "rate": 1000})
    press(page, "Play")
    until(page, lambda: summary(page)["tick"] > 60)
    press(page, "Pause")
    expect(caption).to_contain_text("paused")

    (tmp_path / "page.wsim").write_bytes(ask(page, "GET", "/export"))
    replayed = subprocess.check_output([binary, "replay", tmp_path / "page.wsim"], text=True)
    assert re.fullmatch(rf"ticks 0 to \d+, \d+ hashes checked, ending at {summary(page)['hash']}\n", replayed)

    press(page, "Start again")
    expect(caption).to_contain_text("tick 0 · paused · 1 body")


def test_grid_scene_opens_the_grid_page(visit, publish, client):
    scene = {"auto_start": False, "systems": {"grid": {"rule": "gray_scott", "width": 64, "height": 48}}}
    page = visit(publish(scene)[1])
    page.wait_for_url("**/grid.html")
    expect(page.locator(".caption")).to_contain_text("step 0 ")
    expect(page.get_by_role("button", name="Fork")).to_be_hidden()
    press(page, "Step")
    expect(page.locator(".caption")).to_contain_text("step 1 ")
    assert summary(page)["hash"] == client.load_scene(json.dumps(scene)).step().hash


def test_page_says_why_it_cannot_run(browser, visit, publish):
    folder, url = publish(POND)
    with browser.new_page() as page:
        page.goto((folder / "index.html").as_uri())
        expect(page.get_by_role("alert")).to_contain_text("will not run this page from the disk")
    (folder / "scene.wdl.txt").write_text('{\n"dt": }')
    expect(visit(url).get_by_role("alert")).to_contain_text("line 2")
    (folder / "page" / "kernel.wasm.gz").unlink()
    expect(visit(url, allowed="404").get_by_role("alert")).to_contain_text("404 for page/kernel.wasm.gz")
