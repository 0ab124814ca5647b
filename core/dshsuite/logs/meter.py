"""Count each model call of a session exactly once."""

import time
from bisect import bisect_left
from copy import copy
from typing import Self

import msgspec
from msgspec import Struct, field

from dshsuite.logs.replies import LoggedUsage, PlainReply
from dshsuite.logs.slices import PROMPT_STEPS, SLICE_SECONDS, CallCounts, Slice, SliceKey, slice_key

RECENT_MINUTES = 8

_decode_slices = msgspec.msgpack.Decoder(list[Slice]).decode
_NO_SLICES = msgspec.msgpack.encode([])


class Call(CallCounts, array_like=True):
    at: float
    provider: str
    model: str
    prompt: int

    @classmethod
    def of(cls, at: float, provider: str, model: str, usage: LoggedUsage) -> Self | None:
        """Return the call; None if every count is 0, which some providers report for an unknown usage."""
        fresh, read, written = (
            usage.input_tokens or 0,
            usage.cache_read_tokens or 0,
            usage.cache_write_tokens or 0,
        )
        call = cls(at, provider, model, fresh + read + written, calls=1)
        call.input, call.cache_read, call.cache_write = fresh, read, written
        call.output, call.reasoning = usage.output_tokens or 0, usage.reasoning_tokens or 0
        return call if call.tokens else None


class Meter(Struct, array_like=True, gc=False):
    packed: bytes = _NO_SLICES
    """The slices as msgpack, since a home holds too many to keep them as objects."""
    working: dict[SliceKey, Slice] | None = None
    """The slices from the first change until `pack`."""
    settled_tokens: int = 0
    pending: Call | None = None
    """The latest figure of `pending_step`, which a later one for the same attempt replaces."""
    pending_step: tuple[int | None, int | None] | None = None
    recent: dict[int, int] = field(default_factory=dict)
    """The calls in each of the last few active minutes."""

    @property
    def tokens(self) -> int:
        return self.settled_tokens + (self.pending.tokens if self.pending else 0)

    def slices(self) -> list[Slice]:
        """Return the slices, with the pending call counted. The meter must have been packed."""
        if self.pending is None:
            return _decode_slices(self.packed)
        closing = self.resumed()
        closing.settle()
        return list((closing.working or {}).values())

    def activity(self, now: float) -> tuple[int, ...]:
        """Return the calls in each of the last minutes, oldest first; empty if there were none."""
        pending = int(self.pending.at // 60) if self.pending else None
        counts = tuple(self.recent.get(minute, 0) + (minute == pending) for minute in _minutes_to(now))
        return counts if any(counts) else ()

    def resumed(self) -> Self:
        """Return a copy to count further calls in, so that other threads can go on reading this one."""
        meter = copy(self)
        meter.recent = self.recent.copy()
        return meter

    def sample(self, step: tuple[int | None, int | None], call: Call) -> None:
        if step != self.pending_step:
            self.settle()
        self.pending, self.pending_step = call, step

    def settle(self) -> None:
        """Count the pending call, as its attempt is over."""
        if self.pending is not None:
            self.add(self.pending)
            self.pending = self.pending_step = None

    def add(self, call: Call) -> None:
        self._slice(slice_key(call.at, call.provider, call.model, call.prompt)).count(call)
        self.settled_tokens += call.tokens
        minute = int(call.at // 60)
        self.recent[minute] = self.recent.get(minute, 0) + 1

    def add_all(self, replies: list[PlainReply]) -> None:
        """Count a call for each reply, as `add` would. Most of a home's calls pass through this loop."""
        tokens, latest = 0, None
        for reply in replies:
            usage, source = reply.data.usage, reply.data.message.source
            prompt = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
            place = reply.time // (SLICE_SECONDS * 1000), source, bisect_left(PROMPT_STEPS, prompt)
            if place != latest:
                latest, part = (
                    place,
                    self._slice(slice_key(reply.time / 1000, source.provider, source.model, prompt)),
                )
            part.calls += 1
            part.input += usage.input_tokens
            part.cache_read += usage.cache_read_tokens
            part.cache_write += usage.cache_write_tokens
            part.output += usage.output_tokens
            part.reasoning += usage.reasoning_tokens
            tokens += prompt + usage.output_tokens
        self.settled_tokens += tokens
        since = _minutes_to(time.time()).start * 60_000
        for minute in (int(reply.time // 60_000) for reply in replies if reply.time >= since):
            self.recent[minute] = self.recent.get(minute, 0) + 1

    def add_unmetered(self, at: float, provider: str, model: str) -> None:
        self._slice(slice_key(at, provider, model)).unmetered += 1

    def pack(self, now: float) -> None:
        if self.working is not None:
            self.packed, self.working = msgspec.msgpack.encode(list(self.working.values())), None
        first = _minutes_to(now).start
        self.recent = {minute: calls for minute, calls in self.recent.items() if minute >= first}

    def _slice(self, key: SliceKey) -> Slice:
        if self.working is None:
            self.working = {
                (part.at, part.provider, part.model, part.prompt): part
                for part in _decode_slices(self.packed)
            }
        if key not in self.working:
            self.working[key] = Slice(*key)
        return self.working[key]


def _minutes_to(now: float) -> range:
    end = int(now // 60) + 1
    return range(end - RECENT_MINUTES, end)
