"""Finds the lines that two texts share, in a time that grows with little more than their length.

`difflib` alone can take minutes on a large file. Here lines that occur once on each side split the texts,
as in the patience algorithm, and `difflib` gets only small pieces.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

SMALL_PIECE = 40_000
"""Old lines times new lines."""
MAX_PIECE = 1_000_000
"""A larger piece with no unique line is shown as replaced whole."""
MAX_DEPTH = 8

Replacement = tuple[range, range]
"""Old lines, and the new lines that take their place."""


def replacements(old: Sequence[bytes], new: Sequence[bytes]) -> list[Replacement]:
    """Return, in order, what turns `old` into `new`."""
    return list(_compare(old, new, range(len(old)), range(len(new)), 0))


def _compare(
    old: Sequence[bytes], new: Sequence[bytes], gone: range, come: range, depth: int
) -> Iterator[Replacement]:
    gone, come = _trimmed(old, new, gone, come)
    size = len(gone) * len(come)
    if size > SMALL_PIECE and depth < MAX_DEPTH and (anchors := _anchors(old, new, gone, come)):
        old_start, new_start = gone.start, come.start
        for old_end, new_end in (*anchors, (gone.stop, come.stop)):
            if old_start < old_end or new_start < new_end:
                yield from _compare(old, new, range(old_start, old_end), range(new_start, new_end), depth + 1)
            old_start, new_start = old_end + 1, new_end + 1
    elif 1 < size <= MAX_PIECE:
        matcher = SequenceMatcher(None, old[gone.start : gone.stop], new[come.start : come.stop])
        for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            if tag != "equal":
                yield gone[old_start:old_end], come[new_start:new_end]
    elif gone or come:
        yield gone, come


def _trimmed(old: Sequence[bytes], new: Sequence[bytes], gone: range, come: range) -> Replacement:
    """Leave out the lines that are the same at the start and at the end."""
    most, head, tail = min(len(gone), len(come)), 0, 0
    while head < most and old[gone[head]] == new[come[head]]:
        head += 1
    while tail < most - head and old[gone[-1 - tail]] == new[come[-1 - tail]]:
        tail += 1
    return range(gone.start + head, gone.stop - tail), range(come.start + head, come.stop - tail)


def _anchors(old: Sequence[bytes], new: Sequence[bytes], gone: range, come: range) -> list[tuple[int, int]]:
    """Return the longest series of unique lines that are in the same order on both sides."""
    old_places, new_places = _unique(old, gone), _unique(new, come)
    pairs = [(place, new_places[line]) for line, place in old_places.items() if line in new_places]
    ends: list[int] = []
    lengths = []
    for _old_place, new_place in pairs:
        length = bisect_left(ends, new_place)
        ends[length : length + 1] = [new_place]
        lengths.append(length)
    series: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _unique(lines: Sequence[bytes], places: range) -> dict[bytes, int]:
    counts = Counter(lines[places.start : places.stop])
    return {lines[place]: place for place in places if counts[lines[place]] == 1}
