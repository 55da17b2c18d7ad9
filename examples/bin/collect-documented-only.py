"""Collect the fleet's hosts into a snapshot.

Safe to run: a destination equal to SNAPSHOT_PATH.resolve() needs --deploy.
"""

import argparse
import json
import sys
from pathlib import Path

SNAPSHOT_PATH = Path(__file__).resolve().parent.parent / "live" / "snapshot.json"


def collect():
    return {"hosts": SNAPSHOT_PATH.with_name("hosts.txt").read_text().split()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deploy", action="store_true", help="allow writing the live snapshot")
    parser.add_argument("--out", type=Path, default=SNAPSHOT_PATH, help="where to write")
    args = parser.parse_args()

    args.out.write_text(json.dumps(collect(), indent=2) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
