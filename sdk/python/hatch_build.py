"""Puts the server in the wheel: the one that tools/release.py names, or else one that is built here."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _this_platform() -> str:
    name = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    return f"macosx_12_0_{platform.machine()}" if name.startswith("macosx") else name  # Python's may be universal2


class ServerHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        folder = os.environ.get("WORLDSIM_WHEEL_SERVER")
        if not folder:
            folder, source = self.scratch.name, Path(self.root, "..", "..", "cmd", "worldsim")
            if version == "editable" or not source.is_dir() or not shutil.which("go"):
                self.app.display_warning("The server is left out; launch() will look in WORLDSIM_BIN and on PATH.")
                return
            # No flag that changes compilation, so that Go's cache from any other build serves this one.
            subprocess.run(["go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", folder], cwd=source, check=True)
        for file in Path(folder).iterdir():
            build_data["force_include"][str(file)] = f"worldsim/bin/{file.name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + (os.environ.get("WORLDSIM_WHEEL_PLATFORM") or _this_platform())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
