import os
import pickle
import signal
import socket
import subprocess
import sys
import time

import pytest

import worldsim

# Each prints the address of a server that it started, and waits.
LAUNCHERS = {
    "launch": "import worldsim; url = worldsim.launch().base_url",
    "environment": "import worldsim.gym; e = worldsim.gym._builtin.REACH.make(); url = e._slots._http.base_url",
    "forked child": "import os, worldsim; url = worldsim.launch().base_url\nos.fork() or os._exit(len(os.read(0, 1)))",
}


def is_listening(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rsplit(":", 1)[1]))) == 0


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_server_dies_when_python_is_killed(launcher):
    script = LAUNCHERS[launcher] + "\nprint(url, flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        url = python.stdout.readline().decode().strip()
        assert is_listening(url)
        python.send_signal(signal.SIGKILL)
        deadline = time.monotonic() + 60  # only ends a test that has failed
        while is_listening(url):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_leaving_the_block_ends_the_process():
    with worldsim.launch(threads=1) as client:
        pid = client._process._popen.pid
        with pickle.loads(pickle.dumps(client)) as copy:
            assert copy.list_worlds() == []
        assert is_listening(client.base_url)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    client.close()


def test_failure_to_start_says_why(client, monkeypatch, tmp_path):
    with pytest.raises(worldsim.WorldSimError, match="address already in use"):
        worldsim.launch(port=int(client.base_url.rsplit(":", 1)[1]))
    with pytest.raises(worldsim.WorldSimError, match="--threads is 0"):
        worldsim.launch(threads=0)
    monkeypatch.setenv("WORLDSIM_BIN", "nowhere")
    with pytest.raises(worldsim.WorldSimError, match="WORLDSIM_BIN is 'nowhere'"):
        worldsim.launch()
    monkeypatch.delenv("WORLDSIM_BIN")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(worldsim.WorldSimError, match="not in this package or on PATH"):
        worldsim.launch()
