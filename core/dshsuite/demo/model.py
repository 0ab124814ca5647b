"""A model server on the loopback address that says what it is told to."""

import itertools
import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from dshsuite.demo.script import Fail, Hang, Line, Reply, Request, Say
from dshsuite.demo.wires import Charge, Wire, wire_at

CHARACTERS_PER_TOKEN = 4
TITLE_PROMPT = "Create a concise title"


class ScriptedModel:
    """A request that no script claims gets "Done."."""

    def __init__(self, keep: int | None = None) -> None:
        """`keep` limits how many requests and charges are remembered."""
        self.requests: deque[Request] = deque(maxlen=keep)
        """Every request, but for DSH's requests for a title."""
        self.bill: deque[Charge] = deque(maxlen=keep)
        self.titles: dict[str | None, str] = {}
        self.outages: dict[str, Fail | Hang] = {}
        """By model id: what it answers, ahead of any script."""
        self.stopped = threading.Event()
        self._scripts: list[tuple[Callable[[Request], bool], Iterator[Line]]] = []
        self._cached: dict[tuple[str | None, str], int] = {}
        self._numbers = itertools.count(time.time_ns() // 1000 % 10**9)
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *lines: Line, session: str | None = None, when: str | None = None) -> None:
        """Queue replies, one a request: for a session, for user text that holds `when`, or for anyone.

        Of the scripts that claim a request and have lines left, the latest answers it.
        """
        self.follow(
            lines, lambda asked: session in (None, asked.session) and (not when or when in asked.user_text)
        )

    def follow(self, lines: Iterable[Line], claims: Callable[[Request], bool]) -> None:
        with self._lock:
            self._scripts.insert(0, (claims, iter(lines)))

    def reset(self) -> None:
        """Forget scripts, outages and what was asked."""
        with self._lock:
            for record in (self._scripts, self.outages, self.requests, self.bill):
                record.clear()

    def of(self, session: str) -> list[Request]:
        return [request for request in list(self.requests) if request.session == session]

    def answer(self, request: Request, wire: Wire) -> Fail | Hang | bytes:
        if request.system.startswith(TITLE_PROMPT):
            title = Say(self.titles.get(request.session, "Scripted session"))
            return wire(title, Charge(request.session, request.model), next(self._numbers)).encode()
        self.requests.append(request)
        reply = self.outages.get(request.model) or self._next_reply(request)
        if not isinstance(reply, Say):
            return reply
        return wire(reply, self._charge(request, reply), next(self._numbers)).encode()

    def _next_reply(self, request: Request) -> Reply:
        line: Line | None = None
        with self._lock:
            for claims, lines in list(self._scripts):
                if claims(request):
                    if line := next(lines, None):
                        break
                    self._scripts.remove((claims, lines))
        return (line(request) if callable(line) else line) or Say("Done.")

    def _charge(self, request: Request, reply: Say) -> Charge:
        """Like a prefix cache: what this model saw of the session before is a cache read."""
        sent = json.dumps([request.body.get(part) for part in ("system", "tools", "messages")])
        prompt, key = len(sent) // CHARACTERS_PER_TOKEN, (request.session, request.model)
        cached = min(self._cached.get(key, 0), prompt) if request.session else 0
        self._cached[key] = prompt
        output = 1 + len(reply.thinking + reply.text + json.dumps(reply.calls)) // CHARACTERS_PER_TOKEN
        charge = Charge(request.session, request.model, prompt - cached, cached, output)
        self.bill.append(charge)
        return charge


def _handler_for(model: ScriptedModel) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def do_POST(self) -> None:
            content = self.rfile.read(int(self.headers["content-length"]))
            if not (wire := wire_at(self.path)):
                return self._respond(404, "application/json", b"{}", {})
            body = json.loads(content)
            session = self.headers["x-deepseek-harness-session-id"]
            match model.answer(Request(body, self.path, session, time.time()), wire):
                case bytes() as events:
                    self._respond(200, "text/event-stream", events, {})
                case Fail(status, message, headers):
                    error = {"type": "error", "error": {"type": "api_error", "message": message}}
                    self._respond(status, "application/json", json.dumps(error).encode(), headers)
                case Hang():
                    model.stopped.wait()
                    self.close_connection = True
            return None

        def _respond(self, status: int, kind: str, body: bytes, headers: dict[str, str]) -> None:
            self.send_response(status)
            for name, value in {"content-type": kind, "content-length": str(len(body)), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_arguments: Any) -> None:
            pass

    return Handler
