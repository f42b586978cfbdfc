import base64
import csv
import io
import re
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import worldsim

LOW_BOX = {"bounds": {"min": [-2, 0, -2], "max": [2, 1.5, 2]}}


@pytest.fixture
def world(client):
    """A paused world with one copper ball on the floor."""
    with client.new_world(LOW_BOX, name="one ball") as made:
        made.spawn_sphere((1, 0.3, 0), 0.3, material="copper", name="orb")
        yield made


def until(page, happened):
    deadline = time.monotonic() + 60  # only ends a test that has failed
    while not (outcome := happened()):
        assert time.monotonic() < deadline
        page.wait_for_timeout(50)
    return outcome


def pixels(page, pane=0):
    url = page.locator(".pane canvas").nth(pane).evaluate("canvas => canvas.toDataURL()")
    return np.array(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB"), int)


def where(page, passes, least=50):
    """Wait for pixels of some colour, and return the middle of them on the page and their number."""

    def find():
        rows, columns = np.nonzero(passes(*np.moveaxis(pixels(page), 2, 0)))
        return len(rows) >= least and (columns.mean(), rows.mean(), len(rows))

    x, y, count = until(page, find)
    box = page.locator(".pane canvas").first.bounding_box()
    return box["x"] + x + 0.5, box["y"] + y + 0.5, count


def copper(red, green, blue):
    return red > blue + 35


def water(red, green, blue):
    return blue > red + 70


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drag(page, start, shift):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + shift[0], start[1] + shift[1], steps=4)


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return Path(download.value.path()).read_text()


def test_canvas_shows_the_scene_and_the_camera_moves(visit, world):
    page = visit(world.viewer_url)
    x, _, size = where(page, copper)
    assert x > 330  # it is right of the middle
    drag(page, (60, 150), (400, 0))
    page.mouse.up()
    until(page, lambda: where(page, copper)[0] < 300)
    page.keyboard.press("r")
    until(page, lambda: abs(where(page, copper)[0] - x) < 1)
    page.mouse.wheel(0, -300)
    until(page, lambda: where(page, copper)[2] > 1.8 * size)
    assert world.body("orb").pos.tolist() == [1, 0.3, 0]


def test_spin_and_shadow_show(visit, world):
    page = visit(world.viewer_url)
    where(page, copper)
    before = pixels(page)
    world.body("orb").set(quat=[0, 0, 0.3, 1])
    until(page, lambda: (abs(pixels(page) - before).max(axis=2) > 20).sum() > 100)
    world.body("orb").remove()
    until(page, lambda: not copper(*np.moveaxis(pixels(page), 2, 0)).any())
    was_darker_floor = (pixels(page) - before).min(axis=2) > 15
    assert (was_darker_floor & ~copper(*np.moveaxis(before, 2, 0))).sum() > 100


def test_click_spawns_a_ball_where_the_ray_meets_the_ground(visit, world):
    world.body("orb").remove()
    mark = world.spawn_box((-0.8, 0.001, 1.1), (0.15, 0.001, 0.15), material="copper", motion="static")
    page = visit(world.viewer_url)
    x, y, _ = where(page, copper)
    mark.remove()
    expect(page.locator(".caption")).not_to_contain_text("body")
    press(page, "Rubber")
    page.mouse.click(x, y)
    bodies = until(page, lambda: world.bodies)
    assert bodies.pos[0, [0, 2]] == pytest.approx([-0.8, 1.1], abs=0.04)
    assert bodies["mat_id"].tolist() == [4]


def test_body_can_be_read_dragged_and_removed(visit, world):
    page = visit(world.viewer_url)
    x, y, _ = where(page, copper)
    page.mouse.click(x, y)
    for text in ("“orb”", "dynamic copper sphere", "1, 0.3, 0 m"):
        expect(page.locator("aside")).to_contain_text(text)
    drag(page, (x, y), (-120, -40))
    page.mouse.up()
    nearer = 0.965  # the hand holds the surface, so the centre, a radius further off, moves less
    until(page, lambda: np.allclose(where(page, copper)[:2], (x - 120 * nearer, y - 40 * nearer), atol=3))

    press(page, "Play")
    until(page, lambda: world.tick > 240)
    world.resume(rate=0.2)  # a held body falls between the page's frames, which software draws slowly
    drag(page, where(page, copper)[:2], (0, -45))
    until(page, lambda: world.body("orb").pos[1] > 0.6)
    page.mouse.up()
    world.resume(rate=1)
    until(page, lambda: world.body("orb").pos[1] < 0.31)
    page.keyboard.press("Delete")
    until(page, lambda: len(world.bodies) == 0)


