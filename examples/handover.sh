#!/usr/bin/env bash
# Prints the note for whoever is on call next.
set -euo pipefail

# The real one restarts every host. This one only says so.
restart-fleet() {
  echo "(the fleet has just been restarted)" >&2
}

cat <<NOTE
Handover for $(date +%F)

If the snapshot looks stale, run `restart-fleet --all` and wait a minute.
Never do that during office hours.
NOTE
