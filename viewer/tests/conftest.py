import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# Without a graphics card, Chromium draws WebGL in software. The rest keeps it off the network.
FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 60_000  # only ends a test that has failed
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser(missing):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or missing("Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, request):
    """Return a function that opens a page. The test fails if one logs an error or calls another server."""
    contexts, faults = [], []
    if "world" in request.fixturenames:
        request.getfixturevalue("world")  # made first, so that it is deleted only once no page asks for it

    def open_page(url, *, script="", allowed=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 900, "height": 560}, **options}))
        page, host = contexts[-1].new_page(), url.split("/")[2]

        def check_address(sent):
            if sent.url.removeprefix("blob:").split("/")[2] != host:
                faults.append(f"a request left the server: {sent.url}")

        def check_message(message):
            is_fault = message.type == "error" or "GL_INVALID" in message.text or "WebGL: INVALID" in message.text
            if is_fault and not (allowed and allowed in message.text):
                faults.append(f"{message.text} at {message.location['url']}")

        page.set_default_timeout(PATIENCE_MS)
        page.on("request", check_address)
        page.on("websocket", check_address)
        page.on("console", check_message)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.add_init_script(script)
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
