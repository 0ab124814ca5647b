"""A loopback server that takes alerts."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "slow" in self.path:
            self.server.released.wait()
        status = 503 if any(word in self.path for word in self.server.down) else 200
        if status == 200:
            self.server.got.append((self.path, body["title"], body["message"]))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_arguments):
        pass


@contextmanager
def hook_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.got, server.down, server.released = [], set(), threading.Event()
        server.place = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()
