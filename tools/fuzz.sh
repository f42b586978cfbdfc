#!/usr/bin/env bash
# Runs each fuzz target in turn: tools/fuzz.sh [MINUTES [PATTERN]]. Go keeps what fails in the package's testdata/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."
status=0
while IFS=: read -r file target; do
  echo "$target in ${file%/*}"
  nice go test "./${file%/*}" -run '^$' -fuzz "^$target\$" -fuzztime "${1:-2}m" -fuzzminimizetime 5x -parallel 1 </dev/null || status=1
done < <(git grep --untracked -oE '^func Fuzz\w+' -- '*_test.go' | sed 's/func //' | grep -E "${2:-.}")
exit $status
