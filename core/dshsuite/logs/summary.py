"""Fold a session's events into its usage, and the few facts that a list of sessions shows."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self

from msgspec import DecodeError, Struct, convert, field

from dshsuite.logs.events import MALFORMED, Count, Event, Header, parse_event
from dshsuite.logs.meter import Call, Meter
from dshsuite.logs.replies import (
    LoggedReply,
    ReplyEvent,
    decode_plain_reply,
    decode_reply,
    decode_reply_event,
)
from dshsuite.redaction import redacted
from dshsuite.text import one_line

_MESSAGE = b'{"type":"assistant/message"'
_ASKING_TOOLS = ("ask_user_question", "exit_plan_mode")


class Summary(Struct, array_like=True, gc=False):
    header: Header
    title: str = ""
    provider: str = ""
    model: str = ""
    """The model of the latest request."""
    context_tokens: int = 0
    context_window: int | None = None
    meter: Meter = field(default_factory=Meter)
    updated_at: float = 0
    seed_left: bool = False
    """Versions 0 and 1: the events so far are the parent's."""
    turn_open: bool = False
    turn_ended_at: float = 0
    turn_ending: str | None = None
    error: str | None = None
    """Why the latest turn failed."""
    awaiting: tuple[str, ...] = ()
    """Approvals and questions that have no answer yet."""
    requesting: bool = False
    """A request has gone out, and nothing has come back."""
    compacting: bool = False
    header_model: str = ""
    """The model of the latest header, on which DSH resumes."""
    logs_contexts: bool = False
    """The log has `request/context` events. They are preferred to headers, which may have no request."""

    @classmethod
    def starting(cls, header: Header) -> Self:
        return cls(header, updated_at=header.created_at / 1000, seed_left=header.seed_length > 0)

    def resumed(self) -> Self:
        """Return a copy to add further events to, so that other threads can go on reading this one."""
        summary = copy(self)
        summary.meter = self.meter.resumed()
        return summary

    def fold_line(self, line: bytes) -> Event | ReplyEvent:
        """Add one line and return its event. Replies have a path of their own, which saves 5% of a read."""
        if line.startswith(_MESSAGE) and not self.seed_left:
            try:
                message = decode_reply_event(line)
            except DecodeError:
                pass
            else:
                self._count(message.data, message.time / 1000)
                return message
        event = parse_event(line)
        if self.seed_left and event.seq is not None and event.seq >= self.header.seed_length:
            self._drop_inherited()
        if event.type in _HANDLERS:
            _HANDLERS[event.type](self, event)
        if self.seed_left and event.seq == self.header.seed_length - 1:
            self._drop_inherited()
        return event

    def fold_steps(self, lines: list[bytes]) -> bool:
        """Add whole steps by their replies alone. If one needs `fold_line`, add none and return False."""
        if self.seed_left:
            return False
        try:
            replies = list(map(decode_plain_reply, lines))
        except MALFORMED:
            return False
        self.meter.settle()
        self.meter.add_all(replies)
        usage, source = replies[-1].data.usage, replies[-1].data.message.source
        self.provider, self.model, self.requesting = source.provider, source.model, False
        self.context_tokens = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        return True

    def _drop_inherited(self) -> None:
        """Forget the events so far, which were copied from the parent and count for it."""
        self.meter, self.awaiting, self.turn_ended_at = Meter(), (), 0
        self.seed_left = self.turn_open = self.requesting = self.compacting = False
        self.error = self.turn_ending = None
        if self.header.parent:
            self.title = ""

    def _on_seed_end(self, event: Event) -> None:
        if self.header.is_seeded and event.read().get("inherited"):
            self._drop_inherited()

    def _on_attempt_start(self, _event: Event) -> None:
        self.meter.settle()
        self.requesting = True

    def _on_reply(self, event: Event) -> None:
        self.requesting |= event.type == "assistant/attempt"
        self._count(decode_reply(event.data), event.time / 1000)

    def _count(self, reply: LoggedReply, at: float) -> None:
        source = reply.message.source if reply.message else None
        if source and source.model:
            self.provider, self.model = source.provider or self.provider, source.model
        usage = reply.usage or next((chunk.usage for chunk in reply.chunks() if chunk.usage), None)
        call = Call.of(at, self.provider, self.model, usage) if usage else None
        if call:
            self.meter.sample((reply.turn, reply.step), call)
            self.context_tokens, self.requesting = call.prompt, False
        elif self.requesting and (reply.chunk is None or reply.chunk.type == "finish"):
            if not any(chunk.is_refusal for chunk in reply.chunks()):
                self.meter.add_unmetered(at, self.provider, self.model)
            self.requesting = False

    def _on_unmetered(self, event: Event) -> None:
        data = event.read()
        route = data.get("route") or data
        provider, model = route.get("provider") or self.provider, route.get("model") or self.model
        self.meter.add_unmetered(event.time / 1000, str(provider), str(model))

    def _on_compaction_start(self, _event: Event) -> None:
        self.compacting = True

    def _on_compaction_summary(self, event: Event) -> None:
        reply, meter = decode_reply(event.data), self.meter
        meter.settle()
        self.compacting = False
        place = event.time / 1000, reply.provider or self.provider, reply.model or self.model
        call = Call.of(*place, reply.usage) if reply.usage else None
        if call:
            meter.add(call)
        else:
            meter.add_unmetered(*place)

    def _on_compaction_end(self, event: Event) -> None:
        if self.compacting and event.read().get("error"):
            self._on_unmetered(event)
        self.compacting = False

    def _on_request(self, event: Event) -> None:
        self.meter.settle()  # A retry on another route has no `llm/retry-started` before it.
        config = event.read()["header"]["config"]
        self.header_model = str(config["model"])
        if not self.logs_contexts:
            self.provider, self.model = str(config["provider"]), self.header_model

    def _on_context(self, event: Event) -> None:
        data = event.read()
        self.context_window = convert(data.get("contextWindow") or 0, Count) or None
        if "model" in data:
            self.provider, self.model, self.logs_contexts = str(data["provider"]), str(data["model"]), True

    def _on_user_message(self, event: Event) -> None:
        if not self.title:
            self._take_title(event.read())

    def _take_title(self, message: dict[str, Any]) -> None:
        if not self.title and message.get("source", {}).get("kind") == "user":
            self.title = redacted(one_line(" ".join(block.get("text", "") for block in message["content"])))

    def _on_queued(self, event: Event) -> None:
        """Name a session whose first message is held back, as by a budget."""
        if not self.title and not self.header.parent:
            for message in event.read()["inserted"]:
                self._take_title(message)

    def _on_title(self, event: Event) -> None:
        data = event.read()
        if not self.header.parent or "label" in data or not self.title:
            self.title = redacted(one_line(data.get("title") or data.get("label") or self.title))

    def _on_turn_start(self, _event: Event) -> None:
        self.turn_open, self.error = True, None

    def _on_turn_end(self, event: Event) -> None:
        reason = event.read().get("reason") or {}
        self.turn_ended_at, self.turn_ending = event.time / 1000, str(reason.get("kind") or "completed")
        self.meter.settle()
        if self.requesting and self.turn_ending in ("interrupted", "aborted"):
            self.meter.add_unmetered(self.turn_ended_at, self.provider, self.model)
        self.turn_open, self.requesting, self.awaiting = False, False, ()
        if self.turn_ending == "error":
            self.error = redacted(one_line((reason.get("error") or {}).get("message") or "error"))

    def _on_tool_call(self, event: Event) -> None:
        data = event.read()
        if data["name"] in _ASKING_TOOLS:
            self.awaiting += (str(data["callId"]),)

    def _on_tool_result(self, event: Event) -> None:
        if self.awaiting:
            self._answered(event.read()["message"]["source"]["callId"])

    def _on_approval_asked(self, event: Event) -> None:
        self.awaiting += (str(event.read()["id"]),)

    def _on_approval_decided(self, event: Event) -> None:
        self._answered(event.read()["id"])

    def _answered(self, question: object) -> None:
        self.awaiting = tuple(other for other in self.awaiting if other != str(question))


