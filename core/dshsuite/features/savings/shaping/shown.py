"""What an agent has been shown and still has in its context, kept as hashes of lines."""

import itertools
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dshsuite.features.savings.result import CallLabel
from dshsuite.features.savings.texts import TEXTS

MAX_LINES = 60_000
ENTRY_LINES = 20
"""The fixed memory cost of a passage or a view, counted in lines."""
LINE_BYTES = 80
SHINGLE = 3
"""Matches are found by the hash of this many consecutive lines, called a shingle."""
STRIDE = 2
"""Only every second shingle of a passage is indexed, so a match is also extended backwards."""
PLACES = 2**24
UNKNOWN = 0
"""Stands for a line that must not match any other."""


def hashes_of(lines: Sequence[str]) -> list[int]:
    return [hash(line) or 1 for line in lines]


def _shingles(hashes: Sequence[int]) -> list[int]:
    return list(map(hash, zip(hashes, hashes[1:], hashes[2:], strict=False)))


def _indexed(hashes: Sequence[int]) -> list[int]:
    return list(map(hash, zip(hashes[::STRIDE], hashes[1::STRIDE], hashes[2::STRIDE], strict=False)))


@dataclass(slots=True)
class ShownLines:
    """Consecutive lines that one result, or its call, shows in full."""

    key: int
    subject: Hashable
    label: CallLabel
    number: int
    """How many calls with this label there had been, this one included."""
    hashes: Sequence[int]
    first_line: int | None
    """Set where the result numbers its lines."""


class Edit(NamedTuple):
    """An `edit` call. A `write` has only its key."""

    key: int
    old: str = ""
    new: str = ""


