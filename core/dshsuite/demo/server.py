"""The scripted model's HTTP server, on the loopback address."""

import itertools
import json
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from dshsuite.demo.api_formats import ApiFormat, format_at
from dshsuite.demo.script import Fail, Hang, ModelRequest

Response = Fail | Hang | Iterable[str]
"""An HTTP error, silence, or the events of a stream."""


class ModelServer(ThreadingHTTPServer):
    def __init__(
        self,
        answer: Callable[[ModelRequest, ApiFormat], Response],
        list_models: Callable[[str], Fail | list[str]],
        stopped: threading.Event,
    ) -> None:
        super().__init__(("127.0.0.1", 0), _ModelHandler)
        self.answer = answer
        self.stopped = stopped
        self.list_models = list_models


class _ModelHandler(BaseHTTPRequestHandler):
    server: ModelServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        if not self.path.partition("?")[0].endswith("/v1/models"):
            self._send_json(404, {}, {})
            return
        listing = self.server.list_models(self._key())
        if isinstance(listing, Fail):
            self._send_failure(listing)
        else:
            self._send_json(200, {"data": [{"id": model} for model in listing]}, {})

    def do_POST(self) -> None:
        content = self.rfile.read(int(self.headers["content-length"]))
        api = format_at(self.path)
        if api is None:
            self._send_json(404, {}, {})
            return
        session = self.headers["x-deepseek-harness-session-id"]
        match self.server.answer(
            ModelRequest(json.loads(content), self.path, session, time.time(), self._key()), api
        ):
            case Fail() as failure:
                self._send_failure(failure)
            case Hang():
                self.server.stopped.wait()
                self.close_connection = True
            case events:
                self._send_stream(events)

    def log_message(self, *_arguments: Any) -> None:
        pass

    def _key(self) -> str:
        return self.headers["x-api-key"] or self.headers.get("authorization", "").removeprefix("Bearer ")

    def _send_failure(self, failure: Fail) -> None:
        error = {"type": "error", "error": {"type": "api_error", "message": failure.message}}
        self._send_json(failure.status, error, failure.headers)

    def _send_json(self, status: int, answer: object, headers: dict[str, str]) -> None:
        body = json.dumps(answer).encode()
        self._start(status, {"content-type": "application/json", "content-length": str(len(body)), **headers})
        self.wfile.write(body)

    def _send_stream(self, events: Iterable[str]) -> None:
        self._start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in itertools.chain(events, [""]):  # An empty chunk ends the body.
            content = event.encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(content), content))

    def _start(self, status: int, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
