"""What was decided for each session, and why."""

import time
from typing import Any, Literal

import msgspec
from msgspec import Struct

from dshsuite.i18n import Phrase
from dshsuite.store.database import Schema, Tables

Level = Literal["info", "warning", "error"]

MAX_ENTRIES = 100_000
PRUNE_EVERY = 1_000
_COLUMNS = "id, at, session, kind, level, text, detail, repeats"


class Entry(Struct, frozen=True):
    id: int
    at: float
    session: str | None
    kind: str
    level: Level
    text: Phrase
    detail: dict[str, Any]
    repeats: int


class Journal(Tables):
    schema = Schema(
        "journal",
        (
            """
            CREATE TABLE journal (
                id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, session TEXT, kind TEXT NOT NULL,
                level TEXT NOT NULL, text BLOB NOT NULL, detail BLOB NOT NULL, repeats INTEGER NOT NULL
            );
            CREATE INDEX journal_by_session ON journal (session, id);
            CREATE INDEX journal_by_kind ON journal (kind, id)
            """,
        ),
    )

    def record(
        self, session: str | None, kind: str, text: Phrase, level: Level = "info", **detail: object
    ) -> int:
        """Returns its id, or on a full disk 0. `session` is None for what concerns a whole host."""
        encode = msgspec.json.encode
        entry: int = 0
        with self.db.if_possible():
            entry = self.db.value(
                "INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, 1) RETURNING id",
                *(time.time(), session, kind, level, encode(text), encode(detail)),
            )
            if entry % PRUNE_EVERY == 0:
                self.db.execute("DELETE FROM journal WHERE id <= ?", entry - MAX_ENTRIES)
        return int(entry)

    def repeat(self, entry: int) -> bool:
        """Count that an entry happened again. False if it has been pruned."""
        return bool(self.db.execute("UPDATE journal SET repeats = repeats + 1 WHERE id = ?", entry).rowcount)

    def of_session(self, session: str, limit: int = 200) -> list[Entry]:
        """The latest entries, newest first."""
        return self._select("session = ?", session, limit)

    def of_kind(self, kind: str, limit: int = 200) -> list[Entry]:
        """The latest entries, newest first."""
        return self._select("kind = ?", kind, limit)

    def since(self, entry: int, limit: int = 200) -> list[Entry]:
        """The latest entries after the given one, newest first."""
        return self._select("id > ?", entry, limit)

    def _select(self, condition: str, value: object, limit: int) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM journal WHERE {condition} ORDER BY id DESC LIMIT ?"
        decode = msgspec.json.decode
        return [
            Entry(number, at, session, kind, level, decode(text, type=Phrase), decode(detail), repeats)
            for number, at, session, kind, level, text, detail, repeats in self.db.execute(
                query, value, limit
            )
        ]
