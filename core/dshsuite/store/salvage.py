"""Copies what can still be read of a damaged database into a new one."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dshsuite.store.database import connect, is_unwritable

LAST_ROWID = 2**63 - 1


def salvage(path: Path, fresh: sqlite3.Connection) -> None:
    """Copy the readable tables and rows into `fresh`. `Database.require` adds whatever is missing.

    Nothing is copied if the `versions` table is lost, as nobody could tell which migrations are still due.
    """
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    fresh.execute("BEGIN")
    with _ignoring_damage(), connect(path) as damaged:
        damaged.execute("PRAGMA writable_schema = ON")  # Goes on past an index whose table is gone.
        for name, definition in damaged.execute(query).fetchall():
            fresh.execute(definition)
            _copy_rows(damaged, fresh, name, has_rowid="WITHOUT ROWID" not in definition)
        if fresh.execute("UPDATE versions SET version = -abs(version)").rowcount:
            fresh.commit()
    fresh.rollback()


def _copy_rows(
    damaged: sqlite3.Connection, fresh: sqlite3.Connection, table: str, *, has_rowid: bool
) -> None:
    columns = ["rowid"] * has_rowid + [
        f'"{row[1]}"' for row in fresh.execute(f'PRAGMA table_info("{table}")')
    ]
    names, slots = ", ".join(columns), ", ".join("?" * len(columns))
    query = f'SELECT {names} FROM "{table}"'
    with _ignoring_damage():
        rows = _readable_rows(damaged, query) if has_rowid else damaged.execute(query)
        fresh.executemany(f'INSERT OR IGNORE INTO "{table}" ({names}) VALUES ({slots})', rows)


def _readable_rows(damaged: sqlite3.Connection, query: str) -> Iterator[Any]:
    """Yield the rows of `query`. At a damaged page, skip ever more row ids until rows can be read again."""
    after, jump = -1, 1
    while after < LAST_ROWID:
        with _ignoring_damage():
            for row in damaged.execute(f"{query} WHERE rowid > ? ORDER BY rowid", (after,)):
                after, jump = max(after, row[0]), 1
                yield row
            return
        after, jump = after + jump, jump + 1 + jump // 8


@contextmanager
def _ignoring_damage() -> Iterator[None]:
    """End the block quietly at damage. A full disk still raises, so the salvage is tried again later."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if is_unwritable(error):
            raise
