"""Each session's working state, by workspace."""

import msgspec
from msgspec import Struct, field

from dshsuite.store.database import MAX_SESSIONS, Database, Schema, Tables
from dshsuite.store.live import LiveSessions

KEPT_PER_WORKSPACE = 20


class State(Struct):
    """Lists are newest first, and hold no secrets."""

    session: str
    workspace: str
    provider: str = ""
    """That of the session's own model, before any routing."""
    at: float = 0
    asked: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    todos: list[str] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    unsummarised: list[str] = field(default_factory=list)
    """Oldest first. Only kept where summaries are on."""
    turn_open: bool = False
    interrupted: bool = False

    @property
    def is_unfinished(self) -> bool:
        return self.turn_open or self.interrupted or bool(self.todos)


class CarriedStates(Tables):
    schema = Schema(
        "carry",
        (
            """
            CREATE TABLE carried (session TEXT PRIMARY KEY, workspace TEXT, at REAL, state BLOB);
            CREATE INDEX carried_by_workspace ON carried (workspace, at);
            CREATE TABLE handed_on (workspace TEXT PRIMARY KEY, checksum INTEGER, at REAL)
            """,
        ),
        limits={"carried": MAX_SESSIONS, "handed_on": MAX_SESSIONS},
    )

    def __init__(self, db: Database) -> None:
        super().__init__(db)
        db.require(LiveSessions.schema)

    def save(self, state: State) -> None:
        query = "REPLACE INTO carried VALUES (?, ?, ?, ?)"
        self.db.execute(query, state.session, state.workspace, state.at, msgspec.json.encode(state))

    def of(self, session: str) -> State | None:
        stored = self.db.value("SELECT state FROM carried WHERE session = ?", session)
        return msgspec.json.decode(stored, type=State) if stored else None

    def earlier(self, workspace: str) -> list[State]:
        """Newest first. A session that is at work right now has left nothing yet."""
        query = (
            "SELECT state, session IN (SELECT id FROM live_sessions) FROM carried WHERE workspace = ?"
            " ORDER BY at DESC"
        )
        rows = self.db.execute(query, workspace).fetchall()
        states = [(msgspec.json.decode(stored, type=State), is_open) for stored, is_open in rows]
        for state, _is_open in states[KEPT_PER_WORKSPACE:]:
            self.db.execute("DELETE FROM carried WHERE session = ?", state.session)
        return [state for state, is_open in states if not (is_open and state.turn_open)]

    def claim(self, workspace: str, checksum: int, now: float, interval: float) -> bool:
        """False if the same text was handed on in this workspace less than `interval` ago."""
        query = (
            "INSERT INTO handed_on VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET checksum = ?2, at = ?3 WHERE checksum != ?2 OR at <= ?3 - ?4"
        )
        return bool(self.db.execute(query, workspace, checksum, now, interval).rowcount)

    def clear(self) -> None:
        self.db.execute("DELETE FROM carried")
        self.db.execute("DELETE FROM handed_on")
