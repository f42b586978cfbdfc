#!/usr/bin/env bash
# Checks that other builds and processors reach the pinned hash. The plain test covers thread
# counts and the portable path. A target whose runner is missing is skipped by name, unless
# WORLDSIM_NO_SKIP is set.
set -euo pipefail
cd "$(dirname "$0")"

# usage: target NAME WHAT_IT_NEEDS IS_IT_THERE RUNNER VARIABLE=VALUE...
target() {
  local name=$1 needs=$2 present=$3 runner=$4
  shift 4
  if [ -n "$present" ]; then
    echo "golden hash: $name"
    env "$@" go test -count=1 -timeout 30m -exec "$runner" . -one-path
  elif [ -n "${WORLDSIM_NO_SKIP:-}" ]; then
    echo "FAIL: $name needs $needs" >&2
    exit 1
  else
    echo "SKIP: $name needs $needs"
  fi
}

qemu=$(command -v qemu-aarch64-static || command -v qemu-aarch64 || true)
target "amd64 with fused multiply-add" "an x86-64-v3 processor" "$(grep -sw -m1 avx2 /proc/cpuinfo || true)" env GOAMD64=v3
target arm64 qemu-user-static "$qemu" "$qemu" GOARCH=arm64
target wasm Node.js "$(command -v node || true)" "$(go env GOROOT)/lib/wasm/go_js_wasm_exec" GOOS=js GOARCH=wasm
