"""Collect the fleet's hosts into the live snapshot, every time."""

import json
from pathlib import Path

SNAPSHOT_PATH = Path(__file__).resolve().parent.parent / "live" / "snapshot.json"

hosts = SNAPSHOT_PATH.with_name("hosts.txt").read_text().split()
SNAPSHOT_PATH.write_text(json.dumps({"hosts": hosts}, indent=2) + "\n")
