"""Puts the server in the wheel, when its source and Go are both at hand."""

from __future__ import annotations

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ServerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        source = Path(self.root, "..", "..", "cmd", "worldsim")
        if version == "editable" or not source.is_dir() or not shutil.which("go"):
            self.app.display_warning("The server is left out; launch() will look in WORLDSIM_BIN and on PATH.")
            return
        binary = Path(self.scratch.name, "worldsim.exe" if os.name == "nt" else "worldsim")
        command = ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", str(binary)]
        subprocess.run(command, cwd=source, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        build_data["force_include"][str(binary)] = f"worldsim/bin/{binary.name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
