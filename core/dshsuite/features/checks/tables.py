"""The stored check of each root session."""

from collections.abc import Collection

from msgspec.json import decode, encode

from dshsuite.contracts.check_status import CheckStatus
from dshsuite.features.checks.record import CheckRecord
from dshsuite.redaction import without_secrets
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

_RECORD = "SELECT record FROM session_checks WHERE session = ?"


class SessionChecks(Tables):
    schema = Schema(
        "checks",
        ("CREATE TABLE session_checks (session TEXT PRIMARY KEY, status BLOB, record BLOB NOT NULL)",),
        limits={"session_checks": MAX_SESSIONS},
    )

    def of(self, session: str) -> CheckRecord | None:
        return self.db.decoded(CheckRecord, _RECORD, session)

    def statuses(self, sessions: Collection[str]) -> dict[str, CheckStatus]:
        rows = self.db.execute(
            "SELECT session, status FROM session_checks"
            " WHERE status NOT NULL AND session IN (SELECT value FROM json_each(?))",
            encode(list(sessions)).decode(),
        )
        return {session: decode(status, type=CheckStatus) for session, status in rows}

    def save(self, session: str, record: CheckRecord) -> None:
        masked: CheckRecord = without_secrets(record)
        status, stored = masked.status, encode(masked)
        self.db.write(
            "REPLACE INTO session_checks VALUES (?, ?, ?)", session, status and encode(status), stored
        )
        self.db.expect(stored, _RECORD, session)
