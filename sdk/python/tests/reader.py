"""Follows a page of the manual as its reader would: commands in one shell, and snippets as programs."""

import contextlib
import itertools
import os
import re
import signal
import socket
import subprocess
import sys

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
END = "-- end of a block --"
SERVER = re.compile(r"(worldsim (?:demo|serve))([^#\n]*).*")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Reader:
    """Its servers take a free loopback port in place of 8090, and last until it is closed."""

    def __init__(self, folder, prelude):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._shell = subprocess.Popen(["bash", "-eu", "-o", "pipefail"], cwd=folder, start_new_session=True, **pipes)
        self._type(prelude)

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()

    def follow(self, page):
        """Run every block, and return what each printed. A `text` block must be what the one before it printed."""
        text = page.read_text("utf-8").replace("127.0.0.1:8090", f"127.0.0.1:{self.port}")
        blocks, shown = [], {}
        for language, code in FENCE.findall(text):
            assert language in ("sh", "python", "text"), f"{page.name} has a block of {language!r}, which nothing runs"
            if language == "text":
                shown[len(blocks) - 1] = code
            else:
                blocks.append((language, code))
        printed = []
        for language, run in itertools.groupby(blocks, key=lambda block: block[0]):
            codes = [code for _, code in run]
            printed += self._run_program(codes) if language == "python" else map(self._run_commands, codes)
        for place, expected in shown.items():
            assert printed[place] == expected, f"{page.name} shows:\n{expected}but this was printed:\n{printed[place]}"
        return printed

    def _run_program(self, snippets):
        program = f"print({END!r})\n".join(snippets)
        command = [sys.executable, "-X", "utf8", "-c", program]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        assert "WorldSimWarning" not in done.stderr
        return done.stdout.split(END + "\n")

    def _run_commands(self, commands):
        return self._type(SERVER.sub(self._serve_on_loopback, commands))

    def _serve_on_loopback(self, line):
        command = f"{line[1]} --port {self.port}{line[2].replace('0.0.0.0', '127.0.0.1')}"
        if command.endswith("&"):
            return command
        # A reader would leave this one in a terminal of its own.
        is_ready = f"curl -fs -o /dev/null {self.url}/readyz"
        return f"{command} >&2 &\nuntil {is_ready}; do kill -0 $!; sleep 0.1; done"

    def _type(self, commands):
        self._shell.stdin.write(f"{{\n{commands}\n}} </dev/null\necho '{END}'\n")
        self._shell.stdin.flush()
        printed = ""
        while not printed.endswith(END + "\n"):
            line = self._shell.stdout.readline()
            assert line, f"one of these failed:\n{commands}\nafter printing:\n{printed}"
            printed += line
        return printed.removesuffix(END + "\n")
