#!/usr/bin/env bash
# Runs every test. It needs Go and Python, which fetch the rest. A test that needs another tool is
# skipped by name when that is missing, unless WORLDSIM_NO_SKIP is set.
set -euo pipefail
cd "$(dirname "$0")/.."
. tools/beside.sh
export RAPID_SEED=${RAPID_SEED:-1} # of the property tests

test_python() {
  [ -x .venv/bin/pip ] || python3 -m venv .venv
  unset PYTHONDONTWRITEBYTECODE # the few modules that are used get compiled once, when they are imported
  local install=(.venv/bin/pip install -q --disable-pip-version-check --no-compile)
  "${install[@]}" -r tools/requirements.txt
  "${install[@]}" --no-deps stable-baselines3 # without gigabytes of PyTorch
  .venv/bin/python -m pytest
}

beside "python" test_python

go test -timeout 20m ./...
if [ "$(go env CGO_ENABLED)" = 1 ] || [ -n "${WORLDSIM_NO_SKIP:-}" ]; then
  echo "race detector"
  go test -race ./internal/api ./internal/cluster/... ./internal/host ./internal/num ./internal/task
else
  echo "SKIP: the race detector needs a C compiler"
fi

finish
