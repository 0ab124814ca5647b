"""What checkpoints keep in `state.db`: what could not be saved, and what agents have yet to be told."""

from msgspec.json import decode, encode

from dshsuite.features.checkpoints.unrecorded import UnrecordedCall
from dshsuite.i18n import Phrase
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables


class CheckpointTables(Tables):
    schema = Schema(
        "checkpoints",
        (
            """
            CREATE TABLE checkpoint_failures (
                session TEXT, turn INTEGER, reason BLOB, PRIMARY KEY (session, turn, reason)
            );
            CREATE TABLE restore_notices (
                session TEXT, at INTEGER, text TEXT NOT NULL, PRIMARY KEY (session, at)
            )
            """,
            """
            CREATE TABLE unrecorded_calls (session TEXT, at REAL NOT NULL, call BLOB NOT NULL);
            CREATE INDEX unrecorded_calls_by_session ON unrecorded_calls (session, at)
            """,
        ),
        dict.fromkeys(("checkpoint_failures", "restore_notices", "unrecorded_calls"), MAX_SESSIONS),
    )

    def add_failure(self, session: str, turn: int, reason: Phrase) -> None:
        self.db.write("REPLACE INTO checkpoint_failures VALUES (?, ?, ?)", session, turn, encode(reason))

    def failures(self, session: str) -> list[tuple[int, Phrase]]:
        """Return the turns whose changes may be missing, each with the reason."""
        query = "SELECT turn, reason FROM checkpoint_failures WHERE session = ? ORDER BY turn"
        return [(turn, decode(reason, type=Phrase)) for turn, reason in self.db.execute(query, session)]

    def add_unrecorded(self, session: str, at: float, call: UnrecordedCall) -> None:
        self.db.write("INSERT INTO unrecorded_calls VALUES (?, ?, ?)", session, at, encode(call))

    def unrecorded(self, session: str, since: float, until: float) -> list[UnrecordedCall]:
        """Return the calls that ran without a checkpoint between two marks, oldest first."""
        query = "SELECT call FROM unrecorded_calls WHERE session = ? AND at > ? AND at <= ? ORDER BY at"
        rows = self.db.execute(query, session, since, until)
        return [decode(call, type=UnrecordedCall) for (call,) in rows]

    def set_notice(self, session: str, at: int, text: str | None) -> None:
        if text:
            self.db.write("REPLACE INTO restore_notices VALUES (?, ?, ?)", session, at, text)
        else:
            self.db.write("DELETE FROM restore_notices WHERE session = ? AND at = ?", session, at)

    def notices(self, session: str) -> dict[int, str]:
        return dict(
            self.db.execute("SELECT at, text FROM restore_notices WHERE session = ? ORDER BY at", session)
        )
