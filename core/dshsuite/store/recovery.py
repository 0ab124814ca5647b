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
    connect,
    is_damage,
    replacement_path,
    wait_for_replacement,
)
from dshsuite.store.replacing import files_of, overwrite
from dshsuite.store.salvage import salvage

KEPT_COPIES = 5


def set_aside_copies(path: Path) -> list[Path]:
    """Return the damaged files that were set aside, oldest first."""
    return sorted(path.parent.glob(f"{path.stem}-damaged-*{path.suffix}"))


def mark_suspect(path: Path) -> None:
    """Make the next `open_repaired` check every page."""
    with suppress(OSError):
        _suspect_marker(path).touch()


def _suspect_marker(path: Path) -> Path:
    return path.with_suffix(".suspect")


def open_repaired(path: Path, *, thorough: bool = False, timeout: float = LOCK_TIMEOUT) -> Database:
    """Open the database, after replacing it if it is damaged. `thorough` reads every page."""
    wait_for_replacement(path, timeout)
    thorough = thorough or _suspect_marker(path).exists()
    if _is_damaged(path, thorough, timeout):
        with locked(path.with_suffix(".lock"), timeout):
            if _is_damaged(path, thorough, timeout):  # Unless another process was quicker.
                _replace(path)
    if thorough:
        with suppress(OSError):
            _suspect_marker(path).unlink()
    return Database(path)


class SelfRepairingDatabase(Database):
    """Repairs the file when a statement meets damage, and runs it again. An engine restarts instead."""

    def execute(self, sql: str, *values: object) -> Rows:
        in_transaction = False
        try:
            in_transaction = self.connection.in_transaction
            return _FetchedRows(super().execute(sql, *values))
        except sqlite3.Error as error:
            if in_transaction or self.path is None or not is_damage(error):
                raise
            with suppress(OSError, Refusal):  # Then the statement fails as before.
                open_repaired(self.path, thorough=True)
        self.follow_replacement()
        return _FetchedRows(super().execute(sql, *values))


class _FetchedRows(list[Any]):
    """A cursor's rows, all read at once so that damage is raised inside `execute`."""

    def __init__(self, cursor: Rows) -> None:
        super().__init__(cursor)
        self.rowcount = cursor.rowcount

    def fetchall(self) -> list[Any]:
        return self

    def fetchone(self) -> Any:
        return self[0] if self else None


def _is_damaged(path: Path, thorough: bool, timeout: float) -> bool:
    try:
        with connect(path, min(timeout, BUSY_TIMEOUT)) as connection:
            query = "PRAGMA quick_check(1)" if thorough else "SELECT 'ok', count(*) FROM sqlite_master"
            return bool(connection.execute(query).fetchall()[0][0] != "ok")
    except sqlite3.Error as error:
        return is_damage(error)
    except UnicodeDecodeError:
        return True


def _replace(path: Path) -> None:
    """Set the damaged file aside, and put a new one with its readable rows in its place."""
    aside = path.with_stem(f"{path.stem}-damaged-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    draft = replacement_path(path)
    draft.unlink(missing_ok=True)
    with connect(draft) as fresh:
        salvage(path, fresh)
        fresh.execute("PRAGMA journal_mode = WAL")
    try:
        for file, kept in zip(files_of(path), files_of(aside), strict=True):
            with suppress(FileNotFoundError):
                file.rename(kept)
    except PermissionError:  # On Windows, it is held open.
        for suffix in ("-wal", ""):
            with suppress(FileNotFoundError):
                Path(f"{aside}{suffix}").write_bytes(Path(f"{path}{suffix}").read_bytes())
        overwrite(path)
    else:
        draft.replace(path)
    for copy in set_aside_copies(path)[:-KEPT_COPIES]:
        for file in files_of(copy):
            file.unlink(missing_ok=True)
