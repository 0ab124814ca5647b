"""The sessions that engines hold open, and what they wait for."""

from collections.abc import Collection

import msgspec
from msgspec import Struct

from dshsuite.i18n import Phrase
from dshsuite.redaction import without_secrets
from dshsuite.store.database import Schema, Tables


class LiveSession(Struct, frozen=True):
    id: str
    host: int
    root: str
    cwd: str | None
    stamp: str
    """Identifies the settings that the engine has acknowledged for this session."""


class LiveSessions(Tables):
    schema = Schema(
        "live",
        (
            """
            CREATE TABLE live_sessions (
                id TEXT PRIMARY KEY, host INTEGER NOT NULL, root TEXT NOT NULL, cwd TEXT, stamp TEXT NOT NULL
            );
            CREATE TABLE needs (
                session TEXT NOT NULL, key TEXT NOT NULL, text BLOB NOT NULL, PRIMARY KEY (session, key)
            )
            """,
        ),
    )

    def save(self, session: LiveSession) -> None:
        self.db.write("REPLACE INTO live_sessions VALUES (?, ?, ?, ?, ?)", *msgspec.structs.astuple(session))

    def close(self, session: str, host: int) -> None:
        """Remove a session and its needs, unless another host has opened it since."""
        self.db.later(self._close, session, host)

    def _close(self, session: str, host: int) -> None:
        if self.db.execute("DELETE FROM live_sessions WHERE id = ? AND host = ?", session, host).rowcount:
            self.db.execute("DELETE FROM needs WHERE session = ?", session)

    def keep_only(self, hosts: Collection[int]) -> None:
        """Close every session that is not on one of these hosts."""
        for session, host in self.db.execute("SELECT id, host FROM live_sessions").fetchall():
            if host not in hosts:
                self.close(session, host)

    def on(self, hosts: Collection[int]) -> dict[str, LiveSession]:
        """Return the sessions of these hosts, by id. A killed host's rows stay until an engine starts."""
        sessions = (LiveSession(*row) for row in self.db.execute("SELECT * FROM live_sessions"))
        return {session.id: session for session in sessions if session.host in hosts}

    def set_need(self, session: str, key: str, text: Phrase | None) -> None:
        """Say what a session needs from the user, which shows it as waiting. None withdraws the need."""
        if text is None:
            self.db.write("DELETE FROM needs WHERE session = ? AND key = ?", session, key)
        else:
            stored = msgspec.json.encode(without_secrets(text))
            self.db.write("REPLACE INTO needs VALUES (?, ?, ?)", session, key, stored)

    def awaits_user(self, session: str) -> bool:
        """Whether a session has a need that closing it would hide. A check's outcome is stored apart."""
        return bool(self.db.value("SELECT 1 FROM needs WHERE session = ? AND key != 'check'", session))

    def needs_of(self, session: str) -> dict[str, Phrase]:
        """Return all that one session waits for, by key, oldest first."""
        rows = self.db.execute("SELECT key, text FROM needs WHERE session = ? ORDER BY rowid", session)
        return {key: msgspec.json.decode(text, type=Phrase) for key, text in rows}

    def needs(self) -> dict[str, Phrase]:
        """Return what each waiting session last asked of the user."""
        rows = self.db.execute("SELECT session, text FROM needs ORDER BY rowid")
        return {session: msgspec.json.decode(text, type=Phrase) for session, text in rows}
