"""The search index. It holds terms and places in the logs, but no text."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from dshsuite.features.search.query import KINDS, Kind
from dshsuite.store.database import Database, Schema, Tables

INDEX_FILE = "search-3.db"
"""The number rises with any change to the terms or the tables."""

_IDS_AN_HOUR = 1 << 26


class Bookmark(NamedTuple):
    """How far a log file has been indexed."""

    id: int
    folder: str
    name: str
    inode: str
    """As text, since on Windows it may not fit an integer column."""
    offset: int = 0
    turn: int = 0


class Place(NamedTuple):
    """When and where a passage was logged."""

    at: float
    log: int
    offset: int
    """Of its batch."""
    line: int
    part: int
    """Its position among the passages of that line."""
    turn: int
    kind: int
    """Its position in `KINDS`."""


class SearchTables(Tables):
    """A passage's id starts with its hour, so only the hits of one hour have to be sorted at a time."""

    schema = Schema(
        "search",
        (
            """
            CREATE TABLE logs (
                id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT UNIQUE, name TEXT, inode TEXT,
                offset INTEGER, turn INTEGER
            );
            CREATE TABLE passages (
                id INTEGER PRIMARY KEY, at REAL,
                log INTEGER, offset INTEGER, line INTEGER, part INTEGER, turn INTEGER, kind INTEGER
            );
            CREATE VIRTUAL TABLE terms USING fts5(
                words, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'"
            );
            INSERT INTO terms (terms, rank) VALUES ('automerge', 32), ('crisismerge', 64), ('pgsz', 16300)
            """,
        ),
    )

    def __init__(self, db: Database) -> None:
        db.execute("PRAGMA page_size = 16384")  # Large pages and rare merges save a third of the writing.
        super().__init__(db)
        db.execute("PRAGMA secure_delete = OFF")  # It slows merges, and `erase` rewrites the file anyway.
        db.execute("PRAGMA cache_size = -8000")

    def bookmarks(self) -> dict[str, Bookmark]:
        return {row[1]: Bookmark(*row) for row in self.db.execute("SELECT * FROM logs")}

    def bookmark(self, folder: str) -> Bookmark | None:
        row = self.db.execute("SELECT * FROM logs WHERE folder = ?", folder).fetchone()
        return Bookmark(*row) if row else None

    def start_over(self, folder: str, name: str, inode: str) -> Bookmark:
        """Give a log a new id, so that what was indexed of its earlier file is no longer found."""
        sql = "REPLACE INTO logs VALUES (NULL, ?, ?, ?, 0, 0) RETURNING id"
        return Bookmark(self.db.value(sql, folder, name, inode), folder, name, inode)

    def add(self, passages: Iterable[tuple[Place, str]], reached: Bookmark) -> None:
        """Store each passage's place and terms."""
        insert = self.db.connection.executemany
        for hour, of_hour in groupby(passages, key=lambda passage: _hour_of(passage[0].at)):
            sql = "SELECT max(id) + 1 FROM passages WHERE id >= ? AND id < ?"
            first = self.db.value(sql, hour * _IDS_AN_HOUR, (hour + 1) * _IDS_AN_HOUR) or hour * _IDS_AN_HOUR
            rows = list(enumerate(of_hour, first))
            insert("INSERT INTO passages VALUES (?,?,?,?,?,?,?,?)", [(id, *place) for id, (place, _) in rows])
            insert("INSERT INTO terms (rowid, words) VALUES (?, ?)", [(id, terms) for id, (_, terms) in rows])
        self.db.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)", *reached)

    def erase(self) -> None:
        """Empty the index and write its file afresh. FTS5 cannot drop one log's terms without their text."""
        with self.db.transaction():
            self.db.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
            self.db.execute("DELETE FROM passages")
            self.db.execute("DELETE FROM logs")
            self.start_over("", "", "")  # A log that does not exist, so an interrupted erasure is repeated.
        self.db.execute("VACUUM")
        self.db.execute("DELETE FROM logs WHERE folder = ''")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def candidates(self, expression: str, kind: Kind | None, start: float, end: float) -> Iterator[Place]:
        """Yield the passages that have the terms and were logged between two times, newest first."""
        first, beyond = _hour_of(start) * _IDS_AN_HOUR, (_hour_of(end) + 1) * _IDS_AN_HOUR
        rows = self.db.execute(
            "SELECT at, log, offset, line, part, turn, kind FROM terms"
            " CROSS JOIN passages ON id = terms.rowid"
            " WHERE terms MATCH ?1 AND terms.rowid >= ?2 AND terms.rowid < ?3"
            " AND at BETWEEN ?4 AND ?5 AND (?6 IS NULL OR kind = ?6) ORDER BY terms.rowid DESC",
            *(expression, first, beyond, start, end, KINDS.index(kind) if kind else None),
        )
        for _hour, of_hour in groupby(rows, key=lambda row: _hour_of(row[0])):
            yield from map(Place._make, sorted(of_hour, reverse=True))


def _hour_of(at: float) -> int:
    return int(min(at, 1e10) // 3_600)
