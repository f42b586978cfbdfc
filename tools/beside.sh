# For scripts to source. "beside NAME COMMAND..." starts a job, and "finish" waits for it, shows its output, and fails if it did.

beside() {
  job_name=$1 job_log=$(mktemp)
  shift
  (trap - INT; "$@") >"$job_log" 2>&1 & # a job in the background would ignore Ctrl-C
  job=$!
  trap 'finish' EXIT # so that a failure of the script leaves nothing running
}

finish() {
  local status=0
  trap - EXIT
  wait "$job" || status=$?
  echo "--- $job_name, at $SECONDS s"
  cat "$job_log"
  rm "$job_log"
  [ "$status" = 0 ] || exit "$status"
}