def test_pause_step_speed_snapshot_and_restore(visit, world, client):
    world.resume()
    page = visit(world.viewer_url)
    press(page, "Pause")
    expect(page.locator(".caption")).to_contain_text("paused")
    tick = world.tick
    press(page, "Take snapshot")
    expect(page.get_by_role("button", name="Restore")).to_be_enabled()
    press(page, "Step")
    expect(page.locator(".caption")).to_contain_text(f"tick {tick + 1} ")
    press(page, "Restore")
    expect(page.locator(".caption")).to_contain_text(f"tick {tick} ")
    page.get_by_label("Speed").first.select_option("0.25")
    page.get_by_label("Quality").first.select_option("high")
    until(page, lambda: [client.get_world(world.id)[key] for key in ("rate", "quality")] == [0.25, "high"])


def test_fork_shows_both_and_the_address_names_them(visit, world, client):
    page = visit(world.viewer_url)
    where(page, copper)
    press(page, "Fork")
    expect(page.locator(".caption b")).to_have_text(["one ball", "fork of one ball"])
    child = worldsim.World(client, page.url.split(f"?world={world.id}&beside=")[1])
    assert child.hash == world.hash
    expect(page.locator(".caption").nth(1)).to_contain_text("1 body")
    page.locator(".pane canvas").nth(1).press("Enter")
    until(page, lambda: len(child.bodies) == 2)
    assert len(world.bodies) == 1
    page.reload()
    expect(page.locator(".caption span")).to_contain_text(["1 body", "2 bodies"])
    page.go_back()
    expect(page.locator(".pane")).to_have_count(1)


def test_name_is_text(visit, client):
    name = "<img src=x onerror=alert(1)>"
    world = client.new_world(name=name)
    world.spawn_sphere((0, 1, 0), 0.2, name=name)
    page = visit(world.viewer_url)
    expect(page.locator(".caption")).to_contain_text("1 body")
    page.keyboard.press("n")
    for place in (".caption b", "#worlds select", "aside"):
        expect(page.locator(place)).to_contain_text(name)
    assert page.locator("img[src=x]").count() == 0


def test_water_heat_probes_and_their_plot(visit, client):
    world = client.new_world({"bounds": {"min": [0, 0, 0], "max": [1, 0.7, 0.4]}, "systems": {"fluid": {"h": 0.08}}})
    world.spawn_fluid_box((0, 0, 0), (1, 0.4, 0.4))
    world.apply({"type": "set_temperature", "min": [0, 0, 0], "max": [1, 0.7, 0.1], "kelvin": 350})
    world.step(5)
    page = visit(world.viewer_url)
    x, y, _ = where(page, water, 20_000)
    assert water(*np.moveaxis(pixels(page)[int(y) - 80 : int(y) - 20, int(x) - 60 : int(x) + 60], 2, 0)).mean() > 0.97

    page.get_by_label("Heat slice").first.select_option("z")
    expect(page.locator(".legend")).to_have_text("Temperature, K293322350")
    page.get_by_label("Position").fill("0.1")
    where(page, lambda red, green, blue: (red > 200) & (green > 200) & (blue < 190), 20_000)
    page.get_by_label("Heat slice").first.select_option("off")
    for scalar, title in [("speed", "Speed, m/s"), ("pressure", "Pressure, Pa"), ("temperature", "Temperature, K")]:
        page.get_by_label("Water").first.select_option(scalar)
        expect(page.locator(".legend")).to_contain_text(title)

    press(page, "Probe")
    page.mouse.click(x, y)
    page.get_by_label("Plot", exact=True).select_option("density")
    expect(page.locator(".key")).to_contain_text(re.compile(r"probe 1 (9|10)\d\d\b"))
    world.step()
    rows = until(page, lambda: list(csv.DictReader(io.StringIO(downloaded(page, "Download CSV"))))[1:])
    assert (rows[0]["world"], rows[0]["tick"]) == (world.id, "6")
    assert float(rows[0]["probe 1 (kg/m^3)"]) == pytest.approx(1000, rel=0.1)


def test_energy_plot_and_scene_download(visit, world, client):
    page = visit(world.viewer_url)
    expect(page.locator(".key")).to_contain_text(f"potential {world.totals()['potential_energy']:.5g}")
    assert client.load_scene(downloaded(page, "Download WDL")).hash == world.hash


