"""The root sessions whose latest turn the user has not read, and those that the user has dismissed."""

from typing import Literal

from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

Mark = Literal["open", "news", "question"]
"""`open`: the turn has not ended. It is news only if its DSH dies."""

MAX_UNREAD = 500


class UnreadTurns(Tables):
    schema = Schema(
        "inbox",
        ("CREATE TABLE unread_turns (session TEXT PRIMARY KEY, mark TEXT NOT NULL)",),
        limits={"unread_turns": MAX_UNREAD},
    )

    def mark(self, session: str, mark: Mark | None) -> None:
        if mark:
            self.db.write("REPLACE INTO unread_turns VALUES (?, ?)", session, mark)
        else:
            self.db.write("DELETE FROM unread_turns WHERE session = ?", session)

    def all(self) -> dict[str, Mark]:
        return dict(self.db.execute("SELECT session, mark FROM unread_turns"))


class DismissedSessions(Tables):
    schema = Schema(
        "dismissed",
        ("CREATE TABLE dismissed_sessions (session TEXT PRIMARY KEY, updated_at REAL NOT NULL)",),
        limits={"dismissed_sessions": MAX_SESSIONS},
    )

    def add(self, session: str, updated_at: float) -> None:
        self.db.write("REPLACE INTO dismissed_sessions VALUES (?, ?)", session, updated_at)

    def remove(self, session: str) -> None:
        self.db.write("DELETE FROM dismissed_sessions WHERE session = ?", session)

    def all(self) -> dict[str, float]:
        """Return when each dismissed session had last been active."""
        return dict(self.db.execute("SELECT session, updated_at FROM dismissed_sessions"))
