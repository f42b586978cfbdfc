#!/usr/bin/env bash
# Runs every test. It needs only Go, which fetches the rest. A test that needs another tool is
# skipped by name when that is missing, unless WORLDSIM_NO_SKIP is set.
set -euo pipefail
cd "$(dirname "$0")/.."

go test ./...

if [ "$(go env CGO_ENABLED)" = 1 ] || [ -n "${WORLDSIM_NO_SKIP:-}" ]; then
  echo "race detector"
  go test -race ./internal/api ./internal/host ./internal/num
else
  echo "SKIP: the race detector needs a C compiler"
fi
