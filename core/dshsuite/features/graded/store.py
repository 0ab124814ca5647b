"""Graded runs in `state.db`. A session's latest run is its current one; the others are its archive."""

from typing import ClassVar, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dshsuite.contracts.checks import CheckResult
from dshsuite.errors import Refusal
from dshsuite.features.graded.run import Run
from dshsuite.i18n import Phrase, _
from dshsuite.redaction import redacted, without_secrets
from dshsuite.store.database import Schema, Tables
from dshsuite.weakening.evidence import Flag

LogKind = Literal["delivered", "owed", "heard", "tried", "outlived"]
"""`delivered`: a guide entered the conversation. `owed`: a recap or a stop notice has to be sent.
`heard`: an order in a user's message was carried out. `tried`: the checks were run at an approval.
`outlived`: the session was given more to do after the run had finished with this many setbacks."""


NodeKey = tuple[str, str]


class Tries(Struct, frozen=True):
    """What has been tried since the model's last check-in or the user's last message."""

    nudges: int = 0
    """How often the model has stopped with work open."""
    stalled: bool = False
    failures: int = 0
    """Check-ins whose check failed, or whose reviewer gave no verdict."""
    has_escalated: bool = False
    halt: Phrase | None = None
    """Why nothing more is tried until the user acts."""


class RunRow(Struct, frozen=True):
    """A run's row in `graded_runs`. Its state is stored apart."""

    id: int
    session: str
    project: str | None
    stage: str
    task: str | None
    updated_at: float
    revision: int
    """Grows with every change to the run or to what is recorded about it."""
    tries: Tries


class CheckRun(Struct, frozen=True):
    at: float
    node: NodeKey | None
    """None at approval and in the final check, where each command runs once for all nodes that name it."""
    result: CheckResult
    flags: tuple[Flag, ...] = ()
    is_trial: bool = False
    """Whether it ran at approval, before the work."""


class WorkPeriod(Struct, frozen=True):
    """The changes to files between two marks, while one node was current."""

    node: NodeKey | None
    """None for changes that belong to no node, such as those made while planning."""
    since: float
    until: float
    diff: str = ""
    gap: Phrase | None = None
    """Why changes may be missing."""


class DamagedRun(Refusal):
    """The stored state cannot be read. It is kept as it is."""


_ROW = f"SELECT {', '.join(RunRow.__struct_fields__)} FROM graded_runs"


