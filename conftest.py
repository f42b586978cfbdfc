import os
import subprocess
import sys
from pathlib import Path

import pytest

import worldsim

ROOT = Path(__file__).parent
os.environ["DO_NOT_TRACK"] = "1"  # or Daft reports each import to its makers


@pytest.fixture(scope="session", autouse=True)
def binary(tmp_path_factory):
    """Build the server from this checkout, for the tests and for the processes that they start."""
    path = tmp_path_factory.mktemp("bin") / "worldsim"
    subprocess.run(["go", "build", "-o", path, "./cmd/worldsim"], cwd=ROOT, check=True)
    os.environ["WORLDSIM_BIN"] = str(path)
    os.environ["PYTHONPATH"] = str(Path(worldsim.__file__).parents[1])
    return path


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Return a folder with this machine's wheel, and in `local` its binary, which has the browser's kernel."""
    folder = tmp_path_factory.mktemp("release")
    subprocess.run([sys.executable, ROOT / "tools/release.py", "--local", "--output", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def client(binary):
    with worldsim.launch() as launched:
        yield launched


@pytest.fixture
def guarded(binary, tmp_path):
    """Yield the address of a server with tokens, and a function that mints one from the command's arguments."""
    tokens = f"--tokens={tmp_path / 'tokens.json'}"

    def mint(*arguments):
        return subprocess.check_output([binary, "tokens", tokens, *arguments], text=True).split()[1]

    mint("nobody")
    process = worldsim._server._Process(["--port=0", "--memory", tokens])
    yield process.url, mint
    process.stop()


@pytest.fixture
def root():
    return ROOT


@pytest.fixture(scope="session")
def missing():
    """Return a function that skips a test for want of something, or fails it if nothing may be skipped."""
    return lambda what: (pytest.fail if os.environ.get("WORLDSIM_NO_SKIP") else pytest.skip)(f"needs {what}")
