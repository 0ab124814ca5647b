"""Brings the search index up to date with the logs, a little at a time."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dshsuite.features.search.query import KINDS
from dshsuite.features.search.tables import Bookmark, Place, SearchTables
from dshsuite.features.search.terms import Vocabulary
from dshsuite.logs.events import MALFORMED, parse_event
from dshsuite.logs.follow import Log, LogFile
from dshsuite.logs.frames import DamagedLog, read_batches
from dshsuite.logs.passages import passages_of

STEP_BYTES = 1_000_000
"""After this much of a log the work is stored, and a waiting search gets its turn."""

_KIND_NUMBERS: dict[str, int] = {kind: number for number, kind in enumerate(KINDS)}
_WITHOUT_TEXT = (b'{"type":"step/', b'{"type":"request/', b'{"type":"session-log-deepseek/')


def update(tables: SearchTables, logs: Mapping[str, Log]) -> Iterator[tuple[int, int]]:
    """Index what is new in `logs`, newest first. After each step, yield the logs done and the logs in all."""
    known = tables.bookmarks()
    if any(LogFile.find(folder) is None for folder in known.keys() - logs.keys()):  # Others may be new to us.
        tables.erase()
        known = {}
    stale = [log for log in logs.values() if log.offset and _is_behind(known.get(log.folder), log)]
    stale.sort(key=lambda log: -log.summary.updated_at)
    vocabulary = Vocabulary()
    for done, log in enumerate(stale, len(logs) - len(stale)):
        has_more = True
        while has_more:
            has_more = False
            with suppress(OSError), tables.db.transaction():  # The log may have been deleted just now.
                has_more = _index_more(tables, log, vocabulary)
            yield done + (not has_more), len(logs)


def is_of(bookmark: Bookmark, log: Log) -> bool:
    """Return whether the bookmark is in this file, and not in one that it has replaced."""
    return (bookmark.name, bookmark.inode) == (log.name, str(log.inode))


def _is_behind(bookmark: Bookmark | None, log: Log) -> bool:
    return not (bookmark and is_of(bookmark, log) and bookmark.offset == log.offset)


def _index_more(tables: SearchTables, log: Log, vocabulary: Vocabulary) -> bool:
    """Index the next part of a log, and return whether there is more. Another process may be ahead."""
    bookmark = tables.bookmark(log.folder)
    if not (bookmark and is_of(bookmark, log) and bookmark.offset <= Path(log.path).stat().st_size):
        bookmark = tables.start_over(log.folder, log.name, str(log.inode))
    try:
        passages, reached = _read(log, bookmark, vocabulary)
    except DamagedLog:  # The file was rewritten in place, so the bookmark is within a batch.
        tables.start_over(log.folder, log.name, str(log.inode))
        return bookmark.offset > 0
    tables.add(passages, reached)
    return bookmark.offset < reached.offset < log.offset


def _read(log: Log, start: Bookmark, vocabulary: Vocabulary) -> tuple[list[tuple[Place, str]], Bookmark]:
    found, offset, turn, size = [], start.offset, start.turn, 0
    with Path(log.path).open("rb") as file:
        batches = read_batches(file, offset, compressed=log.name.endswith(".zstd"))
        while offset < log.offset and size < STEP_BYTES:
            batch, end = next(batches, (b"", log.offset))
            for number, line in enumerate(batch.split(b"\n")):
                if not line or line.startswith(_WITHOUT_TEXT):
                    continue
                try:
                    event = parse_event(line)
                    turn = int(event.read()["turn"]) % (1 << 31) if event.type == "turn/start" else turn
                except MALFORMED:
                    continue
                for part, passage in enumerate(passages_of(event)):
                    if passage.kind in _KIND_NUMBERS:
                        place = Place(
                            event.time / 1000,
                            start.id,
                            offset,
                            number,
                            part,
                            turn,
                            _KIND_NUMBERS[passage.kind],
                        )
                        found.append((place, vocabulary.terms_of(passage.text)))
            offset, size = end, size + len(batch)
    return found, start._replace(offset=offset, turn=turn)
