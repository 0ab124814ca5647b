"""One-off actions that a panel or the CLI asks of an engine."""

import sqlite3
import time
from contextlib import suppress

from msgspec import Struct

from dshsuite.i18n import current_language
from dshsuite.redaction import redacted
from dshsuite.store.database import Schema, Tables

KEEP_SECONDS = 3_600


class Claimed(Struct, frozen=True):
    id: int
    session: str | None
    topic: str
    payload: bytes
    language: str
    """The language in which the sender wants the answer."""


class Outcome(Struct, frozen=True):
    done: bool
    answer: bytes
    """JSON: the answer if it was done, else the reason as a string."""


class Requests(Tables):
    schema = Schema(
        "requests",
        (
            """
            CREATE TABLE requests (
                id INTEGER PRIMARY KEY AUTOINCREMENT, host INTEGER NOT NULL, session TEXT,
                topic TEXT NOT NULL, payload BLOB NOT NULL, language TEXT NOT NULL, expires_at REAL NOT NULL,
                state TEXT NOT NULL DEFAULT 'open', answer BLOB
            )
            """,
        ),
    )

    def post(self, host: int, session: str | None, topic: str, payload: bytes, expires_at: float) -> int:
        """Add a request for a host's engine, and return its id."""
        request: int = self.db.value(
            "INSERT INTO requests (host, session, topic, payload, language, expires_at)"
            " VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
            *(host, session, topic, payload, current_language(), expires_at),
        )
        return request

    def any_open(self, host: int) -> bool:
        query = "SELECT 1 FROM requests WHERE host = ? AND state = 'open' AND expires_at > ?"
        return bool(self.db.value(query, host, time.time()))

    def claim(self, host: int) -> list[Claimed]:
        """Take the host's open requests, oldest first. Each is handed out once."""
        rows = self.db.execute(
            "UPDATE requests SET state = 'claimed' WHERE host = ? AND state = 'open' AND expires_at > ?"
            " RETURNING id, session, topic, payload, language",
            *(host, time.time()),
        )
        return [Claimed(*row) for row in sorted(rows)]

    def abandon(self, host: int, reason: bytes) -> None:
        """Fail what an earlier engine of this host claimed and never answered."""
        query = "UPDATE requests SET state = 'refused', answer = ? WHERE host = ? AND state = 'claimed'"
        self.db.write(query, reason, host)

    def expire(self, request: int) -> bool:
        """Withdraw a request. Returns False if an engine has already claimed it."""
        return self._delete("id = ? AND state = 'open'", request)

    def settle(self, request: int, outcome: Outcome) -> None:
        """Store the engine's answer to a request."""
        state = "done" if outcome.done else "refused"
        self.db.write(
            "UPDATE requests SET state = ?, answer = ? WHERE id = ?", state, outcome.answer, request
        )

    def is_unanswered(self, request: int) -> bool:
        return bool(self.db.value("SELECT 1 FROM requests WHERE id = ? AND answer IS NULL", request))

    def outcome(self, request: int) -> Outcome | None:
        """Return the answer once it is there, and delete the request."""
        query = "SELECT state, answer FROM requests WHERE id = ? AND answer IS NOT NULL"
        rows = self.db.execute(query, request).fetchall()
        if rows:
            with suppress(sqlite3.OperationalError):  # Then `prune` deletes it.
                self._delete("id = ?", request)
        return next((Outcome(state == "done", answer) for state, answer in rows), None)

    def prune(self) -> None:
        """Delete old requests whose answers nobody collected."""
        self.db.write("DELETE FROM requests WHERE expires_at < ?", time.time() - KEEP_SECONDS)

    def _delete(self, condition: str, request: int) -> bool:
        """Delete a request if it matches. If its payload held a secret, empty the write-ahead log too."""
        payload = self.db.value(f"DELETE FROM requests WHERE {condition} RETURNING payload", request)
        if payload and redacted(payload.decode()) != payload.decode():
            self.db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        return payload is not None
