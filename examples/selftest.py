"""Tests the collector that the gate names in GATEPROOF_COLLECTOR, which it has already admitted."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*args):
    command = [sys.executable, os.environ["GATEPROOF_COLLECTOR"], *args]
    return subprocess.run(command, capture_output=True, text=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "snapshot.json"
        written = run("--out", str(out))
        hosts = json.loads(out.read_text())["hosts"] if out.exists() else []

    results = {
        "writes where it is told to": written.returncode == 0,
        "lists every host": hosts == ["alder", "birch", "cedar"],
        "explains its refusal": "--deploy" in run().stderr,
    }
    for name, passed in results.items():
        print("ok  " if passed else "FAIL", name)
    failed = list(results.values()).count(False)
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
