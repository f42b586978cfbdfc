"""Runs every command and snippet of the README and the tutorials. PRELUDE has all that differs from the pages."""

import csv
import json
import os
import re
import shlex
import sys
import urllib.request

import pytest
from PIL import Image, ImageChops, ImageStat
from reader import Reader

import worldsim

# The page is followed in an empty folder, so that nothing is written into the checkout.
PRELUDE = """
ROOT={root}
ln -s "$ROOT/examples" "$ROOT/sdk" .

# Go builds from the checkout, into one place so that it links only once.
go() {{
  if [ "$1" = build ]; then
    command go -C "$ROOT" build -o {built} "${{@:2}}" && cp {built} .
  else
    command go -C "$ROOT" "$@"
  fi
}}

# The package is installed with no dependencies and, for want of Go, no server. Snippets run in the tests' own Python.
pip() {{ PATH=$VIRTUAL_ENV/bin PYTHONPATH= command pip "$@" --no-deps --disable-pip-version-check; }}

# It would run this test again.
tools/test.sh() {{ test -x "$ROOT/tools/test.sh" && bash -n "$ROOT/tools/test.sh"; }}
"""

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the pages' commands are for a POSIX shell")


@pytest.fixture
def reader(root, tmp_path, tmp_path_factory):
    built = tmp_path_factory.getbasetemp() / "built/worldsim"
    opened = Reader(tmp_path, PRELUDE.format(root=shlex.quote(str(root)), built=shlex.quote(str(built))))
    yield opened
    opened.close()


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text)]


def json_values(text):
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        text = text[end:]
        yield value


def is_drawn(path):
    return ImageStat.Stat(Image.open(path).convert("L")).stddev[0] > 3


def test_every_tutorial_is_tested_and_linked_from_the_readme(root):
    pages = {page.stem for page in (root / "docs/tutorials").glob("*.md")}
    assert pages == set(re.findall(r"\(docs/tutorials/(\w+)\.md\)", (root / "README.md").read_text("utf-8")))
    assert all(hasattr(sys.modules[__name__], f"test_{page}") for page in pages)


def test_readme(reader, root):
    _, replies, _, heights = reader.follow(root / "README.md")
    with urllib.request.urlopen(reader.url + "/viewer/") as viewer:
        assert b"<title>WorldSim" in viewer.read()
    with worldsim.Client(reader.url) as client:
        worlds = {world["name"]: world for world in client.list_worlds()}
    assert (worlds["demo"]["bodies"], worlds["demo"]["paused"], worlds["what if"]["tick"]) == (3, False, 10)

    falling = [3 - 9.80665 * (tick / 60) ** 2 / 2 for tick in (30, 10)]
    step, probe, fork = json_values(replies)
    assert worldsim.Client.decode_f64_array(step["observation"]["bodies"]["py"]) == pytest.approx(falling[:1])
    assert (probe["value"], fork["id"]) == (pytest.approx(293.15), worlds["what if"]["id"])
    assert numbers(r"([\d.]+) m ", heights) == pytest.approx(falling, abs=0.005)

    (installed,) = reader.folder.glob(".venv/lib/*/site-packages/worldsim-*/METADATA")
    (extra,) = re.findall(r'pip install "\./sdk/python\[(\w+)\]"', (root / "README.md").read_text("utf-8"))
    assert f"Provides-Extra: {extra}\n" in installed.read_text("utf-8")


def test_train(reader, root):
    _, training, _ = reader.follow(root / "docs/tutorials/train.md")
    first, *_, unseen = numbers(r"(\d+) steps", training)
    assert first < 100
    assert unseen > 190
    film = Image.open(reader.folder / "cart.gif")
    start = film.convert("RGB")
    film.seek(film.n_frames - 1)
    assert ImageChops.difference(start, film.convert("RGB")).getbbox()


def test_tank(reader, root):
    _, before, _, after, _ = reader.follow(root / "docs/tutorials/tank.md")
    rises = [watts / (4 * 4186) for watts in (50e3, 100e3, 75e3)]  # P/(ṁ·c)
    assert numbers(r"([\d.]+) K", before + after) == pytest.approx(rises, abs=0.1)
    with (reader.folder / "sensor.csv").open() as file:
        assert [int(row["tick"]) for row in csv.DictReader(file)] == list(range(1, 371))
    assert is_drawn(reader.folder / "tank.png")


def test_arm(reader, root):
    *_, sagging, mended = reader.follow(root / "docs/tutorials/arm.md")
    assert sagging.startswith("FAILED arm: 0 of 2")
    assert mended.startswith("PASSED arm: 2 of 2")
    assert is_drawn(reader.folder / "arm.png")


def test_orbit(reader, root):
    _, comets, links = reader.follow(root / "docs/tutorials/orbit.md")
    assert is_drawn(reader.folder / "year.png")
    axes = [1 / (2 - (speed / 29_789) ** 2) for speed in (20e3, 30e3, 35e3)]  # vis-viva, in au
    assert numbers(r"a = ([\d.]+)", comets) == pytest.approx(axes, abs=0.01)
    assert numbers(r"T = ([\d.]+)", comets) == pytest.approx([axis**1.5 for axis in axes], abs=0.01)

    teacher, *students = re.findall(r"/viewer/\S*token=([\w-]+)", links)
    assert len(set(students)) == 30
    with worldsim.Client(reader.url, token=students[-1]) as client:
        (lesson,) = client.list_worlds()
        assert (lesson["nbody"], lesson["paused"], lesson["rate"]) == (3, False, 10 * 86400)
        with pytest.raises(worldsim.WorldSimError, match="403"):
            client.pause(lesson["id"])
    with worldsim.Client(reader.url, token=teacher) as client:
        assert client.pause(lesson["id"])["paused"]
