#!/usr/bin/env python3
"""A dummy service of preview sites, on loopback and in memory. Usage: serve.py [PORT], where 0 takes a free one."""
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

previews = {
    "7": {"id": 7, "branch": "old-checkout", "idle_days": 94},
    "8": {"id": 8, "branch": "new-search", "idle_days": 2},
}


class Previews(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(list(previews.values()))

    def do_DELETE(self):
        self.reply(previews.pop(self.path.split("/")[2], None))

    def reply(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 8765), Previews)
print(f"Serving on localhost:{server.server_port}", flush=True)
server.serve_forever()
