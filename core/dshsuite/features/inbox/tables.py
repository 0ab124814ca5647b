"""The root sessions whose latest turn the user has not read."""

from typing import Literal

from dshsuite.store.database import Schema, Tables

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
