"""The parts of a model's logged reply that say what it used. Its text is never decoded."""

from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from dshsuite.logs.events import Count, Milliseconds

_REFUSALS = frozenset(
    {
        *("AUTH", "CONTEXT_WINDOW_EXCEEDED", "INVALID_REQUEST", "MISSING_CREDENTIAL"),
        *("NO_ADAPTER", "QUOTA", "RATE_LIMIT", "SERVER"),
    }
)


class LoggedUsage(Struct, rename="camel", gc=False):
    input_tokens: Count | None = 0
    cache_read_tokens: Count | None = 0
    cache_write_tokens: Count | None = 0
    output_tokens: Count | None = 0
    reasoning_tokens: Count | None = 0


class Source(Struct, gc=False):
    provider: str | None = None
    model: str | None = None


class LoggedMessage(Struct, gc=False):
    source: Source | None = None


class LoggedFailure(Struct, gc=False):
    code: str | None = None
    status: int | None = None


class Ending(Struct, gc=False):
    failure: LoggedFailure | None = None


class Chunk(Struct, gc=False):
    type: str = ""
    usage: LoggedUsage | None = None
    reason: Ending | str | None = None

    @property
    def is_refusal(self) -> bool:
        """The provider turned the request away, which costs nothing."""
        failure = self.reason.failure if isinstance(self.reason, Ending) else None
        return failure is not None and (failure.status is not None or failure.code in _REFUSALS)


class StreamItem(Struct, gc=False):
    chunk: Chunk | None = None


class LoggedReply(Struct, gc=False):
    """The data of `assistant/message`, `assistant/attempt`, `assistant/chunk` or `compaction/summary`."""

    turn: Count | None = None
    step: Count | None = None
    usage: LoggedUsage | None = None
    message: LoggedMessage | None = None
    provider: str | None = None
    model: str | None = None
    chunk: Chunk | None = None
    stream: Raw = Raw(b"null")

    def chunks(self) -> list[Chunk]:
        """Return the stream's chunks, latest first."""
        if self.chunk:
            return [self.chunk]
        return [item.chunk for item in reversed(_decode_stream(self.stream) or ()) if item.chunk]


class ReplyEvent(Struct, gc=False):
    data: LoggedReply
    seq: Count | None = None
    time: Milliseconds = 0


class PlainUsage(Struct, rename="camel", gc=False):
    input_tokens: Count
    output_tokens: Annotated[int, Meta(ge=1, le=10**12)]
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count = 0


class PlainSource(Struct, gc=False):
    provider: Annotated[str, Meta(min_length=1)]
    model: Annotated[str, Meta(min_length=1)]


class PlainMessage(Struct, gc=False):
    source: PlainSource


class PlainData(Struct, gc=False):
    usage: PlainUsage
    message: PlainMessage


class PlainReply(Struct, gc=False):
    """An `assistant/message` that names its route and its usage, as nearly all do."""

    time: Milliseconds
    data: PlainData


decode_plain_reply = msgspec.json.Decoder(PlainReply).decode
decode_reply_event = msgspec.json.Decoder(ReplyEvent).decode
decode_reply = msgspec.json.Decoder(LoggedReply).decode
_decode_stream = msgspec.json.Decoder(list[StreamItem] | None).decode
