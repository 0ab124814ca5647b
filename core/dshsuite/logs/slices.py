"""Sums of model calls that share a price and a local day."""

from bisect import bisect_left

from msgspec import Struct

SLICE_SECONDS = 900
"""Every time zone's midnight and every change of price falls on a quarter hour."""

PROMPT_STEPS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
"""The prompt sizes above which some vendor raises its rates."""


class Slice(Struct, array_like=True, gc=False):
    """The calls to one model in one quarter hour, with prompts of like size. Token counts are disjoint."""

    at: int
    provider: str
    model: str
    prompt: int
    """A prompt size in the same price band as these calls' prompts."""
    calls: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0
    """The part of `output` that was reasoning, where the provider says."""
    unmetered: int = 0
    """Further calls, which logged no usage."""


SliceKey = tuple[int, str, str, int]

_SIZES = (0, *(step + 1 for step in PROMPT_STEPS))


def slice_key(at: float, provider: str, model: str, prompt: int = 0) -> SliceKey:
    return (
        int(at // SLICE_SECONDS) * SLICE_SECONDS,
        provider,
        model,
        _SIZES[bisect_left(PROMPT_STEPS, prompt)],
    )