class Runs(Tables):
    schema = Schema(
        "graded",
        (
            """
            CREATE TABLE graded_runs (
                id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, project TEXT,
                stage TEXT, task TEXT, updated_at REAL, revision INTEGER NOT NULL DEFAULT 0,
                nudges INTEGER NOT NULL DEFAULT 0, stalled INTEGER NOT NULL DEFAULT 0
            );
            CREATE INDEX graded_runs_by_session ON graded_runs (session, id);
            CREATE TABLE graded_states (run INTEGER PRIMARY KEY, state BLOB NOT NULL);
            CREATE TABLE graded_log (run INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL);
            CREATE INDEX graded_log_by_run ON graded_log (run, kind);
            CREATE TABLE graded_checks (run INTEGER NOT NULL, check_run BLOB NOT NULL);
            CREATE INDEX graded_checks_by_run ON graded_checks (run);
            CREATE TABLE graded_calls (
                run INTEGER NOT NULL, item TEXT NOT NULL, calls INTEGER NOT NULL, PRIMARY KEY (run, item)
            )
            """,
            """
            ALTER TABLE graded_runs ADD COLUMN tries TEXT NOT NULL DEFAULT '{}';
            UPDATE graded_runs
                SET tries = '{"nudges": ' || nudges || iif(stalled, ', "stalled": true}', '}');
            CREATE TABLE graded_periods (
                run INTEGER NOT NULL, since REAL NOT NULL, level TEXT, title TEXT, has_gap INTEGER NOT NULL,
                period BLOB NOT NULL, PRIMARY KEY (run, since)
            )
            """,
        ),
    )
    forget: ClassVar = {
        table: f"DELETE FROM {table} WHERE run IN (SELECT id FROM graded_runs WHERE session = ?)"
        for table in ("graded_states", "graded_log", "graded_checks", "graded_calls", "graded_periods")
    }

    def add(self, session: str, project: str | None, run: Run, at: float) -> int:
        with self.db.transaction():
            number: int = self.db.value(
                "INSERT INTO graded_runs (session, project) VALUES (?, ?) RETURNING id", session, project
            )
            self.save(number, run, at)
        return number

    def save(self, number: int, run: Run, at: float) -> None:
        with self.db.transaction():
            self.db.execute("REPLACE INTO graded_states VALUES (?, ?)", number, msgspec.json.encode(run))
            self._update(number, stage=run.stage, task=without_secrets(run.task), updated_at=at)

    def set_tries(self, number: int, tries: Tries) -> None:
        self._update(number, tries=msgspec.json.encode(without_secrets(tries)).decode())

    def set_period(self, number: int, period: WorkPeriod) -> None:
        """Add a period, or replace the one with the same start."""
        stored = msgspec.json.encode(replace(period, diff=redacted(period.diff)))
        values = period.since, *(period.node or (None, None)), period.gap is not None, stored
        self._append(number, "REPLACE INTO graded_periods VALUES (?, ?, ?, ?, ?, ?)", *values)

    def log(self, number: int, kind: LogKind, key: str) -> None:
        self._append(number, "INSERT INTO graded_log VALUES (?, ?, ?)", kind, key)

    def add_check(self, number: int, check: CheckRun) -> None:
        stored = msgspec.json.encode(without_secrets(check))
        self._append(number, "INSERT INTO graded_checks VALUES (?, ?)", stored)

    def count_call(self, number: int, item: str) -> None:
        query = "INSERT INTO graded_calls VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET calls = calls + 1"
        self._append(number, query, item)

    def of_session(self, session: str, back: int = 0) -> RunRow | None:
        """Return the session's current run, or with `back` one from its archive."""
        rows = self._rows("WHERE session = ? ORDER BY id DESC LIMIT 1 OFFSET ?", session, back)
        return rows[0] if rows else None

    def current_number(self, session: str) -> int:
        """Return the id of the session's current run, or 0."""
        return self.db.value("SELECT max(id) FROM graded_runs WHERE session = ?", session) or 0

    def current_rows(self) -> list[RunRow]:
        """Return the current run of each session, the most recently changed first."""
        latest = "SELECT max(id) FROM graded_runs GROUP BY session"
        return self._rows(f"WHERE id IN ({latest}) ORDER BY updated_at DESC")

    def current_revisions(self) -> dict[str, tuple[int, int]]:
        """Return the id and the revision of each session's current run."""
        rows = self.db.execute("SELECT session, max(id), revision FROM graded_runs GROUP BY session")
        return {session: (number, revision) for session, number, revision in rows}

    def state(self, number: int) -> Run:
        state = self.db.value("SELECT state FROM graded_states WHERE run = ?", number)
        try:
            return msgspec.json.decode(state or b"", type=Run)
        except msgspec.DecodeError as error:
            problem = _("The stored graded run is damaged ({error}). /graded off sets it aside.", error=error)
            raise DamagedRun(problem) from None

    def logged(self, number: int, kind: LogKind) -> list[str]:
        query = "SELECT key FROM graded_log WHERE run = ? AND kind = ? ORDER BY rowid"
        return [key for (key,) in self.db.execute(query, number, kind)]

    def checks(self, number: int) -> list[CheckRun]:
        rows = self.db.execute("SELECT check_run FROM graded_checks WHERE run = ? ORDER BY rowid", number)
        return [msgspec.json.decode(check, type=CheckRun) for (check,) in rows]

    def periods(self, number: int, node: NodeKey | None = None) -> list[WorkPeriod]:
        """Return the periods of one node, or else all, in order."""
        of_node = " AND level = ? AND title = ?" if node else ""
        query = f"SELECT period FROM graded_periods WHERE run = ?{of_node} ORDER BY since"
        rows = self.db.execute(query, number, *(node or ()))
        return [msgspec.json.decode(period, type=WorkPeriod) for (period,) in rows]

    def nodes_with_gaps(self, number: int) -> set[NodeKey]:
        query = "SELECT level, title FROM graded_periods WHERE run = ? AND has_gap"
        return set(self.db.execute(query, number))

    def calls(self, number: int) -> dict[str, int]:
        return dict(self.db.execute("SELECT item, calls FROM graded_calls WHERE run = ?", number))

    def _rows(self, clauses: str, *values: object) -> list[RunRow]:
        rows = self.db.execute(f"{_ROW} {clauses}", *values).fetchall()
        return [replace(RunRow(*row), tries=msgspec.json.decode(row[-1], type=Tries)) for row in rows]

    def _append(self, number: int, query: str, *values: object) -> None:
        with self.db.transaction():
            self.db.execute(query, number, *values)
            self._update(number)

    def _update(self, number: int, **columns: object) -> None:
        changes = "".join(f", {name} = ?" for name in columns)
        query = f"UPDATE graded_runs SET revision = revision + 1{changes} WHERE id = ?"
        self.db.execute(query, *columns.values(), number)
