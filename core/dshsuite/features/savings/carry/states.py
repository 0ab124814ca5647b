"""Each session's working state, by workspace."""

import msgspec
from msgspec import Struct, field

from dshsuite.store.database import MAX_SESSIONS, Database, Schema, Tables
from dshsuite.store.live import LiveSessions

KEPT_PER_WORKSPACE = 20
_STATE = "SELECT state FROM carried WHERE session = ?"
_HANDED_ON_AT = "SELECT at FROM handed_on WHERE workspace = ? AND checksum = ?"


class WorkingState(Struct):
    """What a session has worked on. Lists are newest first, and hold no secrets."""

    session: str
    workspace: str
    providers: set[str] = field(default_factory=set)
    """Every provider that has served the session."""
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

    def unfamiliar(self, providers: frozenset[str]) -> frozenset[str]:
        """Return the providers that may not have seen all of it: all of them, if several served it."""
        return providers - self.providers if len(self.providers) == 1 else providers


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

    def save(self, state: WorkingState) -> None:
        stored = msgspec.json.encode(state)
        self.db.write(
            "REPLACE INTO carried VALUES (?, ?, ?, ?)", state.session, state.workspace, state.at, stored
        )
        self.db.expect(stored, _STATE, state.session)

    def of(self, session: str) -> WorkingState | None:
        return self.db.decoded(WorkingState, _STATE, session)

    def earlier(self, workspace: str) -> list[WorkingState]:
        """Return the workspace's states, newest first, except those of sessions that are working now."""
        query = (
            "SELECT state, session IN (SELECT id FROM live_sessions) FROM carried WHERE workspace = ?"
            " ORDER BY at DESC"
        )
        rows = self.db.execute(query, workspace).fetchall()
        states = [(msgspec.json.decode(stored, type=WorkingState), is_open) for stored, is_open in rows]
        for state, _is_open in states[KEPT_PER_WORKSPACE:]:
            self.db.write("DELETE FROM carried WHERE session = ?", state.session)
        return [state for state, is_open in states if not (is_open and state.turn_open)]

    def claim(self, workspace: str, checksum: int, now: float, interval: float) -> bool:
        """Record that a text is handed on. Return False if it already was within `interval`."""
        if now - (self.db.value(_HANDED_ON_AT, workspace, checksum) or 0) < interval:
            return False
        self.db.write("REPLACE INTO handed_on VALUES (?, ?, ?)", workspace, checksum, now)
        self.db.expect(now, _HANDED_ON_AT, workspace, checksum)
        return True
