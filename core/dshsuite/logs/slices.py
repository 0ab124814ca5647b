"""Sums of model calls that share a price and a local day."""

from bisect import bisect_left

from msgspec import Struct

SLICE_SECONDS = 900
"""Every time zone's midnight and every change of price falls on a quarter hour."""

PROMPT_STEPS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
"""The prompt sizes above which some vendor raises its rates."""


class CallCounts(Struct, kw_only=True, gc=False):
    """A number of model calls, and their tokens. The token counts are disjoint, apart from `reasoning`."""

    calls: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0
    """The part of `output` that was reasoning, where the provider says."""
    unmetered: int = 0
    """Further calls that logged no usage, and so are in no other figure."""

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def count(self, other: "CallCounts") -> None:
        self.calls += other.calls
        self.input += other.input
        self.cache_read += other.cache_read
        self.cache_write += other.cache_write
        self.output += other.output
        self.reasoning += other.reasoning
        self.unmetered += other.unmetered


class Slice(CallCounts, array_like=True):
    """The calls to one model in one quarter hour, with prompts of like size."""

    at: int
    provider: str
    model: str
    prompt: int
    """A prompt size in the same price band as these calls' prompts."""


SliceKey = tuple[int, str, str, int]

_SIZES = (0, *(step + 1 for step in PROMPT_STEPS))


def slice_key(at: float, provider: str, model: str, prompt: int = 0) -> SliceKey:
    return (
        int(at // SLICE_SECONDS) * SLICE_SECONDS,
        provider,
        model,
        _SIZES[bisect_left(PROMPT_STEPS, prompt)],
    )
