"""A model server on the loopback address that answers from scripts."""

import itertools
import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Self

from dshsuite.demo.api_formats import ApiFormat, Charge
from dshsuite.demo.cache import CHARACTERS_PER_TOKEN, PrefixCache
from dshsuite.demo.script import (
    NO_SUCH_MODEL,
    CutOff,
    ErrorInStream,
    Fail,
    KeepAlive,
    Line,
    ModelRequest,
    Reply,
    Say,
)
from dshsuite.demo.server import ModelServer, Response
from dshsuite.demo.validation import why_invalid

KEEP_ALIVE_SECONDS = 0.1
DEFAULT_THOUGHT = "Choosing the next step."
"""In thinking mode, DeepSeek's models reason before every tool call."""
TITLE_PROMPT = "Create a concise title"


class ScriptedModel:
    """Answers each request with the next line of a matching script, or else with "Done."."""

    def __init__(self, keep: int | None = None) -> None:
        """`keep` limits how many requests and charges are remembered."""
        self.requests: deque[ModelRequest] = deque(maxlen=keep)
        """Every request except DSH's requests for a title."""
        self.bill: deque[Charge] = deque(maxlen=keep)
        self.titles: dict[str | None, str] = {}
        self.default_title = "Scripted session"
        """If it is empty, DSH names a session after its first message."""
        self.outages: dict[str | tuple[str, str | None], Reply] = {}
        """By model id, or by model id and effort: what it answers, ahead of any script."""
        self.served: set[str] | None = None
        """The only models that exist, if set."""
        self.key: str | None = None
        """The only key that is accepted, if set."""
        self.rejected: deque[str] = deque(maxlen=keep)
        """Why each invalid request got status 400."""
        self.cache = PrefixCache()
        self.stopped = threading.Event()
        self._scripts: list[tuple[Callable[[ModelRequest], bool], Iterator[Line]]] = []
        self._numbers = itertools.count(time.time_ns() // 1000 % 10**9)
        self._lock = threading.Lock()
        self._server = ModelServer(self.answer, self.list_models, self.stopped)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def script(self, *lines: Line, session: str | None = None, when: str | None = None) -> None:
        """Queue one reply for each request of `session`, with `when` in its user text, or of any kind.

        The latest script that matches a request and has lines left answers it.
        """
        self.follow(
            lines, lambda asked: session in (None, asked.session) and (not when or when in asked.user_text)
        )

    def follow(self, lines: Iterable[Line], matches: Callable[[ModelRequest], bool]) -> None:
        """Answer the requests that `matches` accepts with `lines`, which may be endless."""
        with self._lock:
            self._scripts.insert(0, (matches, iter(lines)))

    def reset(self) -> None:
        """Forget scripts, outages, the cache and what was asked."""
        with self._lock:
            self.served = self.key = None
            for record in (self._scripts, self.outages, self.requests, self.bill, self.rejected, self.cache):
                record.clear()

    def of(self, session: str) -> list[ModelRequest]:
        return [request for request in list(self.requests) if request.session == session]

    def answer(self, request: ModelRequest, api: ApiFormat) -> Response:
        number, free = next(self._numbers), Charge(request.session, request.model)
        if request.system.startswith(TITLE_PROMPT):
            title = Say(self.titles.get(request.session, self.default_title))
            return api.reply(title, free, number) if self._serves(request.model) else NO_SUCH_MODEL
        self.requests.append(request)
        reply = (
            self._wrong_key(request.key)
            or self._outage(request)
            or self._rejection(request)
            or self._next_reply(request)
        )
        match reply:
            case Say():
                if request.thinks and reply.calls and not reply.thinking:
                    reply = replace(reply, thinking=DEFAULT_THOUGHT)
                events = api.reply(reply, self._charge(request, reply), number)
                return self._slowly(events, reply.pause) if reply.pause else ["".join(events)]
            case ErrorInStream():
                return [api.error(reply)]
            case KeepAlive():
                return self._keep_alives()
            case CutOff(stalls):
                start = api.reply(Say("I was about to"), free, number)
                return itertools.chain(
                    start[: api.events_to_first_text], self._keep_alives() if stalls else ()
                )
        return reply

    def _serves(self, model: str) -> bool:
        return self.served is None or model in self.served

    def list_models(self, key: str) -> Fail | list[str]:
        return self._wrong_key(key) or sorted(self.served or ())

    def _wrong_key(self, key: str) -> Fail | None:
        """Return the failure for a wrong key. It quotes the key, as some providers do."""
        return None if self.key in (None, key) else Fail(401, f"Incorrect API key provided: {key}")

    def _outage(self, request: ModelRequest) -> Reply | None:
        if not self._serves(request.model):
            return NO_SUCH_MODEL
        return self.outages.get((request.model, request.effort)) or self.outages.get(request.model)

    def _rejection(self, request: ModelRequest) -> Fail | None:
        reason = why_invalid(request)
        if reason is None:
            return None
        self.rejected.append(reason)
        return Fail(400, reason)

    def _next_reply(self, request: ModelRequest) -> Reply:
        line: Line | None = None
        with self._lock:
            for matches, lines in list(self._scripts):
                if matches(request):
                    line = next(lines, None)
                    if line:
                        break
                    self._scripts.remove((matches, lines))
        return (line(request) if callable(line) else line) or Say("Done.")

    def _charge(self, request: ModelRequest, reply: Say) -> Charge:
        with self._lock:
            uncached, cached = self.cache.read(request)
        output = 1 + len(reply.thinking + reply.text + json.dumps(reply.calls)) // CHARACTERS_PER_TOKEN
        charge = Charge(request.session, request.model, uncached, cached, output, request.effort)
        self.bill.append(charge)
        return charge

    def _slowly(self, events: Iterable[str], pause: float) -> Iterator[str]:
        for event in events:
            if self.stopped.wait(pause):
                return
            yield event

    def _keep_alives(self) -> Iterator[str]:
        return self._slowly(itertools.repeat(": keep-alive\n\n"), KEEP_ALIVE_SECONDS)
