"""The asks that await an answer, and the panels that could give one."""

import os
import time

import msgspec

from dshsuite.features.steering.asks import Ask
from dshsuite.home.hosts import HostNote
from dshsuite.store.database import Schema, Tables


class OpenAsks(Tables):
    schema = Schema(
        "asks", ("CREATE TABLE asks (id TEXT PRIMARY KEY, session TEXT NOT NULL, ask BLOB NOT NULL)",)
    )

    def add(self, session: str, ask: Ask) -> None:
        self.db.execute("REPLACE INTO asks VALUES (?, ?, ?)", ask.id, session, msgspec.json.encode(ask))

    def remove(self, ask: str) -> None:
        self.db.execute("DELETE FROM asks WHERE id = ?", ask)

    def clear(self, session: str) -> None:
        self.db.execute("DELETE FROM asks WHERE session = ?", session)

    def of(self, session: str) -> list[Ask]:
        """Oldest first."""
        rows = self.db.execute("SELECT ask FROM asks WHERE session = ? ORDER BY rowid", session)
        return [msgspec.json.decode(ask, type=Ask) for (ask,) in rows]


class Panels(Tables):
    schema = Schema("panels", ("CREATE TABLE panels (id INTEGER PRIMARY KEY, pid INTEGER, since REAL)",))

    def enter(self) -> int:
        query = "INSERT INTO panels VALUES (NULL, ?, ?) RETURNING id"
        return int(self.db.value(query, os.getpid(), time.time()))

    def leave(self, panel: int) -> None:
        self.db.execute("DELETE FROM panels WHERE id = ?", panel)

    def any_open(self) -> bool:
        """A panel that was killed has left its row behind, so the process is what counts."""
        for panel, pid, since in self.db.execute("SELECT * FROM panels").fetchall():
            if HostNote(pid, "panel", since).is_running():
                return True
            self.leave(panel)
        return False
