import base64
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from test_viewer import until

EMPTY = {"width": 64, "height": 48, "init": "empty", "workers": 3}


@pytest.fixture
def world(client):
    with client.new_world({"dt": 0.001, "systems": {"grid": EMPTY}}, name="<b>cells</b>") as made:
        yield made


def green(page):
    """Return the middle of the live cells on the page, and their area in pixels."""
    canvas = page.locator(".pane canvas")
    picture = base64.b64decode(canvas.evaluate("canvas => canvas.toDataURL()").split(",")[1])
    rows, columns = np.nonzero((np.array(Image.open(io.BytesIO(picture)).convert("RGB")) == (0, 255, 0)).all(2))
    box = canvas.bounding_box()
    return (box["x"] + columns.mean() + 0.5, box["y"] + rows.mean() + 0.5, len(rows)) if len(rows) else (0, 0, 0)


def settings(world):
    return world.client.get_world(world.id)["config"]["systems"]["grid"]


def drop(page, text):
    script = "text => { const held = new DataTransfer(); held.items.add(new File([text], 'a')); return held }"
    page.dispatch_event(".pane canvas", "drop", {"dataTransfer": page.evaluate_handle(script, text)})


def test_paint_zoom_pan_erase_and_switch_rule(visit, world):
    page = visit(world.viewer_url)
    expect(page).to_have_url(re.compile("grid.html"))
    expect(page.locator(".caption")).to_contain_text("<b>cells</b>step 0 · 64 \u00d7 48 · 0 alive")
    page.get_by_label("Borders").uncheck()
    page.mouse.click(200, 250)
    x, y, area = until(page, lambda: green(page)[2] and green(page))
    assert (world.grid.population, x, y) == (29, pytest.approx(200, abs=6), pytest.approx(250, abs=6))

    page.mouse.move(x, y)
    for _ in range(5):
        page.mouse.wheel(0, -100)
    until(page, lambda: green(page)[2] == pytest.approx(area * 1.1**10, rel=0.05))
    assert green(page)[:2] == pytest.approx((x, y), abs=2)
    page.keyboard.down("Shift")
    page.mouse.down()
    page.mouse.move(x + 120, y + 30, steps=3)
    page.mouse.up()
    page.keyboard.up("Shift")
    until(page, lambda: green(page)[:2] == pytest.approx((x + 120, y + 30), abs=2))
    page.mouse.click(x + 120, y + 30, button="right")
    until(page, lambda: world.grid.population == 0)

    page.get_by_label("Rule", exact=True).select_option("gray_scott")
    page.get_by_label("Preset", exact=True).select_option("coral")
    until(page, lambda: world.grid.params.get("feed_rate") == 0.0545)
    expect(page.locator(".knob output").first).to_have_text("0.0545")
    page.get_by_role("slider", name="dt").fill("0.5")
    until(page, lambda: world.grid.params["dt"] == 0.5)
    page.get_by_label("Step limit").fill("25")
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".caption")).to_contain_text(re.compile("step 25 · .* paused"))


def test_drop_a_file_lose_a_worker_and_go_back(visit, world):
    page = visit(f"{world.client.base_url}/viewer/grid.html?world={world.id}", allowed="400")
    expect(page.locator(".caption")).to_contain_text("0 alive")
    drop(page, "x = 1, y = 1, rule = 23/3/3\no!")
    expect(page.locator("#toasts")).to_contain_text("Generations")
    drop(page, "x = 2, y = 1, rule = B2/S\n2o!")
    expect(page.get_by_label("Rule", exact=True)).to_have_value("B2/S")
    world.step(6)
    before = world.hash
    page.get_by_role("button", name="Kill").click()
    expect(page.locator("dt")).to_have_text(["0\u201323", "24\u201347"])
    page.get_by_role("slider", name="Workers").fill("7")
    until(page, lambda: settings(world)["workers"] == 7)
    assert world.hash == before
    page.get_by_role("button", name="Auto-chaos").click()
    expect(page.get_by_role("button", name="Auto-chaos")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Timeline").fill("1")
    expect(page.locator(".caption")).to_contain_text("step 1 · 64 \u00d7 48 · 4 alive")


def test_a_vast_grid_is_sent_only_as_far_as_it_shows(visit, client):
    with client.new_world({"systems": {"grid": {"width": 8192, "height": 8192, "init": "empty"}}}) as vast:
        vast.grid.paint(4097, 4097, radius=0)  # between the cells that the whole view samples
        page = visit(vast.viewer_url)
        expect(page.locator(".caption")).to_contain_text("1 alive")
        for _ in range(20):
            page.keyboard.press("+")
        assert until(page, lambda: green(page)[2]) > 9


def test_the_page_plays_and_resets_a_rule_in_python(visit, root):
    flags = ["serve", "--sim", root / "examples/grids/brians_brain.py", "--port=0", "--width=64", "--height=64"]
    with subprocess.Popen([sys.executable, "-m", "worldsim.grid", *flags], stdout=subprocess.PIPE, text=True) as rule:
        try:
            page = visit(rule.stdout.readline().split()[1] + "&limit=9")
            page.get_by_role("button", name="Step", exact=True).click()
            expect(page.locator(".caption")).to_contain_text(re.compile("step 1 · .* paused"))
            page.get_by_role("button", name="Clear").click()
            expect(page.locator(".caption")).to_contain_text("mass 0 ")
            page.get_by_role("button", name="Reset").click()
            expect(page.locator(".caption")).to_contain_text(re.compile(r"mass \d{3} "))
            page.get_by_role("button", name="Play").click()
            expect(page.locator(".caption")).to_contain_text(re.compile("step 10 · .* paused"))
            page.close()
        finally:
            rule.kill()
