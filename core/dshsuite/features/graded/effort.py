"""Whether a model works less on late items than it did on early ones."""

from collections.abc import Sequence
from statistics import fmean, median

FEWEST_ITEMS = 3
FEWEST_CALLS = 3
FALL = 3
BARS = "▁▂▃▄▅▆▇"


def is_falling(calls: Sequence[int]) -> bool:
    """True if the last quarter of the completed items took under a third of the calls that were usual."""
    if len(calls) < FEWEST_ITEMS:
        return False
    late = max(1, len(calls) // 4)
    usual = median(calls[:-late])
    return usual >= FEWEST_CALLS and fmean(calls[-late:]) * FALL < usual


def chart(calls: Sequence[int], width: int) -> str:
    """One bar an item; where they do not fit, one bar for the mean of a few neighbours."""
    bars = min(width, len(calls))
    means = [fmean(calls[len(calls) * bar // bars : len(calls) * (bar + 1) // bars]) for bar in range(bars)]
    peak = max(means, default=0) or 1
    return "".join(BARS[round(mean / peak * (len(BARS) - 1))] for mean in means)
