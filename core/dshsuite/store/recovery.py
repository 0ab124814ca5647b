"""A damaged `state.db` is set aside, and whatever can still be read of it goes into a new one."""

import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dshsuite.errors import Refusal
from dshsuite.home.files import LOCK_TIMEOUT, locked
from dshsuite.store.database import (
    BUSY_TIMEOUT,
    Database,
    Rows,
    await_successor,
    connect,
    draft_of,
    is_damage,
)
from dshsuite.store.salvage import salvage

KEPT_COPIES = 5
_COMPANIONS = ("-wal", "-shm", "")


def set_aside_copies(path: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path.parent.glob(f"{path.stem}-damaged-*{path.suffix}"))


def suspect(path: Path) -> None:
    """Have the next `open_sound` read every page."""
    with suppress(OSError):
        _suspicion(path).touch()


def _suspicion(path: Path) -> Path:
    return path.with_suffix(".suspect")


def open_sound(path: Path, *, thorough: bool = False, patience: float = LOCK_TIMEOUT) -> Database:
    """Open the database, after replacing it if it is damaged. `thorough` reads every page."""
    await_successor(path, patience)
    thorough = thorough or _suspicion(path).exists()
    if _is_damaged(path, thorough, patience):
        with locked(path.with_suffix(".lock"), patience):
            if _is_damaged(path, thorough, patience):  # Unless another process was quicker.
                _replace(path)
    if thorough:
        with suppress(OSError):
            _suspicion(path).unlink()
    return Database(path)


class MendingDatabase(Database):
    """For panels and the CLI, which carry on where an engine would be restarted."""

    def execute(self, sql: str, *values: object) -> Rows:
        is_part = False
        try:
            is_part = self.connection.in_transaction
            return _Fetched(super().execute(sql, *values))
        except sqlite3.Error as error:
            if is_part or self.path is None or not is_damage(error):
                raise
            with suppress(OSError, Refusal):  # Then the statement fails as before.
                open_sound(self.path, thorough=True)
        self.follow_replacement()
        return _Fetched(super().execute(sql, *values))


class _Fetched(list[Any]):
    """Rows that were read at once, as a cursor meets damage only when it gets there."""

    def __init__(self, cursor: Rows) -> None:
        super().__init__(cursor)
        self.rowcount = cursor.rowcount

    def fetchall(self) -> list[Any]:
        return self

    def fetchone(self) -> Any:
        return self[0] if self else None


def _is_damaged(path: Path, thorough: bool, patience: float) -> bool:
    try:
        with connect(path, min(patience, BUSY_TIMEOUT)) as connection:
            query = "PRAGMA quick_check(1)" if thorough else "SELECT 'ok', count(*) FROM sqlite_master"
            return bool(connection.execute(query).fetchall()[0][0] != "ok")
    except sqlite3.Error as error:
        return is_damage(error)
    except UnicodeDecodeError:
        return True


def _replace(path: Path) -> None:
    aside = path.with_stem(f"{path.stem}-damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    draft = draft_of(path)
    draft.unlink(missing_ok=True)
    with connect(draft) as fresh:
        salvage(path, fresh)
        fresh.execute("PRAGMA journal_mode = WAL")
    for suffix in _COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    draft.replace(path)
    for copy in set_aside_copies(path)[:-KEPT_COPIES]:
        for suffix in _COMPANIONS:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
