#!/usr/bin/env python3
"""Build a release: an archive and a wheel for each platform, and their checksums. It needs Go, and pip for wheels."""

from __future__ import annotations

import argparse
import gzip
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SDK = ROOT / "sdk" / "python"

# A static binary needs no libc, so one wheel serves glibc and musl. Go 1.26 needs macOS 12.
WHEEL_PLATFORMS = {
    "linux-amd64": "manylinux_2_17_x86_64.manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux-arm64": "manylinux_2_17_aarch64.manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin-amd64": "macosx_12_0_x86_64",
    "darwin-arm64": "macosx_12_0_arm64",
    "windows-amd64": "win_amd64",
    "windows-arm64": "win_arm64",
}
SERVER, WORKER = "./cmd/worldsim", "./internal/page/worker"
LICENCE_FILE = r"(?i)(licen[cs]e|notice|copying)(?!.*\.go$)"


def go(*arguments: str, **variables: str) -> str:
    return subprocess.check_output(["go", *arguments], cwd=ROOT, env={**os.environ, **variables}, encoding="utf-8")


def read_version() -> str:
    server = re.findall(r'const Version = "(.+)"', (ROOT / "internal/api/server.go").read_text("utf-8"))
    client = re.findall(r'__version__ = "(.+)"', (SDK / "src/worldsim/__init__.py").read_text("utf-8"))
    if server != client or len(server) != 1:
        sys.exit(f"release.py: api.Version is {server} and worldsim.__version__ is {client}; they must be the same")
    return str(server[0])


def licences(package: str, **target: str) -> bytes:
    """Return ours, Go's, and those of the modules that a program is built from, which ask to go with it."""
    listing = go("list", "-deps", "-f", "{{with .Module}}{{.Path}}\t{{.Dir}}{{end}}", package, **target)
    modules = dict(line.split("\t") for line in listing.splitlines() if line)
    modules["Go"] = go("env", "GOROOT").strip()
    texts = []
    for name in sorted(modules, key=lambda name: (name != "worldsim", name)):
        files = [f for f in sorted(Path(modules[name]).iterdir()) if re.match(LICENCE_FILE, f.name)]
        if not files:
            print(f"warning: {name} has no licence file in {modules[name]}", file=sys.stderr)
        texts += [f"==== {name}: {file.name} ====\n\n".encode() + file.read_bytes() for file in files]
    return b"\n\n".join(texts)


def build_kernel(scratch: Path, flags: list[str]) -> Path:
    """Return an overlay that puts the browser's kernel where internal/page embeds it."""
    target, kernel = {"GOOS": "js", "GOARCH": "wasm"}, scratch / "kernel"
    go("build", *flags, "-o", str(scratch / "kernel.wasm"), WORKER, **target)
    kernel.mkdir()
    (kernel / "kernel.wasm.gz").write_bytes(gzip.compress((scratch / "kernel.wasm").read_bytes(), 6, mtime=0))
    (kernel / "licences.txt").write_bytes(licences(WORKER, **target))
    shutil.copy(Path(go("env", "GOROOT").strip(), "lib", "wasm", "wasm_exec.js"), kernel)
    files = {str(ROOT / "internal" / "page" / "kernel" / file.name): str(file) for file in kernel.iterdir()}
    (scratch / "overlay.json").write_text(json.dumps({"Replace": files}))
    return scratch / "overlay.json"


def build_server(folder: Path, flags: list[str], target: dict[str, str]) -> None:
    folder.mkdir()
    go("build", *flags, "-o", str(folder), SERVER, **target)
    (folder / "licences.txt").write_bytes(licences(SERVER, **target))


def build_wheel(server: Path, platform: str, output: Path) -> None:
    """sdk/python/hatch_build.py reads the two variables. An empty platform is this machine's."""
    variables = {"WORLDSIM_WHEEL_SERVER": str(server), "WORLDSIM_WHEEL_PLATFORM": platform}
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--disable-pip-version-check", "--no-deps"]
    subprocess.run([*command, "--wheel-dir", str(output), str(SDK)], env={**os.environ, **variables}, check=True)


def release(output: Path, scratch: Path, *, is_local: bool, has_wheels: bool) -> None:
    version = read_version()
    # -trimpath and CGO_ENABLED=0 would each keep a local build from using what `go test` has compiled.
    flags = ["-buildvcs=false", "-ldflags=-s -w", *([] if is_local else ["-trimpath"])]
    print("the browser's kernel", flush=True)
    flags.append(f"-overlay={build_kernel(scratch, flags)}")
    output.mkdir(parents=True, exist_ok=True)
    if is_local:
        build_server(output / "local", flags, {})
        if has_wheels:
            build_wheel(output / "local", "", output)
        return
    for name, platform in WHEEL_PLATFORMS.items():
        print(name, flush=True)
        system, processor = name.split("-")
        folder = scratch / f"worldsim-{version}-{name}"
        target = {"GOOS": system, "GOARCH": processor, "CGO_ENABLED": "0", "GOAMD64": "v1", "GOARM64": "v8.0"}
        build_server(folder, flags, target)
        shutil.make_archive(str(output / folder.name), "zip" if system == "windows" else "gztar", scratch, folder.name)
        if has_wheels:
            build_wheel(folder, platform, output)
    sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in sorted(output.iterdir())]
    (output / "SHA256SUMS").write_bytes("".join(sums).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="a new or empty folder (default: dist)")
    parser.add_argument("--local", action="store_true", help="a quick build for this machine alone, in OUTPUT/local")
    parser.add_argument("--no-wheels", action="store_true", help="leave out the Python wheels")
    asked = parser.parse_args()
    if asked.output.exists() and (not asked.output.is_dir() or any(asked.output.iterdir())):
        parser.error(f"--output is {asked.output}, which is in use; it must be a new or empty folder")
    if not shutil.which("go"):
        sys.exit("release.py: Go is not on PATH")
    try:
        with tempfile.TemporaryDirectory() as scratch:
            release(asked.output.resolve(), Path(scratch), is_local=asked.local, has_wheels=not asked.no_wheels)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"release.py: `{' '.join(failure.cmd)}` failed")
    print(f"wrote {asked.output}")


if __name__ == "__main__":
    main()
