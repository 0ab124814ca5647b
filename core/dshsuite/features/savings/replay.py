"""Sends a past session's results through the pipeline, as the engine would have."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import Struct

from dshsuite.features.savings.account import Account
from dshsuite.features.savings.bill import ModelledBill
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.rules.model import Rule
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.logs.events import Event, Header, parse_arguments, parse_events, parse_header, tool_result_of
from dshsuite.logs.frames import read_batches
from dshsuite.pricing.prices import Prices

INLINE_CHARS = 50_000
"""DSH's default limit on a result."""


class Replayed(Struct, frozen=True):
    session: str
    call_id: str
    tool: str
    before: str
    after: str


def read_log(path: str) -> tuple[Header, Iterator[Event]] | None:
    """Return a log's header and events; None if it is still empty."""

    def batches() -> Iterator[bytes]:
        with Path(path).open("rb") as file:
            for batch, _offset in read_batches(file, 0, compressed=path.endswith(".zstd")):
                yield batch

    rest = batches()
    first, _newline, start = next(rest, b"").partition(b"\n")
    if not first:
        return None
    return parse_header(first), chain.from_iterable(map(parse_events, chain([start], rest)))


class Replay:
    """Replays one session. It stores no original, and opens no workspace file, as those have changed."""

    def __init__(
        self, header: Header, settings: SavingsSettings, ledger: Ledger, outputs: Path, prices: Prices
    ) -> None:
        self.bill = ModelledBill()
        self._prices = prices
        self._header = header
        self._settings = settings
        self._outputs = outputs
        self._now = header.created_at / 1000
        self._account = Account(ledger, header.id, lambda: self._now)
        self._pipeline = Pipeline(self, None)
        self._calls: dict[str, dict[str, Any]] = {}
        self._surface: list[int] = []

    def run(self, events: Iterator[Event], emit: Callable[[Replayed], object]) -> None:
        inherited = self._header.is_seeded
        try:
            for event in events:
                self._now = event.time / 1000 or self._now
                if inherited:  # A fork's copy of its parent's events, which count for the parent.
                    inherited = not (event.type == "session/end-seed" and event.read().get("inherited"))
                elif (event.seq or 0) >= self._header.seed_length:
                    replayed = self._take(event)
                    if replayed:
                        emit(replayed)
        finally:
            self._account.flush()

    def next_original(self) -> Path:
        return self._outputs / f"{100_000_000 + len(self._surface)}.txt"

    def recall(self, path: str) -> None:
        return None

    def is_suspended(self, rule: Rule) -> bool:
        return False

    def _take(self, event: Event) -> Replayed | None:
        seq = event.seq or 0
        if event.surface_op:
            data = event.read()
            self.bill.add(seq, data.get("message", data))
        if isinstance(event.surface_op, dict):
            self._replace(event, event.surface_op)
            return None
        if event.surface_op:
            self._surface.append(seq)
        if event.type == "request/header":
            header = event.read()["header"]
            self._account.route = (header["config"]["provider"], header["config"]["model"])
            self.bill.use_header(header)
        elif event.type == "assistant/message":
            self._count_request(seq, event.read().get("message", {}).get("source", {}))
        elif event.type == "tool/call":
            call = event.read()
            self._calls[call["callId"]] = call
        elif event.type == "tool/result":
            return self._shape(seq, event.read()["message"])
        return None

    def _count_request(self, reply: int, source: dict[str, Any]) -> None:
        account = self._account
        if "model" in source:
            account.route = (source["provider"], source["model"])
        account.requests += 1
        self.bill.pay_for(reply, self._prices.rates(*account.route, self._now, prompt=1))
        self._pipeline.next_step()

    def _replace(self, event: Event, span: dict[str, Any]) -> None:
        surface = self._surface
        start, end = 0, len(surface)
        with suppress(ValueError):  # A span that we cannot place may have replaced anything.
            ends = (span.get(f"{name}Seq", span.get(name, -1)) for name in ("start", "end"))
            start, end = map(surface.index, ends)
        self._pipeline.shown.lose(surface[start : end + 1])
        self.bill.remove(surface[start : end + 1])
        surface[start : end + 1] = [event.seq or 0]
        if event.type != "system/message":
            self._account.end_carrying()

    def _shape(self, key: int, message: dict[str, Any]) -> Replayed:
        call_id = message["source"]["callId"]
        call = self._calls.pop(call_id, {})
        message = tool_result_of(message)
        texts = [block["text"] for block in message["content"] if block["type"] == "text"]
        result = Result(
            key,
            call.get("name", ""),
            parse_arguments(call.get("arguments")),
            "\n".join(texts),
            bool(message.get("isError")),
            self._header.cwd,
            INLINE_CHARS,
        )
        if self._settings.level != "off" and len(texts) == len(message["content"]):
            outcome = self._pipeline.shape(result, self._settings)
        else:
            outcome = self._pipeline.skip(result)
        self._account.result_tokens += outcome.tokens
        after = result.text
        if isinstance(outcome.change, Reduction):
            self._account.book_reduction(result, outcome.change)
            after = outcome.change.text
        return Replayed(self._header.id, call_id, result.tool, result.text, after)