def test_gallery_opens_on_an_empty_server_and_an_orbit_leaves_a_trail(visit, root):
    with worldsim.launch() as client:
        page = visit(client.base_url + "/")
        expect(page.locator(".card")).to_have_count(len(list(root.glob("examples/*.wdl"))))
        until(page, lambda: page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"))
        page.get_by_role("button", name="orbit The Earth").click()
        where(page, copper)
        where(page, water, 400)
        page.close()


def test_editor_shows_errors_at_their_lines_and_runs(visit, world):
    page = visit(world.viewer_url, allowed="400 (Bad Request)")
    press(page, "Edit")
    text = page.get_by_role("textbox")
    scene = '{\n"name": "mine", // a, "b": [\n"dt": %s,\n"entities": [{"a": {}},\n{"b": {\n"radius": %s}}]}'
    for dt, radius, kind, line in [("0.01,", 0.2, "error", "3"), (-1, 0.2, "error", "3"), (0.01, -1, "warning", "6")]:
        text.fill(scene % (dt, radius))
        expect(page.locator(f".gutter .{kind}")).to_have_text(line)
        expect(page.locator(f".problems .{kind}")).to_contain_text(f"line {line}")
    text.fill("name: mine # a: [\nentities:\n- a: {at: [0, 1, 0]}\n- b:\n    Radius: -1\n    at: [1, 1, 0]\n")
    expect(page.locator(".gutter .warning")).to_have_text("5")
    text.fill(scene % (0.01, 0.2))
    press(page, "Run")
    expect(page.locator(".caption")).to_contain_text("2 bodies")
    page.on("dialog", lambda question: question.accept())
    press(page, "Delete")
    expect(page.locator(".caption b")).not_to_have_text("mine")


def test_touch_on_a_phone(visit, world):
    page = visit(world.viewer_url, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    x, y, size = where(page, copper)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.touchscreen.tap(x - 90, y + 10)
    until(page, lambda: len(world.bodies) == 2)
    world.apply({"type": "remove_body", "index": 1})
    fingers = page.context.new_cdp_session(page)
    for kind, spread in [("touchStart", 30), ("touchMove", 40), ("touchMove", 50)]:
        points = [{"x": 180 + side * spread, "y": 200, "id": side + 1} for side in (-1, 1)]
        fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    until(page, lambda: where(page, copper)[2] > 2 * size)
    assert len(world.bodies) == 1


def test_page_reconnects_to_a_server_that_restarts(visit):
    with worldsim.launch() as client:
        page = visit(client.new_world(name="same").viewer_url, allowed="ERR_CONNECTION")
        expect(page.locator(".caption")).to_contain_text("tick 0")
        client._process._popen.kill()
    expect(page.locator(".notice")).to_contain_text("Reconnecting")
    with worldsim.launch(port=int(client.base_url.rsplit(":", 1)[1])) as client:
        expect(page.locator(".notice")).to_contain_text("no longer exists")
        client.new_world(name="same").step(7)
        expect(page.locator(".caption")).to_contain_text("tick 7")
        expect(page.locator(".notice")).to_be_hidden()
        page.close()


def test_page_says_when_webgl2_is_missing(visit, world):
    script = """const canvas = HTMLCanvasElement.prototype, get = canvas.getContext;
        canvas.getContext = function (kind) { return kind === "2d" ? get.call(this, kind) : null }"""
    page = visit(world.viewer_url, script=script)
    expect(page.locator(".notice")).to_contain_text("no WebGL2")
    press(page, "Step")
    expect(page.locator(".caption")).to_contain_text("tick 1 ")


def test_a_compound_is_drawn_and_picked_by_its_own_geometry(visit, client):
    with client.new_world(LOW_BOX) as world:
        page = visit(world.viewer_url)
        parts = [{"kind": "cylinder", "radius": 0.4, "half_height": 0.2, "pos": (0, y, 0)} for y in (0.2, 0.6)]
        world.spawn_compound((0, 0, 0), parts, material="copper")
        x, y, _ = where(page, lambda red, _, blue: red > blue + 60)
        page.mouse.click(x, y)
        expect(page.get_by_text("2 parts")).to_be_visible()


def test_timeline_shows_forks_and_rewinds_the_past(visit, world):
    world.body("orb").set(vel=(-2, 0, 0))
    world.step(60)
    early = world.state(at_tick=10).hash
    page = visit(world.viewer_url)
    now, _, _ = where(page, copper)
    page.get_by_label("Timeline").fill("10")
    expect(page.locator(".caption")).to_contain_text("tick 10 · in the past")
    until(page, lambda: where(page, copper)[0] > now + 40)
    press(page, "Now")
    expect(page.locator(".caption")).to_contain_text("tick 60 · paused")
    page.get_by_label("Timeline").fill("10")
    press(page, "Fork")
    expect(page.locator(".caption").nth(1)).to_contain_text("tick 10 · paused")
    assert world.tick == 60
    page.get_by_label("Stop showing this world").nth(1).click()
    page.get_by_label("Timeline").fill("10")
    press(page, "Rewind to here")
    expect(page.locator(".caption")).to_contain_text("tick 10 · paused")
    assert world.hash == early


def test_link_or_typed_token_lets_a_page_in(guarded, visit):
    url, mint = guarded
    with worldsim.Client(url, token=mint("teacher", "--role=admin")) as teacher:
        teacher.new_world(name="lesson")
    page = visit(f"{url}/viewer/#token={mint('pupil')}", allowed="403")
    expect(page.locator(".caption")).to_contain_text("tick 0")
    assert "token" not in page.url
    press(page, "Play")
    expect(page.locator("#toasts")).to_contain_text("needs the role operator")
    page = visit(f"{url}/viewer/", allowed="401")
    page.get_by_label("Token").fill(mint("guest"))
    press(page, "Enter")
    expect(page.locator(".caption")).to_contain_text("lesson")
