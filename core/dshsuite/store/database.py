"""A SQLite file that many processes share, with a migration history for each of its owners."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dshsuite.errors import Refusal
from dshsuite.home.files import locked
from dshsuite.i18n import _

BUSY_TIMEOUT = 2


@dataclass(frozen=True)
class Schema:
    """The tables of one owner. A released migration never changes: add another after it."""

    owner: str
    migrations: tuple[str, ...]
    """Each is SQL statements with `;` between them, and nowhere else."""


class Database:
    """Safe to share between threads: each gets its own connection."""

    def __init__(self, path: Path | None) -> None:
        """With no path the data lives in memory, for a home that cannot be written."""
        self.path = path
        self._local = threading.local()
        self._current: set[str] = set()
        self._generation = 0
        self._inode: int | None = None

    @property
    def connection(self) -> sqlite3.Connection:
        if getattr(self._local, "generation", None) != self._generation:
            address = self.path or f"file:/dshsuite-{id(self)}?vfs=memdb"
            connection = sqlite3.connect(address, BUSY_TIMEOUT, isolation_level=None, uri=not self.path)
            connection.execute("PRAGMA synchronous = NORMAL")
            self._local.connection, self._local.generation = connection, self._generation
            self._inode = self._inode or self._inode_now()
        return self._local.connection  # type: ignore[no-any-return]

    def execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def revision(self) -> int:
        """A number that changes when another connection commits. It also follows a replaced file."""
        if self.was_replaced():
            self._generation, self._inode, self._current = self._generation + 1, None, set()
        return int(self.value("PRAGMA data_version")) + (self._generation << 32)

    def was_replaced(self) -> bool:
        """Whether our connections hold a file that has since been deleted or set aside."""
        return self._inode is not None and self._inode != self._inode_now()

    def _inode_now(self) -> int | None:
        try:
            return self.path.stat().st_ino if self.path else None
        except OSError:
            return None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.connection.in_transaction:
            yield
            return
        # A plain BEGIN that reads and then writes fails at once if another writer came between.
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def require(self, schema: Schema) -> None:
        """Create or upgrade the tables of `schema`."""
        if schema.owner in self._current:
            return
        if self._pending(schema):
            if self.path is None:
                self._migrate(schema)
            else:
                # Entering WAL mode ignores the busy timeout, so processes take turns.
                with locked(self.path.with_suffix(".lock")):
                    self.execute("PRAGMA journal_mode = WAL")
                    self._migrate(schema)
        self._current.add(schema.owner)

    def _pending(self, schema: Schema) -> Sequence[str]:
        version = 0
        if self.value("SELECT 1 FROM sqlite_master WHERE name = 'versions'"):
            version = self.value("SELECT version FROM versions WHERE owner = ?", schema.owner) or 0
        if version > len(schema.migrations):
            raise Refusal(_("{path} was written by a newer dshsuite. Upgrade this one.", path=self.path))
        return schema.migrations[version:]

    def _migrate(self, schema: Schema) -> None:
        with self.transaction():
            self.execute("CREATE TABLE IF NOT EXISTS versions (owner TEXT PRIMARY KEY, version INTEGER)")
            for migration in self._pending(schema):
                for statement in migration.split(";"):  # executescript would commit half-way.
                    self.execute(statement)
            self.execute("REPLACE INTO versions VALUES (?, ?)", schema.owner, len(schema.migrations))


class Tables:
    """Base of the classes that own tables in a database."""

    schema: Schema

    def __init__(self, db: Database) -> None:
        db.require(self.schema)
        self.db = db
