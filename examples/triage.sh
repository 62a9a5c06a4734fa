#!/bin/sh
# An example agent. It runs a project's tests, and escalates for as long as they fail.
#
#   loops run loop_triage -- ./triage.sh cargo test
set -eu
[ $# -gt 0 ] || set -- make test
# A missing program says nothing about the tests, so it blocks the run.
command -v "$1" >/dev/null || { echo "triage.sh: cannot find $1" >&2 && exit 127; }
failing='The tests are failing'

# The brief says what earlier runs did and left open. A model would get it in its prompt.
brief=$(loops state brief "$LOOP_STATE")
printf '%s\n' "$brief"

# Output goes to a log, and the state record only points to it.
mkdir -p logs
log="logs/$LOOP_ID-$(printf %s "$LOOP_KEY" | tr : -).log"

if "$@" >"$log" 2>&1; then
  loops state 'done' "$LOOP_STATE" "Run the tests for $LOOP_KEY" --evidence "$log"
  if printf '%s\n' "$brief" | grep -qx -e "- $failing"; then
    loops state drop "$LOOP_STATE" "$failing" --reason "They pass again: $log"
  fi
  loops state next "$LOOP_STATE" 'Run the tests again'
else
  loops state escalate "$LOOP_STATE" "$failing" --reason "See $log" --owner 'build maintainer'
  loops state next "$LOOP_STATE" 'See whether the tests pass again'
fi
