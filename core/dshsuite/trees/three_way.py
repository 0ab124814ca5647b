"""Joins two changed versions of a text, as `git merge-file` does."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from dshsuite.trees.matching import replacements


class JoinedText(NamedTuple):
    content: bytes
    """With both sides between markers, wherever they conflict."""
    conflicts: tuple[bytes, ...]
    """Each of those places, with its markers."""


class _SideChange(NamedTuple):
    start: int
    stop: int
    side: int
    lines: list[bytes]


def join_texts(base: bytes, ours: bytes, theirs: bytes, names: tuple[bytes, bytes]) -> JoinedText:
    """Apply the changes of both sides to `base`. Different changes that overlap or touch are a conflict."""
    old, *sides = (BytesIO(text).readlines() for text in (base, ours, theirs))
    changes = sorted(
        _SideChange(gone.start, gone.stop, side, new[come.start : come.stop])
        for side, new in enumerate(sides)
        for gone, come in replacements(old, new)
    )
    newline = b"\r\n" if sides[0] and sides[0][0].endswith(b"\r\n") else b"\n"
    parts, conflicts, place = [], [], 0
    for span, group in _touching(changes):
        parts += old[place : span.start]
        versions = [_applied(old, span, [each for each in group if each.side == side]) for side in (0, 1)]
        if len({each.side for each in group}) == 1 or versions[0] == versions[1]:
            parts.append(versions[group[0].side])
        else:
            conflicts.append(_marked(versions, names, newline))
            parts.append(conflicts[-1])
        place = span.stop
    return JoinedText(b"".join(parts + old[place:]), tuple(conflicts))


def _touching(changes: list[_SideChange]) -> Iterator[tuple[range, list[_SideChange]]]:
    """Yield the changes that overlap or touch together, with the old lines that they cover."""
    group: list[_SideChange] = []
    stop = 0
    for change in changes:
        if group and change.start > stop:
            yield range(group[0].start, stop), group
            group = []
        group.append(change)
        stop = max(stop, change.stop)
    if group:
        yield range(group[0].start, stop), group


def _applied(old: list[bytes], span: range, changes: list[_SideChange]) -> bytes:
    lines, place = [], span.start
    for change in changes:
        lines += old[place : change.start] + change.lines
        place = change.stop
    return b"".join(lines + old[place : span.stop])


def _marked(versions: list[bytes], names: tuple[bytes, bytes], newline: bytes) -> bytes:
    ours, theirs = (text + newline if text and not text.endswith(b"\n") else text for text in versions)
    lines = (b"<<<<<<< " + names[0], ours + b"=======", theirs + b">>>>>>> " + names[1])
    return newline.join(lines) + newline
