"""Reads a log into its billed requests, each with the items that it carried and wrote."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from dshsuite.features.history.items import Item, Messages, Size
from dshsuite.features.history.prompt import Change, Prompt
from dshsuite.logs.events import MALFORMED, Event, parse_event
from dshsuite.logs.follow import Log
from dshsuite.logs.frames import DamagedLog, read_lines
from dshsuite.logs.meter import Call, Meter
from dshsuite.logs.passages import message_of
from dshsuite.logs.summary import Summary
from dshsuite.pricing import deepseek

_SUMMARIES = ("compaction/summary", "compact/summary")
_UNUSED_LINES = tuple(
    f'{{"type":"{name}'.encode()
    for name in (
        "tool/call",
        "step/end",
        "session-log-",
        "text-chunks",
        "reasoning-chunks",
        "tool-call-chunks",
    )
)


class Request(Struct, eq=False, gc=False):
    call: Call
    turn: int
    seq: int | None
    started_at: float
    effort: str | None
    kept: int
    """How many items of the request before it lead this one."""
    added: list[Item]
    changes: frozenset[Change]
    """Why it does not begin with all of the request before it."""
    follows_pick: bool
    """The user chose a model or an effort in DSH since the request before it."""
    reply: list[Item] = []
    is_compaction: bool = False
    is_inherited: bool = False
    """A fork's copy of its parent's request, which the parent paid for."""

    @property
    def route(self) -> tuple[str, str]:
        return self.call.provider, self.call.model


class _CallList(Meter):
    """A meter that keeps each call, so that this module counts exactly those that `usage` does."""

    calls: list[Call] = []  # noqa: RUF012 - a struct copies it

    def add(self, call: Call) -> None:
        self.calls.append(call)


class _Header(Struct, gc=False):
    config: dict[str, Any]
    system: str | None = None
    tools: list[Raw] = []


class _HeaderData(Struct, rename="camel", gc=False):
    header: _Header
    reason: str = ""
    starts_series: bool = False


_decode_header = msgspec.json.Decoder(_HeaderData).decode


def read_requests(log: Log) -> tuple[list[Request], list[Item]]:
    """Return the requests in the indexed part of a log, oldest first, and the context at its end."""
    reader = _Reader(log)
    with suppress(OSError, DamagedLog), Path(log.path).open("rb") as file:
        for lines in read_lines(file, 0, log.offset, compressed=log.name.endswith(".zstd")):
            for line in lines:
                if not line.startswith(_UNUSED_LINES):
                    with suppress(*MALFORMED):
                        reader.take(line)
    return reader.requests, reader.items_for(reader.requests[-1].call) if reader.requests else []


class _Reader:
    def __init__(self, log: Log) -> None:
        self.requests: list[Request] = []
        self._summary = Summary.starting(log.summary.header)
        self._summary.meter = self._meter = _CallList()
        self._inherited = 0
        self._reasoning_by_route = defaultdict[tuple[str, str], set[Item]](set)
        self._messages, self._prompt = Messages(log.summary.header.cwd), Prompt()
        self._schemas: dict[bytes, Item] = {}
        self._header_system: str | None = None
        self._effort: str | None = None
        self._turn, self._started_at, self._was_picked = 0, 0.0, False
        self._answered: Request | None = None

    def take(self, line: bytes) -> None:
        folded = self._summary.fold_line(line)
        event = folded if isinstance(folded, Event) else parse_event(line)
        self._follow_meter(event)
        handle = _HANDLERS.get(event.type)
        if handle:
            handle(self, event)

    def items_for(self, call: Call, last: int | None = None) -> list[Item]:
        """Return the prompt up to the message `last`. DSH sends only DeepSeek another model's reasoning."""
        items, route = self._prompt.items(last), (call.provider, call.model)
        for author, reasoning in self._reasoning_by_route.items():
            if author != route and call.provider not in deepseek.PROVIDERS:
                items = [item for item in items if item not in reasoning]
        return items

    def _follow_meter(self, event: Event) -> None:
        """Add the request that the event has billed, or correct the figures of the latest."""
        if self._summary.meter is not self._meter:  # All so far was copied from a parent.
            self._summary.meter = self._meter = _CallList()
            for request in self.requests:
                request.is_inherited = True
            self._inherited = len(self.requests)
        settled, pending = self._meter.calls, self._meter.pending
        if len(settled) + bool(pending) > len(self.requests) - self._inherited:
            self._add_request(pending or settled[-1], event)
        elif pending:
            self.requests[-1].call = pending

    def _add_request(self, call: Call, event: Event) -> None:
        is_compaction = event.type in _SUMMARIES
        if is_compaction:
            reply = self._placed([Item("compaction", "", is_open_ended=True)], event)
            items = [*self.items_for(call, _last_summarised(event)), *reply]
        else:  # Until a message follows, the output is that of an attempt that failed.
            reply, items = self._placed([Item("assistant", "")], event), self.items_for(call)
        facts = call, self._turn, event.seq, self._started_at or call.at, self._effort
        self.requests.append(
            Request(*facts, *self._prompt.send(items), self._was_picked, reply, is_compaction)
        )
        self._was_picked &= is_compaction

    def _placed(self, items: list[Item], event: Event) -> list[Item]:
        for position, item in enumerate(items):
            item.turn, item.seq, item.position, item.at = self._turn, event.seq, position, event.time / 1000
        return items

    def _show(self, items: list[Item], event: Event, change: Change = "compaction") -> None:
        """Add a message to the prompt, or put it in the place of others."""
        span, seq = event.surface_op, event.seq or 0
        self._placed(items, event)
        if isinstance(span, dict):
            first, last = (
                (span["start"], span["end"]) if "end" in span else (span["startSeq"], span["endSeq"])
            )
            for item in items:
                item.is_rewrite = True
            if change == "compaction":
                self._messages.forget_fetches()
            self._prompt.replace(first, last, seq, items, change)
        else:
            self._prompt.append(seq, items)

    def _on_turn_start(self, event: Event) -> None:
        self._turn = int(event.read().get("turn") or self._turn + 1)

    def _on_request_start(self, event: Event) -> None:
        self._started_at = event.time / 1000

    def _on_pick(self, _event: Event) -> None:
        self._was_picked = True

    def _on_header(self, event: Event) -> None:
        data = _decode_header(event.data)
        header = data.header
        self._effort = header.config.get("reasoningEffort")
        if header.system is not None and header.system != self._header_system:
            self._header_system = header.system
            self._prompt.set_system(self._placed(self._messages.system(header.system), event))
        tools = (self._schema(bytes(tool), event) for tool in header.tools)
        starts_series = data.starts_series or data.reason == "series"
        self._prompt.set_tools({tool.tool: tool for tool in tools}, starts_series=starts_series)

    def _schema(self, logged: bytes, event: Event) -> Item:
        if logged not in self._schemas:
            schema = msgspec.json.decode(logged)
            name = str(schema["name"])
            (self._schemas[logged],) = self._placed(
                [Item("tools", name, Size.of_json(logged.decode(), schema), name)], event
            )
        return self._schemas[logged]

    def _on_context(self, event: Event) -> None:
        self._prompt.takes_late_tools = event.read().get("systemPromptUpdate") == "in-history"

    def _on_system(self, event: Event) -> None:
        text = "".join(block["text"] for block in message_of(event)["content"])
        self._show(self._messages.system(text), event, "prompt")

    def _on_developer(self, event: Event) -> None:
        blocks = message_of(event)["content"]
        names = [block["toolName"] for block in blocks if block["type"] == "tool-addition"]
        self._prompt.add_late_tools(event.seq or 0, names)

    def _on_user(self, event: Event) -> None:
        self._show(self._messages.user(message_of(event)), event)

    def _on_reply(self, event: Event) -> None:
        items = self._messages.reply(message_of(event))
        self._show(items, event)
        route = self._summary.provider, self._summary.model
        self._reasoning_by_route[route].update(item for item in items if item.kind == "reasoning")
        if items and self._meter.pending and self.requests[-1] is not self._answered:
            self._answered = self.requests[-1]
            self._answered.reply = list(items)

    def _on_result(self, event: Event) -> None:
        is_replacement = isinstance(event.surface_op, dict)
        self._show(self._messages.result(message_of(event), is_replacement=is_replacement), event)

    def _on_offload(self, event: Event) -> None:
        for target in event.read()["targets"]:
            self._prompt.remove_images(target["seq"], len(target["imageIndexes"]))


def _last_summarised(event: Event) -> int | None:
    with suppress(*MALFORMED):
        return int(event.read()["shadowedRange"]["end"])
    return None


_HANDLERS: dict[str, Callable[[_Reader, Event], None]] = {
    "turn/start": _Reader._on_turn_start,
    "step/start": _Reader._on_request_start,
    "llm/retry-started": _Reader._on_request_start,
    "compaction/start": _Reader._on_request_start,
    "compact/start": _Reader._on_request_start,
    "model/selection": _Reader._on_pick,
    "request/header": _Reader._on_header,
    "request/context": _Reader._on_context,
    "system/message": _Reader._on_system,
    "developer/message": _Reader._on_developer,
    "user/message": _Reader._on_user,
    "steering/message": _Reader._on_user,
    "assistant/message": _Reader._on_reply,
    "tool/result": _Reader._on_result,
    "image/offload": _Reader._on_offload,
}
