"""The asks that await an answer."""

import msgspec

from dshsuite.features.steering.asks import Ask
from dshsuite.store.database import Schema, Tables


class OpenAsks(Tables):
    schema = Schema(
        "asks", ("CREATE TABLE asks (id TEXT PRIMARY KEY, session TEXT NOT NULL, ask BLOB NOT NULL)",)
    )

    def add(self, session: str, ask: Ask) -> None:
        self.db.write("REPLACE INTO asks VALUES (?, ?, ?)", ask.id, session, msgspec.json.encode(ask))

    def remove(self, ask: str) -> None:
        self.db.write("DELETE FROM asks WHERE id = ?", ask)

    def clear(self, session: str) -> None:
        self.db.write("DELETE FROM asks WHERE session = ?", session)

    def of(self, session: str) -> list[Ask]:
        """Return the session's open asks, oldest first."""
        rows = self.db.execute("SELECT ask FROM asks WHERE session = ? ORDER BY rowid", session)
        return [msgspec.json.decode(ask, type=Ask) for (ask,) in rows]