@dataclass(slots=True)
class KnownView:
    """A file, or the output of a call, as the agent last knew it. Several results may have added to it."""

    hashes: "array[int]" = field(default_factory=lambda: array("q"))
    keys: "array[int]" = field(default_factory=lambda: array("q"))
    """For each line, the result that shows it."""
    edits: list[Edit] = field(default_factory=list)
    """The agent's edits since then. If one was undone, the agent must be shown those lines."""

    @property
    def size(self) -> int:
        edited = sum(1 + (len(edit.old) + len(edit.new)) // LINE_BYTES for edit in self.edits)
        return len(self.hashes) + ENTRY_LINES + edited


class LineRun(NamedTuple):
    """Lines `start` to `end` of a new result, which match earlier text from position `there` on."""

    start: int
    end: int
    there: int
    passage: ShownLines | None = None


_Place = tuple[Sequence[int], int, ShownLines | None]


class Shown:
    """The lines in one agent's context: by file or call, and as passages that any result may repeat."""

    def __init__(self) -> None:
        self.size = 0
        self._views: dict[Hashable, KnownView] = {}
        self._passages: dict[int, ShownLines] = {}
        self._index: dict[int, int] = {}
        """A shingle's place, as passage number * `PLACES` + position, which is smaller than a tuple."""
        self._numbers = itertools.count()
        self._calls = Counter[int]()

    def count_call(self, label: CallLabel) -> None:
        """Count a result. Call this for every result, before its passages are added."""
        self._calls[hash(label)] += 1

    def name_of(self, passage: ShownLines, start: int, end: int) -> str:
        """Return words that identify these lines of `passage`. Similar calls count back from the last."""
        calls = self._calls[hash(passage.label)]
        later = calls - passage.number
        source = TEXTS.fill(f"source.{passage.label.kind}", name=passage.label.name)
        which = "only" if calls == 1 else "earlier" if later else "last"
        source = TEXTS.fill(f"source.{which}", source=source, later=later)
        if passage.first_line is None:
            return source
        first, last = passage.first_line + start, passage.first_line + end - 1
        return TEXTS.fill("source.lines", source=source, first=first, last=last)

    def view(self, subject: Hashable) -> KnownView | None:
        return self._views.get(subject)

    def unchanged(self, subject: Hashable, hashes: list[int], at: int = 0) -> list[LineRun]:
        """Return the runs of `hashes` that the view of `subject` holds. `at` is where they are expected."""
        view = self._views.get(subject)
        if view is None:
            return []
        known = view.hashes.tolist()
        if known[at : at + len(hashes)] == hashes and UNKNOWN not in hashes:
            return [LineRun(0, len(hashes), at)]
        index = dict(zip(reversed(_shingles(known)), range(len(known) - SHINGLE, -1, -1), strict=True))
        return list(_runs(hashes, index, lambda shingle: (known, index[shingle], None)))

    def passages_in(self, hashes: list[int]) -> Iterator[LineRun]:
        """Yield the runs of `hashes` that any result shows."""

        def locate(shingle: int) -> _Place:
            number, position = divmod(self._index[shingle], PLACES)
            passage = self._passages[number]
            return passage.hashes, position, passage

        return _runs(hashes, self._index, locate)

    def add_passage(
        self, key: int, subject: Hashable, label: CallLabel, hashes: list[int], first_line: int | None = None
    ) -> None:
        if len(hashes) <= SHINGLE:
            return
        number = next(self._numbers)
        self._passages[number] = ShownLines(
            key, subject, label, self._calls[hash(label)], array("q", hashes), first_line
        )
        shingles = _indexed(hashes)
        places = range(number * PLACES, (number + 1) * PLACES, STRIDE)[: len(shingles)]
        self._index.update(zip(reversed(shingles), reversed(places), strict=True))
        self.size += len(hashes) + ENTRY_LINES

    def set_view(self, subject: Hashable, view: KnownView | None) -> None:
        old = self._views.pop(subject, None)
        if old:
            self.size -= old.size
        if view:
            self._views[subject] = view
            self.size += view.size

    def lose(self, keys: Collection[int]) -> None:
        """Forget the lines of these results, which are no longer whole in the context."""
        lost = set(keys)
        for number in [number for number, passage in self._passages.items() if passage.key in lost]:
            self._drop(number)
        for subject, view in list(self._views.items()):
            if not lost.isdisjoint(view.keys):
                lines = zip(view.hashes, view.keys, strict=True)
                view.hashes = array("q", (UNKNOWN if key in lost else line for line, key in lines))
                if not any(view.hashes):
                    self.set_view(subject, None)

    def shrink(self, limit: int = MAX_LINES) -> None:
        """Forget the oldest text beyond `limit` lines. Later results are then shortened less."""
        while self.size > limit:
            if self._passages:
                self._drop(next(iter(self._passages)))
            if len(self._views) > len(self._passages):
                self.set_view(next(iter(self._views)), None)

    def _drop(self, number: int) -> None:
        passage = self._passages.pop(number)
        self.size -= len(passage.hashes) + ENTRY_LINES
        for shingle in _indexed(passage.hashes):
            if self._index.get(shingle, -1) // PLACES == number:
                del self._index[shingle]


def repeats_within(hashes: list[int]) -> list[LineRun]:
    """Return the runs of lines that repeat earlier lines of the same text."""
    shingles = _shingles(hashes)
    index = dict(zip(reversed(shingles), range(len(shingles) - 1, -1, -1), strict=True))
    again = {
        shingles[at] for at in itertools.compress(range(len(shingles)), hashes) if index[shingles[at]] != at
    }
    if not again:
        return []
    firsts = {index[shingle] + offset for shingle in again for offset in range(SHINGLE)}
    later = [UNKNOWN if at in firsts else line for at, line in enumerate(hashes)]
    return list(_runs(later, again, lambda shingle: (hashes, index[shingle], None)))


def _runs(hashes: list[int], index: Collection[int], locate: Callable[[int], _Place]) -> Iterator[LineRun]:
    """Yield the longest matches from the top down, visiting each line at most twice."""
    done, count = 0, len(hashes)
    shingles = _shingles(hashes)
    for at in itertools.compress(range(count), map(index.__contains__, shingles)):
        if at < done or hashes[at] == UNKNOWN:
            continue
        known, there, passage = locate(shingles[at])
        start, end, shift = at, at, there - at
        limit = min(count, len(known) - shift)
        while end < limit and hashes[end] == known[end + shift] != UNKNOWN:
            end += 1
        while start > max(done, -shift) and hashes[start - 1] == known[start - 1 + shift] != UNKNOWN:
            start -= 1
        if end - start > SHINGLE:
            yield LineRun(start, end, start + shift, passage)
            done = end
