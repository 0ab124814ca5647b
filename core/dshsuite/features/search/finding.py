"""Finds hits: the index names candidates, and each is checked against its text in the log."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, time
from functools import cache, lru_cache
from pathlib import Path, PureWindowsPath

from msgspec import Struct

from dshsuite.features.search.indexing import is_of
from dshsuite.features.search.query import KINDS, Kind, Query, excerpt
from dshsuite.features.search.tables import SearchTables
from dshsuite.features.search.terms import expression_for
from dshsuite.home import Home
from dshsuite.home.copies import real_project
from dshsuite.logs.events import MALFORMED, parse_event
from dshsuite.logs.follow import Log, logs_by_session
from dshsuite.logs.frames import read_batches
from dshsuite.logs.passages import passages_of


class Hit(Struct, frozen=True, gc=False):
    session: str
    turn: int
    kind: Kind
    text: str
    """The redacted line around the match."""
    at: float
    seq: int
    """The number of its event in the log."""
    title: str
    cwd: str | None


def find(
    tables: SearchTables, logs: Iterable[Log], query: Query, is_outdated: Callable[[], bool]
) -> Iterator[Hit]:
    """Yield the hits in these logs, newest first, until `is_outdated`."""
    needles, wanted = query.needles, _logs_by_id(tables, logs)
    expression = expression_for(needles)
    if not (expression and wanted):
        return
    lines_at = lru_cache(maxsize=4)(_lines_at)
    start, end = _moment(query.since, time.min, 0), _moment(query.until, time.max, float("inf"))
    for place in tables.candidates(expression, query.kind, start, end):
        log = wanted.get(place.log)
        if is_outdated():
            return
        if log is None:
            continue
        try:
            event = parse_event(lines_at(log.path, place.offset)[place.line])
            text = excerpt(passages_of(event)[place.part].text, needles)
        except (OSError, *MALFORMED):  # The log has changed since it was indexed.
            continue
        if text:
            header, at, kind = log.summary.header, place.at, KINDS[place.kind]
            yield Hit(
                header.id, place.turn or 1, kind, text, at, event.seq or 0, log.summary.title, header.cwd
            )


def logs_in(project: str | None, logs: Mapping[str, Log], home: Home) -> list[Log]:
    """Return the logs of a project and of its isolated copies, or else all."""

    @cache
    def is_wanted(cwd: str) -> bool:
        return not project or _is_in(cwd, project) or _is_in(real_project(home, cwd), project)

    return [log for log in logs_by_session(logs).values() if is_wanted(log.summary.header.cwd or "")]


def _logs_by_id(tables: SearchTables, logs: Iterable[Log]) -> dict[int, Log]:
    bookmarks = tables.bookmarks()
    return {
        bookmarks[log.folder].id: log
        for log in logs
        if log.folder in bookmarks and is_of(bookmarks[log.folder], log)
    }


def _is_in(cwd: str, project: str) -> bool:
    """Return whether `cwd` has this name or is in this folder, in any letter case and with any separator."""
    folder = PureWindowsPath(cwd)
    return PureWindowsPath(folder.name) == PureWindowsPath(project) or folder.is_relative_to(project)


def _moment(day: date | None, of_day: time, default: float) -> float:
    if day is None:
        return default
    return datetime.combine(min(max(day, date(1971, 1, 1)), date(2999, 1, 1)), of_day).timestamp()


def _lines_at(path: str, offset: int) -> list[bytes]:
    with Path(path).open("rb") as file:
        batch, _end = next(read_batches(file, offset, compressed=path.endswith(".zstd")), (b"", 0))
    return batch.split(b"\n")
