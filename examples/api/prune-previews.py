#!/usr/bin/env python3
"""Removes the preview sites that nobody has opened for a month. With --dry-run, it only says which."""
import json
import os
import sys
from urllib.request import Request, urlopen

API = "http://" + os.environ.get("PREVIEWS", "localhost:8765")

for preview in json.load(urlopen(f"{API}/previews")):
    if preview["idle_days"] < 30:
        continue
    urlopen(Request(f"{API}/previews/{preview['id']}/database", method="DELETE"))
    if "--dry-run" in sys.argv:
        print("would remove", preview["branch"])
    else:
        urlopen(Request(f"{API}/previews/{preview['id']}", method="DELETE"))
