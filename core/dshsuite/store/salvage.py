"""Copies what can still be read of a damaged database into a new one."""

import re
import shutil
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from dshsuite.store.database import connect, is_unwritable

HEADER_BYTES = 100
LAST_ROWID = 2**63 - 1

_INNER_PAGE, _LEAF_PAGE = 0x05, 0x0D
_DEFINITION = re.compile(rb"table(\w{1,64})\1.{1,4}CREATE TABLE \1\b", re.DOTALL)
"""A row of `sqlite_master`, as it lies in a page."""


def salvage(path: Path, fresh: sqlite3.Connection) -> None:
    """`fresh` gets the readable tables and rows. `Database.require` adds whatever is missing."""
    if _copy_tables(path, fresh):
        return
    folder = path.with_suffix(".salvage")  # A fixed name, so that a killed attempt leaves nothing for good.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        for file in filter(Path.exists, (path, Path(f"{path}-wal"))):
            shutil.copy(file, folder)
        _mend_first_page(folder / path.name)
        _copy_tables(folder / path.name, fresh)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _copy_tables(path: Path, fresh: sqlite3.Connection) -> bool:
    query = "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    fresh.execute("BEGIN")
    with _up_to_the_damage(), connect(path) as damaged:
        damaged.execute("PRAGMA writable_schema = ON")  # Goes on past an index whose table is gone.
        tables = dict(damaged.execute(query))
        for name, definition in tables.items():
            fresh.execute(definition)
            _copy_rows(damaged, fresh, name, has_rowid="WITHOUT ROWID" not in definition)
        if "versions" in tables:
            fresh.execute("UPDATE versions SET version = -abs(version)")
        fresh.execute("COMMIT")
        return bool(tables)
    fresh.rollback()
    return False


def _copy_rows(
    damaged: sqlite3.Connection, fresh: sqlite3.Connection, table: str, *, has_rowid: bool
) -> None:
    columns = ["rowid"] * has_rowid + [
        f'"{row[1]}"' for row in fresh.execute(f'PRAGMA table_info("{table}")')
    ]
    names, slots = ", ".join(columns), ", ".join("?" * len(columns))
    query = f'SELECT {names} FROM "{table}"'
    with _up_to_the_damage():
        rows = _readable(damaged, query) if has_rowid else damaged.execute(query)
        fresh.executemany(f'INSERT OR IGNORE INTO "{table}" ({names}) VALUES ({slots})', rows)


def _readable(damaged: sqlite3.Connection, query: str) -> Iterator[Any]:
    """At each damaged page it jumps ahead, further and further, until rows come again."""
    after, jump = -1, 1
    while after < LAST_ROWID:
        with _up_to_the_damage():
            for row in damaged.execute(f"{query} WHERE rowid > ? ORDER BY rowid", (after,)):
                after, jump = max(after, row[0]), 1
                yield row
            return
        after, jump = after + jump, jump + 1 + jump // 8


def _mend_first_page(path: Path) -> None:
    """It holds the header, which is the same in all our files, and the way to the tables' definitions."""
    with closing(sqlite3.connect(":memory:")) as model:
        model.execute("CREATE TABLE any (thing)")
        header, (size,) = (
            bytearray(model.serialize()[:HEADER_BYTES]),
            model.execute("PRAGMA page_size").fetchone(),
        )
    header[28:32] = bytes(4)  # With no count of pages, SQLite goes by the size of the file.
    with path.open("r+b") as file:
        file.seek(size)
        pages = enumerate(iter(partial(file.read, size), b""), 2)
        leaves = [number for number, page in pages if page[0] == _LEAF_PAGE and _DEFINITION.search(page)]
        file.seek(0)
        file.write(header + _inner_page(leaves, size) if leaves else header)


def _inner_page(children: list[int], size: int) -> bytes:
    """The first page, less the header, as the parent of these."""
    *others, last = children
    cells = b"".join(struct.pack(">IB", child, 0) for child in others)  # A full scan ignores the keys.
    start = size - len(cells)
    head = struct.pack(
        f">BHHHBI{len(others)}H", _INNER_PAGE, 0, len(others), start, 0, last, *range(start, size, 5)
    )
    return head.ljust(start - HEADER_BYTES, b"\0") + cells


@contextmanager
def _up_to_the_damage() -> Iterator[None]:
    """A full disk is no reason to give rows up: the damaged file then stays until there is room."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if is_unwritable(error):
            raise
