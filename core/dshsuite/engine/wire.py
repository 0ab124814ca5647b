"""JSON lines between the adapter and the engine. Either side may ask; only answers carry `re`."""

import asyncio
import itertools
import logging
import re
from collections.abc import Awaitable, Callable
from typing import Any, BinaryIO

import msgspec
from msgspec import Raw, Struct

from dshsuite.contracts.agent import Agent, Situation
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.messages import AnswerT, HostCall, answer_type
from dshsuite.errors import Refusal

log = logging.getLogger(__name__)

_ASKED = re.compile(rb'"id":(\d{1,15})}\s*$')
_ANSWERED = re.compile(rb'{"re":(\d{1,15}),')


class Envelope(Struct):
    """One line from the adapter."""

    topic: str | None = None
    id: int | None = None
    """Absent where no answer is wanted."""
    re: int | None = None
    """In an answer, the id of its question."""
    session: str | None = None
    situation: Situation | None = None
    data: Raw = Raw(b"null")
    error: str | None = None


class Wire:
    """The engine's end of the pipe, which to features is the `Host`."""

    def __init__(self, output: BinaryIO, serve: Callable[[Envelope], Awaitable[object]]) -> None:
        self.id = 0
        self.profile = ""
        self.is_background = False
        self._output = output
        self._serve = serve
        self._decoder = msgspec.json.Decoder(Envelope)
        self._ids = itertools.count(1)
        self._asked: dict[int, asyncio.Future[Envelope]] = {}
        self._serving: dict[object, asyncio.Task[None]] = {}

    def receive(self, line: bytes) -> None:
        try:
            envelope = self._decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            log.error("Unreadable line from the adapter: %s", error)
            self._fail_unreadable(line, f"dshsuite cannot read this: {error}")
            return
        if envelope.topic == "Ping":
            self._write({"topic": "Pong"})
        elif envelope.topic == "Cancel":
            if envelope.id in self._serving:
                self._serving[envelope.id].cancel()
        elif envelope.re is not None:
            self._resolve(envelope)
        else:
            key = envelope.id or object()
            self._serving[key] = asyncio.create_task(self._answer(envelope))
            self._serving[key].add_done_callback(lambda _task: self._serving.pop(key, None))

    def _fail_unreadable(self, line: bytes, error: str) -> None:
        """Fail whoever waits on an unreadable line. The adapter puts `re` first in a line, and `id` last."""
        answered, asked = _ANSWERED.match(line), _ASKED.search(line[-40:])
        if answered:
            self._resolve(Envelope(re=int(answered[1]), error=error))
        elif asked:
            self._write({"re": int(asked[1]), "error": error})

    def _resolve(self, reply: Envelope) -> None:
        future = self._asked.get(reply.re or 0)
        if future and not future.done():
            future.set_result(reply)

    async def call(self, call: HostCall[AnswerT], agent: Agent | None = None) -> AnswerT:
        number = next(self._ids)
        future = self._asked[number] = asyncio.get_running_loop().create_future()
        self._write({"id": number, "topic": type(call).__name__, "session": agent and agent.id, "data": call})
        try:
            reply = await future
        except asyncio.CancelledError:
            self._write({"id": number, "topic": "Cancel"})
            raise
        finally:
            del self._asked[number]
        if reply.error is not None:
            raise HostError(reply.error)
        answer: AnswerT = msgspec.json.decode(reply.data, type=answer_type(type(call)))
        return answer

    def announce_leaving(self) -> None:
        """Tell the adapter neither to wait for this process nor to kill it."""
        self._write({"topic": "Leaving"})

    async def _answer(self, envelope: Envelope) -> None:
        try:
            answer = await self._serve(envelope)
            if envelope.id is not None:
                self._write({"re": envelope.id, "data": answer})
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("%s failed", envelope.topic)
            if envelope.id is not None:
                self._write({"re": envelope.id, "error": str(error) or type(error).__name__})

    def _write(self, message: dict[str, Any]) -> None:
        try:
            self._output.write(msgspec.json.encode(message) + b"\n")
            self._output.flush()
        except ConnectionError:
            log.info("DSH has gone")
