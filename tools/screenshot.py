"""Make docs/viewer.png. It needs Chromium on PATH, and: pip install ./sdk/python playwright"""

import shutil
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

import worldsim

ROOT = Path(__file__).parents[1]
FLAGS = ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"]

with worldsim.launch() as client, sync_playwright() as playwright:
    world = client.load_scene(ROOT / "examples/demo.wdl")
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
    page = browser.new_page(viewport={"width": 1280, "height": 760})
    page.goto(world.viewer_url)
    for _ in range(26):  # slowly, so that the plot misses nothing
        tick = world.step(4).tick
        expect(page.locator(".caption")).to_contain_text(f"tick {tick} ", timeout=60_000)
        page.wait_for_timeout(600)
    page.screenshot(path=ROOT / "docs/viewer.png")
