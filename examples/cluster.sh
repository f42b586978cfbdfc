#!/usr/bin/env bash
# Runs three nodes on loopback until Ctrl-C, with their data under a directory: examples/cluster.sh [DIRECTORY] [FLAGS...]
# WORLDSIM_BIN names the program. PORT and LINK_PORT are the first of three for clients, and for the nodes' links.
set -euo pipefail
data=${1:-./worldsim-cluster} port=${PORT:-8091} link=${LINK_PORT:-6221}
peers=127.0.0.1:$link,127.0.0.1:$((link + 1)),127.0.0.1:$((link + 2))

nodes=()
trap 'kill "${nodes[@]}" 2>/dev/null || true; wait' EXIT
for name in a b c; do
  "${WORLDSIM_BIN:-worldsim}" cluster --name $name --data "$data/$name" --port "$port" --listen "127.0.0.1:$link" --peers "$peers" "${@:2}" &
  nodes+=($!) port=$((port + 1)) link=$((link + 1))
  echo "node $name is process $!"
done
wait
