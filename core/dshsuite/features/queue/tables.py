"""The queue, the sessions that the background DSH holds, and what each session's waiting has saved."""

from collections.abc import Collection
from typing import ClassVar, Literal

import msgspec
from msgspec import Struct

from dshsuite.contracts.tasks import NewTask
from dshsuite.redaction import redacted
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

QueueState = Literal["waiting", "starting", "started", "failed"]


class Queued(Struct, frozen=True):
    id: str
    """The id that its session will have."""
    task: NewTask
    at: float | None
    """When it is due. None means off-peak."""
    queued_at: float
    state: QueueState = "waiting"
    problem: str | None = None
    """Why it could not start."""


class QueuedTasks(Tables):
    """A task that has started keeps its row while it works, as it takes one of the queue's places."""

    schema = Schema(
        "queue",
        (
            """
            CREATE TABLE queued_tasks (
                id TEXT PRIMARY KEY, task BLOB NOT NULL, at REAL, queued_at REAL NOT NULL,
                state TEXT NOT NULL, problem TEXT
            )
            """,
        ),
    )
    forget: ClassVar = {"queued_tasks": "DELETE FROM queued_tasks WHERE id = ?"}

    def add(self, entry: Queued) -> None:
        row = entry.id, msgspec.json.encode(entry.task), entry.at, entry.queued_at
        self.db.write("INSERT INTO queued_tasks VALUES (?, ?, ?, ?, 'waiting', NULL)", *row)

    def change(self, id: str, task: NewTask, at: float | None) -> bool:
        """Replace a task and its time. False if it has started or gone."""
        query = "UPDATE queued_tasks SET task = ?, at = ?, state = 'waiting', problem = NULL"
        row = msgspec.json.encode(task), at, id
        return bool(
            self.db.execute(f"{query} WHERE id = ? AND state IN ('waiting', 'failed')", *row).rowcount
        )

    def cancel(self, id: str) -> bool:
        """Delete a task. False if it has started or gone."""
        query = "DELETE FROM queued_tasks WHERE id = ? AND state IN ('waiting', 'failed')"
        return bool(self.db.execute(query, id).rowcount)

    def claim(self, entry: Queued) -> bool:
        """Mark a task as starting. False if it has been changed or cancelled since it was read."""
        query = "UPDATE queued_tasks SET state = 'starting' WHERE id = ? AND task = ? AND at IS ?"
        row = entry.id, msgspec.json.encode(entry.task), entry.at
        return bool(self.db.execute(f"{query} AND state IN ('waiting', 'starting')", *row).rowcount)

    def note_start(self, id: str) -> None:
        """Mark a task as started. Its text is now in DSH's log, so ours is dropped."""
        emptied = msgspec.json.encode(NewTask("", ""))
        self.db.write("UPDATE queued_tasks SET state = 'started', task = ? WHERE id = ?", emptied, id)

    def note_failure(self, id: str, problem: str) -> None:
        query = "UPDATE queued_tasks SET state = 'failed', problem = ? WHERE id = ?"
        self.db.write(query, redacted(problem), id)

    def remove(self, id: str) -> None:
        self.db.write("DELETE FROM queued_tasks WHERE id = ?", id)

    def counts(self) -> dict[QueueState, int]:
        return dict(self.db.execute("SELECT state, count(*) FROM queued_tasks GROUP BY state"))

    def all(self) -> list[Queued]:
        """Return the tasks in the order in which they were queued."""
        rows = self.db.execute("SELECT * FROM queued_tasks ORDER BY rowid")
        return [Queued(id, msgspec.json.decode(task, type=NewTask), *rest) for id, task, *rest in rows]


class Stranded(Struct, frozen=True):
    """A session that was open in a background DSH when that died."""

    session: str
    resumes: int
    subagents: int


class BackgroundSessions(Tables):
    schema = Schema(
        "unattended",
        (
            """
            CREATE TABLE background_sessions (
                session TEXT PRIMARY KEY, host INTEGER NOT NULL, subagents INTEGER NOT NULL DEFAULT 0,
                resumes INTEGER NOT NULL DEFAULT 0, is_resuming INTEGER NOT NULL DEFAULT 0
            )
            """,
        ),
    )

    def hold(self, session: str, host: int, subagents: int) -> None:
        self.db.write(
            "INSERT INTO background_sessions (session, host, subagents) VALUES (?, ?, ?)"
            " ON CONFLICT DO UPDATE SET host = excluded.host, subagents = excluded.subagents",
            *(session, host, subagents),
        )

    def release(self, session: str) -> None:
        self.db.write("DELETE FROM background_sessions WHERE session = ? AND NOT is_resuming", session)

    def begin_resume(self, session: str) -> None:
        query = "UPDATE background_sessions SET is_resuming = 1, resumes = resumes + 1 WHERE session = ?"
        self.db.write(query, session)

    def end_resume(self, session: str, host: int | None) -> None:
        """Keep a session's row only if `host`, the background DSH, has taken it."""
        with self.db.transaction():
            self.db.execute(
                "DELETE FROM background_sessions WHERE session = ? AND host IS NOT ?", session, host
            )
            self.db.execute("UPDATE background_sessions SET is_resuming = 0 WHERE session = ?", session)

    def reset_resumes(self, session: str) -> None:
        """Start the count anew, unless a subagent still works, which may be what crashes DSH each time."""
        self.db.write(
            "UPDATE background_sessions SET resumes = 0 WHERE session = ? AND subagents = 0", session
        )

    def hosts(self) -> set[int]:
        return {host for (host,) in self.db.execute("SELECT host FROM background_sessions")}

    def forget_hosts(self, hosts: Collection[int]) -> None:
        for host in hosts:
            self.db.write("DELETE FROM background_sessions WHERE host = ?", host)

    def stranded(self, ended_hosts: Collection[int]) -> list[Stranded]:
        rows = self.db.execute(
            "SELECT host, is_resuming, session, resumes, subagents FROM background_sessions"
        )
        return [Stranded(*rest) for host, is_resuming, *rest in rows if is_resuming or host in ended_hosts]


class Wait(Struct, frozen=True):
    """How a session's work has been put off."""

    delay: float = 0
    """By how many seconds its current turn is later than it would have been."""
    held_until: float = 0
    is_held: bool = False
    saved: dict[str, float] = {}
    """By currency, what its calls would have cost without the delays, less what they did cost."""


class Waits(Tables):
    schema = Schema(
        "waits",
        ("CREATE TABLE waits (session TEXT PRIMARY KEY, wait BLOB NOT NULL)",),
        limits={"waits": MAX_SESSIONS},
    )

    def save(self, session: str, wait: Wait) -> None:
        self.db.write("REPLACE INTO waits VALUES (?, ?)", session, msgspec.json.encode(wait))

    def of(self, session: str) -> Wait:
        return self.db.decoded(Wait, "SELECT wait FROM waits WHERE session = ?", session) or Wait()

    def saved(self) -> dict[str, float]:
        """Return what all sessions have saved, by currency."""
        amounts = "json_each(CAST(wait AS TEXT), '$.saved')"
        return dict(self.db.execute(f"SELECT key, sum(value) FROM waits, {amounts} GROUP BY key"))
