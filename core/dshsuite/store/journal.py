"""What was decided for each session, and why."""

import time
from typing import Any, Literal

from msgspec import Struct
from msgspec.json import decode, encode

from dshsuite.i18n import Phrase
from dshsuite.redaction import without_secrets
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


def _encode_redacted(text: Phrase, detail: dict[str, object]) -> tuple[bytes, bytes]:
    return encode(without_secrets(text)), encode(without_secrets(detail))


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
    ) -> None:
        """Add an entry. `session` is None for what concerns a whole host."""
        self.db.later(self._add, time.time(), session, kind, level, *_encode_redacted(text, detail))

    def tally(self, session: str, kind: str, text: Phrase, **detail: object) -> None:
        """Like `record`, but if the session's latest entry of this kind is the same, count it again."""
        self.db.later(self._tally, time.time(), session, kind, *_encode_redacted(text, detail))

    def _add(self, *columns: object) -> None:
        entry = self.db.value("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, 1) RETURNING id", *columns)
        if entry % PRUNE_EVERY == 0:
            self.db.execute("DELETE FROM journal WHERE id <= ?", entry - MAX_ENTRIES)

    def _tally(self, at: float, session: str, kind: str, text: bytes, detail: bytes) -> None:
        # The + makes SQLite use the index of sessions.
        latest = "SELECT id FROM journal WHERE session = ? AND +kind = ? ORDER BY id DESC LIMIT 1"
        query = f"UPDATE journal SET repeats = repeats + 1 WHERE id = ({latest}) AND text = ? AND detail = ?"
        if not self.db.execute(query, session, kind, text, detail).rowcount:
            self._add(at, session, kind, "info", text, detail)

    def of_session(self, session: str, limit: int = 200) -> list[Entry]:
        """Return a session's latest entries, newest first."""
        return self._select("session = ?", session, limit)

    def of_kind(self, kind: str, limit: int = 200) -> list[Entry]:
        """Return the latest entries of one kind, newest first."""
        return self._select("kind = ?", kind, limit)

    def latest_time(self, session: str, kind: str) -> float:
        """Return the time of the session's latest entry of a rare kind, or 0."""
        query = "SELECT max(at) FROM journal WHERE +session = ? AND kind = ?"
        return float(self.db.value(query, session, kind) or 0)

    def since(self, entry: int, limit: int = 200) -> list[Entry]:
        """Return the latest entries whose id is above `entry`, newest first."""
        return self._select("id > ?", entry, limit)

    def _select(self, condition: str, value: object, limit: int) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM journal WHERE {condition} ORDER BY id DESC LIMIT ?"
        return [
            Entry(number, at, session, kind, level, decode(text, type=Phrase), decode(detail), repeats)
            for number, at, session, kind, level, text, detail, repeats in self.db.execute(
                query, value, limit
            )
        ]
