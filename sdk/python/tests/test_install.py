"""The three ways to install, each tried outside the checkout with no other worldsim to find."""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

import pytest

import worldsim

FALL = """
import worldsim
with worldsim.launch() as client:
    world = client.new_world()
    world.spawn_sphere(pos=(0, 3, 0), radius=0.1)
    before = world.totals()  # a position would need NumPy
    world.step(30)
    print(3 * world.totals()["potential_energy"] / before["potential_energy"], worldsim._server._find_binary())
"""


@pytest.fixture
def install(tmp_path):
    """Return a function that installs into a new venv, and returns what runs its Python."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(("WORLDSIM_", "PYTHON"))}
    python = tmp_path / "venv" / "bin" / "python"

    def run(*arguments):
        return subprocess.check_output([python, *arguments], cwd=tmp_path, env={**clean, "PATH": ""}, text=True)

    def pip_install(requirement):
        venv.create(tmp_path / "venv", symlinks=True)
        command = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", requirement]
        subprocess.run(command, cwd=tmp_path, env=clean, check=True)
        height, program = run("-c", FALL).strip().split(maxsplit=1)
        assert float(height) == pytest.approx(3 - 9.80665 * 0.5**2 / 2, abs=1e-6)
        assert Path(program).resolve().is_relative_to(tmp_path.resolve() / "venv")
        assert Path(program).parent.with_name("py.typed").exists()
        return run

    return pip_install


def test_wheel_runs_a_world_and_exports_a_page(install, release, root, tmp_path):
    (wheel,) = release.glob("*.whl")
    python = install(wheel)
    assert python("-m", "worldsim", "version") == f"worldsim {worldsim.__version__}\n"
    python("-m", "worldsim", "export-page", root / "examples/wave.wdl")
    assert (tmp_path / "wave-page/page/kernel.wasm.gz").stat().st_size > 1e6


def test_pip_installs_the_last_commit_from_git(install, root, missing):
    if not shutil.which("git") or not (root / ".git").exists():
        missing("git and a clone")
    install(f"git+{root.as_uri()}#subdirectory=sdk/python")


def test_go_install_serves_the_viewer(root, tmp_path):
    subprocess.run(["go", "install", "./cmd/worldsim"], cwd=root, env={**os.environ, "GOBIN": tmp_path}, check=True)
    command = [tmp_path / "worldsim", "serve", "--port=0", "--memory", "--exit-with-stdin"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env={}, text=True, **pipes) as server:
        url = next(found[1] for line in server.stdout if (found := re.search(r"(http://\S+)/v1/worlds", line)))
        files = [file for file in root.glob("viewer/**/*") if file.suffix in (".html", ".js", ".css", ".svg")]
        assert root / "viewer/index.html" in files
        for file in files:
            with urllib.request.urlopen(f"{url}/{file.relative_to(root).as_posix()}") as reply:
                assert reply.read() == file.read_bytes()
        server.communicate()
    assert server.returncode == 0
