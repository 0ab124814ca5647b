"""Joins two changed versions of a text, as `git merge-file` does."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import cycle, takewhile
from operator import eq
from typing import NamedTuple

from dshsuite.trees.matching import replacements

MAX_SLIDE = 200
"""Lines. Without a limit, a file of equal lines would take quadratic time."""


class JoinedText(NamedTuple):
    content: bytes
    """With both sides between markers, wherever they conflict."""
    conflicts: tuple[bytes, ...]
    """Each of those places, with its markers."""


class _SideChange(NamedTuple):
    side: int
    gone: range
    lines: list[bytes]
    reach: range
    """`gone`, and the equal lines around it, among which the same change could be placed just as well."""


def join_texts(base: bytes, ours: bytes, theirs: bytes, names: tuple[bytes, bytes]) -> JoinedText:
    """Apply the changes of both sides to `base`. Different changes that overlap or touch are a conflict.

    A byte order mark and a file's kind of line ending are changes of their own, which touch no line.
    """
    texts = [base, ours, theirs]
    mark = BOM_UTF8 if _joined_flag([text.startswith(BOM_UTF8) for text in texts], base) else b""
    is_crlf = [b"\r\n" in text for text in texts]
    texts = [text.removeprefix(BOM_UTF8) for text in texts]
    newline = b"\r\n" if _joined_flag(is_crlf, base) else b"\n"
    if all(
        text.count(b"\r\n") in (0, text.count(b"\n")) for text in texts
    ):  # Mixed endings stay as they are.
        texts = [text.replace(b"\r\n", b"\n").replace(b"\n", newline) for text in texts]
    old, *sides = (BytesIO(text).readlines() for text in texts)
    changes = [change for side, new in enumerate(sides) for change in _changes(side, old, new)]
    parts, conflicts, place = [mark], [], 0
    for span, group in _touching(changes):
        parts += old[place : span.start]
        mine, other = (_applied(old, span, [each for each in group if each.side == side]) for side in (0, 1))
        if mine == other or old[span.start : span.stop] in (mine, other):
            parts += other if mine == old[span.start : span.stop] else mine
        else:
            head = _shared_length(mine, other)
            tail = _shared_length(reversed(mine[head:]), reversed(other[head:]))
            conflicts.append(
                _marked([side[head : len(side) - tail] for side in (mine, other)], names, newline)
            )
            parts += [*mine[:head], conflicts[-1], *mine[len(mine) - tail :]]
        place = span.stop
    return JoinedText(b"".join(parts + old[place:]), tuple(conflicts))


def _joined_flag(flags: list[bool], base: bytes) -> bool:
    """Return our value if we changed it or there is no base, and otherwise theirs."""
    old, ours, theirs = flags
    return ours if ours != old or not base else theirs


def _changes(side: int, old: list[bytes], new: list[bytes]) -> Iterator[_SideChange]:
    """Yield one side's changes, each with how far it could slide.

    Without that reach, an insertion that both sides made could be placed differently, and so made twice.
    """
    for gone, come in replacements(old, new):
        lines = new[come.start : come.stop]
        moved = [] if gone and come else lines or old[gone.start : gone.stop]
        up = _shared_length(reversed(old[max(0, gone.start - MAX_SLIDE) : gone.start]), cycle(moved[::-1]))
        down = _shared_length(old[gone.stop : gone.stop + MAX_SLIDE], cycle(moved))
        yield _SideChange(side, gone, lines, range(gone.start - up, gone.stop + down))


def _shared_length(one: Iterable[bytes], other: Iterable[bytes]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _touching(changes: list[_SideChange]) -> Iterator[tuple[range, list[_SideChange]]]:
    """Yield the changes that overlap or touch together, with the old lines that they cover."""
    group: list[_SideChange] = []
    stop = 0
    for change in sorted(changes, key=lambda each: each.reach.start):
        if group and change.reach.start > stop:
            yield range(group[0].reach.start, stop), group
            group = []
        group.append(change)
        stop = max(stop, change.reach.stop)
    if group:
        yield range(group[0].reach.start, stop), group


def _applied(old: list[bytes], span: range, changes: list[_SideChange]) -> list[bytes]:
    lines, place = [], span.start
    for change in sorted(changes, key=lambda each: each.gone.start):
        lines += old[place : change.gone.start] + change.lines
        place = change.gone.stop
    return lines + old[place : span.stop]


def _marked(sides: list[list[bytes]], names: tuple[bytes, bytes], newline: bytes) -> bytes:
    texts = map(b"".join, sides)
    ours, theirs = (text + newline if text and not text.endswith(b"\n") else text for text in texts)
    lines = (b"<<<<<<< " + names[0], ours + b"=======", theirs + b">>>>>>> " + names[1])
    return newline.join(lines) + newline
