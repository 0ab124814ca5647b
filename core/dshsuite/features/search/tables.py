"""The search index. It holds terms and places in the logs, but no text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dshsuite.features.search.query import KINDS, Kind
from dshsuite.store.database import Schema, Tables

INDEX_FILE = "search-1.db"
"""The number rises with any change to the terms or the tables."""

_TICKS_A_SECOND = 10
_SERIAL_BITS = 26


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
    """Where a passage is."""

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
    """A passage's id starts with its time, so FTS5 gives the newest first without sorting."""

    schema = Schema(
        "search",
        (
            """
            CREATE TABLE logs (
                id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT UNIQUE, name TEXT, inode TEXT,
                offset INTEGER, turn INTEGER
            );
            CREATE TABLE passages (
                id INTEGER PRIMARY KEY,
                log INTEGER, offset INTEGER, line INTEGER, part INTEGER, turn INTEGER, kind INTEGER
            );
            CREATE TABLE serial (next INTEGER);
            INSERT INTO serial VALUES (0);
            CREATE VIRTUAL TABLE terms USING fts5(
                words, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'"
            );
            INSERT INTO terms (terms, rank) VALUES ('automerge', 12)
            """,
        ),
    )

    def bookmarks(self) -> dict[str, Bookmark]:
        return {row[1]: Bookmark(*row) for row in self.db.execute("SELECT * FROM logs")}

    def bookmark(self, folder: str) -> Bookmark | None:
        row = self.db.execute("SELECT * FROM logs WHERE folder = ?", folder).fetchone()
        return Bookmark(*row) if row else None

    def start_over(self, folder: str, name: str, inode: str) -> Bookmark:
        """Give a log a new id, so that what was indexed of its earlier file is no longer found."""
        sql = "REPLACE INTO logs VALUES (NULL, ?, ?, ?, 0, 0) RETURNING id"
        return Bookmark(self.db.value(sql, folder, name, inode), folder, name, inode)

    def add(self, passages: Sequence[tuple[float, Place, str]], terms: list[str], reached: Bookmark) -> None:
        """Store each passage's time, place and terms."""
        first = self.db.value("UPDATE serial SET next = next + ?1 RETURNING next - ?1", len(passages))
        rows = sorted(
            (_first_id_at(at) + serial % (1 << _SERIAL_BITS), place, its_terms)
            for serial, ((at, place, _text), its_terms) in enumerate(zip(passages, terms, strict=True), first)
        )
        insert = self.db.connection.executemany
        insert("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", ((id, *place) for id, place, _ in rows))
        insert("INSERT INTO terms (rowid, words) VALUES (?, ?)", ((id, terms) for id, _, terms in rows))
        self.db.execute("REPLACE INTO logs VALUES (?, ?, ?, ?, ?, ?)", *reached)

    def erase(self) -> None:
        """Empty the index and overwrite its pages. FTS5 cannot drop one log's terms without their text."""
        with self.db.transaction():
            self.db.execute("INSERT INTO terms (terms) VALUES ('delete-all')")
            self.db.execute("DELETE FROM passages")
            self.db.execute("DELETE FROM logs")
        self.db.execute("VACUUM")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def candidates(self, expression: str, kind: Kind | None, start: float, end: float) -> Iterator[Place]:
        """Yield the passages that have the terms and were logged between two times, newest first."""
        rows = self.db.execute(
            "SELECT log, offset, line, part, turn, kind FROM terms CROSS JOIN passages ON id = terms.rowid"
            " WHERE terms MATCH ?1 AND terms.rowid >= ?2 AND terms.rowid < ?3 AND (?4 IS NULL OR kind = ?4)"
            " ORDER BY terms.rowid DESC",
            *(expression, _first_id_at(start), _first_id_at(end), KINDS.index(kind) if kind else None),
        )
        return map(Place._make, rows)


def _first_id_at(at: float) -> int:
    return int(min(max(at, 0), 1.1e10) * _TICKS_A_SECOND) << _SERIAL_BITS
