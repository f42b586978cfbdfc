"""Checks that /openapi.json is valid, and runs Schemathesis against a server of its own.

    pip install schemathesis openapi-spec-validator
    python tools/fuzz_api.py ./worldsim --max-examples 100

Flags after the binary are those of `schemathesis run`, which loads this file again for its hooks.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
import zlib
from pathlib import Path
from typing import Any

import openapi_spec_validator
import requests
import schemathesis

SCENES = {path.stem: json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("fuzz/scenes/*.json"))}
TASK = {"scene": "{}", "action_low": [0], "action_high": [1], "actions": {"n": "action"}, "observations": ["n"]}
# The scene that a route needs, by the word after the world's id. Other routes get each in turn.
NEEDS = {"board": "board", "grid": "life", "entities": "entities", "components": "entities", "vehicles": "car"}
# The others want what the API does otherwise on purpose: it warns of much that it could refuse.
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"

# Text that no schema describes, for keys that have it.
TEXTS = {"wdl": "{}", "xml": SCENES["robot"]["events"][0]["xml"], "task": TASK}

session = requests.Session()
schemathesis.serializer.alias(["application/x-tar", "application/vnd.worldsim.outputs"], "application/octet-stream")


def call(method: str, path: str, body: Any = None) -> Any:
    reply = session.request(method, os.environ["WORLDSIM_URL"] + path, json=body)
    reply.raise_for_status()
    return reply.json() if "json" in reply.headers["Content-Type"] else reply.content


def new_world(scene: str) -> str:
    world = call("POST", "/v1/worlds", {"config": SCENES[scene]["config"], "auto_start": False})["id"]
    call("POST", f"/v1/worlds/{world}/step", {"ticks": 2, "events": SCENES[scene]["events"]})
    return world


def clear() -> None:
    for kind in ("worlds", "envs"):
        for thing in call("GET", f"/v1/{kind}")[kind]:
            call("DELETE", f"/v1/{kind}/{thing['id']}")


def real_path(route: str, choice: int) -> dict[str, str]:
    real = {"id": "orbit", "table": ["bodies", "totals", "entities", "grid"][choice % 4], "name": "eye"}
    if found := re.match(r"/v1/worlds/\{id\}/?(\w*)", route):
        real["id"] = new_world(NEEDS.get(found[1], list(SCENES)[choice % len(SCENES)]))
        real["sid"] = call("POST", f"/v1/worlds/{real['id']}/snapshots")["snapshot_id"]
    elif route.startswith("/v1/envs/"):
        real["id"] = call("POST", "/v1/envs", {"task": TASK})["id"]
        call("POST", f"/v1/envs/{real['id']}/reset")
    return real


def make_real(body: dict[str, Any], route: str, snapshot: str | None) -> None:
    body.update({key: TEXTS[key] for key in TEXTS.keys() & body.keys()})
    if "snapshot_id" in body:
        body["snapshot_id"] = snapshot
    if route.startswith("/v1/robots/"):
        body.update(xml=TEXTS["xml"], model=None)
    if route.startswith("/v1/batch/") and "ids" in body:
        body["ids"] = [new_world("bodies")]
    if isinstance(body.get("transitions"), list):
        body["transitions"] = [t | {"id": new_world("bodies")} for t in body["transitions"][:2] if isinstance(t, dict)]


@schemathesis.hook
def before_call(_context: Any, case: schemathesis.Case, _kwargs: Any) -> None:
    """Points nine requests in ten at things that exist. Each gets new ones, so that a failure repeats."""
    choice = zlib.crc32(repr((case.path_parameters, case.query, case.body)).encode())
    if choice % 10 == 9:
        return
    if "Idempotency-Key" in case.headers:  # or a repeated one would stop the request at a 422
        case.headers["Idempotency-Key"] = uuid.uuid4().hex
    clear()
    real = real_path(case.path, choice)
    case.path_parameters.update({name: real[name] for name in real.keys() & case.path_parameters.keys()})
    if isinstance(case.body, dict):
        make_real(case.body, case.path, real.get("sid"))


def main(binary: str, flags: list[str]) -> int:
    serve = [binary, "serve", "--port", "0", "--memory", "--log-level", "warn", "--exit-with-stdin"]
    with subprocess.Popen(serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        url = next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        os.environ.update(WORLDSIM_URL=url, SCHEMATHESIS_HOOKS=str(Path(__file__).resolve()))
        openapi_spec_validator.OpenAPIV31SpecValidator(call("GET", "/openapi.json")).validate()
        run = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/openapi.json", "--checks", CHECKS]
        run += ["--exclude-path", "/v1/worlds/{id}/stream", "--phases", "fuzzing"]  # a stream never ends
        with tempfile.TemporaryDirectory() as scratch:
            status = subprocess.call(run + flags, cwd=scratch)
        answers: dict[str, int] = {}
        metrics = call("GET", "/metrics").decode()
        for code, count in re.findall(r'request_seconds_count\{.*status="(\d+)"\} (\d+)', metrics):
            answers[code] = answers.get(code, 0) + int(count)
        print("The server's answers, with those that set things up:", dict(sorted(answers.items())))
        return status or any(code >= "500" for code in answers)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