_HANDLERS: dict[str, Callable[[Summary, Event], None]] = {
    "session/end-seed": Summary._on_seed_end,
    "step/start": Summary._on_attempt_start,
    "llm/retry-started": Summary._on_attempt_start,
    "assistant/message": Summary._on_reply,
    "assistant/attempt": Summary._on_reply,
    "assistant/chunk": Summary._on_reply,
    "session/title-llm-request": Summary._on_unmetered,
    "web/deepseek-search-llm-request": Summary._on_unmetered,
    "compaction/start": Summary._on_compaction_start,
    "compaction/summary": Summary._on_compaction_summary,
    "compaction/end": Summary._on_compaction_end,
    "compact/start": Summary._on_compaction_start,
    "compact/summary": Summary._on_compaction_summary,
    "compact/end": Summary._on_compaction_end,
    "request/header": Summary._on_request,
    "request/context": Summary._on_context,
    "user/message": Summary._on_user_message,
    "agent/inbox/spliced": Summary._on_queued,
    "session/title": Summary._on_title,
    "subagent/descriptor": Summary._on_title,
    "turn/start": Summary._on_turn_start,
    "turn/end": Summary._on_turn_end,
    "tool/call": Summary._on_tool_call,
    "tool/result": Summary._on_tool_result,
    "approval/asked": Summary._on_approval_asked,
    "approval/decided": Summary._on_approval_decided,
}
