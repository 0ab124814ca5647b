"""Detects a model that works less on late items than on early ones, and charts its effort."""

from collections.abc import Sequence
from statistics import fmean, median

MIN_ITEMS = 3
MIN_CALLS = 3
FALL_FACTOR = 3
BARS = "▁▂▃▄▅▆▇"


def is_falling(calls: Sequence[int]) -> bool:
    """True if the last quarter of the completed items took under a third of the calls that were usual."""
    if len(calls) < MIN_ITEMS:
        return False
    late = max(1, len(calls) // 4)
    usual = median(calls[:-late])
    return usual >= MIN_CALLS and fmean(calls[-late:]) * FALL_FACTOR < usual


def chart(calls: Sequence[int], width: int) -> str:
    """Return one bar for each item. If they do not fit, a bar shows the mean of several."""
    bars = min(width, len(calls))
    means = [fmean(calls[len(calls) * bar // bars : len(calls) * (bar + 1) // bars]) for bar in range(bars)]
    peak = max(means, default=0) or 1
    return "".join(BARS[round(mean / peak * (len(BARS) - 1))] for mean in means)
