"""Where each session's log was seen, and the removal of a session's rows from all tables."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import ClassVar

from dshsuite.home import Home
from dshsuite.store.database import Database, Schema, Tables, connect

_WITH_SESSIONS = (
    "SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns"
    " WHERE tables.type = 'table' AND columns.name = 'session'"
)


class SeenLogs(Tables):
    schema = Schema("retention", ("CREATE TABLE seen_logs (session TEXT PRIMARY KEY, root TEXT NOT NULL)",))
    forget: ClassVar = {"seen_logs": None}  # Deleted last, so that an interrupted removal is repeated.

    def roots(self) -> dict[str, str]:
        """Return the folder of logs in which each session was last seen."""
        return dict(self.db.execute("SELECT session, root FROM seen_logs"))

    def note(self, roots: Mapping[str, str]) -> None:
        for session, root in roots.items():
            self.db.execute("REPLACE INTO seen_logs VALUES (?, ?)", session, root)

    def drop(self, sessions: Collection[str]) -> None:
        for session in sessions:
            self.db.execute("DELETE FROM seen_logs WHERE session = ?", session)


def delete_session_rows(db: Database, home: Home, session: str) -> None:
    """Delete a session from every table, as `Tables.forget` describes."""
    own = {table: sql for kind in Tables.__subclasses__() for table, sql in kind.forget.items()}
    existing = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    statements = [sql for table, sql in own.items() if sql and table in existing]
    for (table,) in db.execute(_WITH_SESSIONS).fetchall():
        if table not in own:
            statements.append(f"DELETE FROM {table} WHERE session = ?")
    for sql in statements:
        for (file,) in db.execute(sql, session).fetchall():
            if file:
                (home.suite / file).unlink(missing_ok=True)


def erase_deleted_rows(path: Path, *, rewrite: bool) -> bool:
    """Empty the write-ahead log, which still holds deleted rows. Returns False if a reader prevented that.

    With `rewrite` the whole file is written afresh first, as copies of moved rows stay in unused space.
    """
    with connect(path) as connection:
        if rewrite:
            connection.execute("VACUUM")
        is_blocked, *_pages = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not is_blocked
