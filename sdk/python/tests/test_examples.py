import importlib
import re
import subprocess
import sys

import pytest
from PIL import Image, ImageStat

PAGES = ("python", "training", "vehicles", "laws", "entities", "grids")


def run(*arguments, **options):
    return subprocess.check_output([sys.executable, *arguments], text=True, **options)


@pytest.mark.filterwarnings("error::worldsim.WorldSimWarning")
@pytest.mark.parametrize("number", range(1, 12))
def test_demo_draws_and_tidies_up(number, client, root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/demos")
    common = importlib.import_module("common")

    def last_frame(figure, frames, draw, **_):  # encoding every frame would take most of a minute
        draw(frames[-1])
        return figure

    monkeypatch.setattr(common, "animate", last_frame)
    (script,) = (root / "examples/demos").glob(f"demo{number:02}_*.py")
    worlds, port = len(client.list_worlds()), client.base_url.rsplit(":", 1)[1]
    given = common.options("").parse_args(["--port", port, "--out", str(tmp_path)])
    common.run(importlib.import_module(script.stem).demo, given=given)
    assert ImageStat.Stat(Image.open(tmp_path / f"{script.stem}.png").convert("L")).stddev[0] > 15
    assert len(client.list_worlds()) == worlds


def test_runner_starts_its_own_server(root, tmp_path):
    run(root / "examples/demos/run.py", "--demo", "6", cwd=tmp_path)
    assert Image.open(tmp_path / "pictures/demo06_fork.png").width > 500


def test_animation_is_saved_as_a_gif(root, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "examples/demos")
    common = importlib.import_module("common")
    animate = common.animate
    monkeypatch.setattr(common, "animate", lambda figure, frames, draw: animate(figure, frames[:3], draw))
    common.run(importlib.import_module("demo01_rigid").demo, given=common.options("").parse_args([f"--out={tmp_path}"]))
    assert Image.open(tmp_path / "demo01_rigid.gif").n_frames == 3


def test_plan_by_forking_keeps_its_promise(root, tmp_path):
    printed = run(root / "examples/training/plan_by_forking.py", cwd=tmp_path)
    assert re.search(r"ends 0\.0\d+ m.*\npromised (\w+), reached \1\n", printed)


@pytest.mark.parametrize("page", ["sdk/python/README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_snippets_of_the_manual_run(page, root, tmp_path, missing):
    if page == "docs/entities.md" and sys.version_info < (3, 10):
        missing("Python 3.10")
    snippets = re.findall(r"^```python\n(.*?)^```", (root / page).read_text(), re.DOTALL | re.MULTILINE)
    runnable = [snippet for snippet in snippets if "stable_baselines3" not in snippet]
    assert run("-c", "\n".join(runnable), cwd=tmp_path)
