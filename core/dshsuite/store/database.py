"""A SQLite file that many processes share, with a migration history for each of its owners."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar, ParamSpec, Protocol, TypeVar

from msgspec import Struct, field, json

from dshsuite.errors import LockHeld, Refusal
from dshsuite.home.files import check_may_wait, locked, signature
from dshsuite.home.private import create_private
from dshsuite.i18n import _

ArgumentsT = ParamSpec("ArgumentsT")
DataT = TypeVar("DataT")

BUSY_TIMEOUT = 2
WAL_BYTES = 4_000_000
MAX_SESSIONS = 20_000
"""The row limit of tables that have one row for each session."""
PRUNED_AT_ONCE = 5_000


class Schema(Struct, frozen=True):
    """The tables of one owner. A released migration never changes: add another after it."""

    owner: str
    migrations: tuple[str, ...]
    """Each holds SQL statements separated by `;`. A `;` may appear nowhere else."""
    limits: Mapping[str, int] = field(default_factory=dict)
    """The row limit of each table that would otherwise grow for ever. The oldest rows are deleted first."""


def is_damage(error: BaseException) -> bool:
    return _code_of(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_locked(error: BaseException) -> bool:
    return isinstance(error, LockHeld) or _code_of(error) == sqlite3.SQLITE_BUSY


def is_unwritable(error: BaseException) -> bool:
    """Whether the disk is full, read-only or failing, or another process holds the file."""
    return _code_of(error) in (
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_READONLY,
    )


def _code_of(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def connect(path: Path, timeout: float = BUSY_TIMEOUT) -> closing[sqlite3.Connection]:
    """Open a connection that closes at the end of its `with` block."""
    create_private(path)
    return closing(sqlite3.connect(path, timeout, isolation_level=None, uri=True))


def replacement_path(path: Path) -> Path:
    """The path at which the replacement of a damaged file is built."""
    return path.with_suffix(".new")


def overwrite_marker(path: Path) -> Path:
    """The path of a file that grows whenever the database is replaced in place."""
    return path.with_suffix(".overwritten")


def identity(path: Path | None) -> str:
    """A string that changes when the database is replaced; empty if there is no file."""
    inode = signature(path).partition(":")[0] if path else ""
    return f"{inode}:{signature(overwrite_marker(path))}" if path and inode else ""


def wait_for_replacement(path: Path, timeout: float = BUSY_TIMEOUT) -> None:
    """Wait while the file is being replaced, or a connection could open the wrong write-ahead log."""
    if replacement_path(path).exists():
        with locked(path.with_suffix(".lock"), timeout):
            pass


class Rows(Protocol):
    """The part of a cursor that callers use."""

    @property
    def rowcount(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def fetchall(self) -> list[Any]: ...
    def fetchone(self) -> Any: ...


class Database:
    """A SQLite file. Threads may share it, as each gets its own connection."""

    def __init__(self, path: Path | None, timeout: float = BUSY_TIMEOUT) -> None:
        """With no path the data lives in memory, for a home that cannot be written."""
        self.path = path
        self.address = str(path or f"file:/dshsuite-{id(self)}?vfs=memdb")
        self._timeout = timeout
        self._local = threading.local()
        self._required: dict[str, Schema] = {}
        self._generation = 0
        self._identity = ""

    @property
    def connection(self) -> sqlite3.Connection:
        if getattr(self._local, "generation", None) != self._generation:
            self._local.connection, self._local.generation = self._connect(), self._generation
        return self._local.connection  # type: ignore[no-any-return]

    def _connect(self) -> sqlite3.Connection:
        if self.path:
            check_may_wait(self.path, self._timeout)
            wait_for_replacement(self.path, self._timeout)
            create_private(self.path)  # SQLite gives its other files the same mode.
        self._identity = self._identity or identity(self.path)
        connection = sqlite3.connect(self.address, self._timeout, isolation_level=None, uri=not self.path)
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")
        connection.execute("PRAGMA cache_size = -512")  # In KB. The system caches the file anyway.
        self._identity = self._identity or identity(self.path)
        return connection

    def execute(self, sql: str, *values: object) -> Rows:
        return self.connection.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, *values).fetchall()
        return rows[0][0] if rows else None

    def decoded(self, kind: type[DataT], sql: str, *values: object) -> DataT | None:
        """Return `value` decoded from JSON, or None if there is none."""
        stored = self.value(sql, *values)
        return json.decode(stored, type=kind) if stored else None

    def write(self, sql: str, *values: object) -> None:
        """Run one statement through `later`."""
        self.later(self.execute, sql, *values)

    def later(
        self, job: Callable[ArgumentsT, object], *args: ArgumentsT.args, **kwargs: ArgumentsT.kwargs
    ) -> None:
        """Run `job` in a transaction: at once, except in an engine, which does so on its writer's thread."""
        with self.transaction():
            job(*args, **kwargs)

    def expect(self, value: object, sql: str, *values: object) -> None:
        """In an engine, make `value(sql, *values)` return this value until the latest write is done."""

    def revision(self) -> int:
        """A number that changes when another connection commits. It also follows a replaced file."""
        self.follow_replacement()
        return int(self.value("PRAGMA data_version")) + (self._generation << 32)

    def follow_replacement(self) -> None:
        """Reconnect and migrate again if the file was deleted or replaced."""
        if self.was_replaced():
            schemas = list(self._required.values())
            self._generation, self._identity, self._required = self._generation + 1, "", {}
            for schema in schemas:
                self.require(schema)

    def was_replaced(self) -> bool:
        """Whether our connections hold a file that has since been deleted or replaced."""
        return bool(self._identity) and self._identity != identity(self.path)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block in a write transaction, or as part of the one that is open."""
        if self.connection.in_transaction:
            yield
            return
        # A plain BEGIN that reads and then writes fails at once if another writer came between.
        self.execute("BEGIN IMMEDIATE")
        with self.connection:
            yield

    def prune(self) -> None:
        """Delete the oldest rows of tables over their limits, in batches that do not block other writers."""
        for schema in list(self._required.values()):
            for table, limit in schema.limits.items():
                self.later(self._prune_table, table, limit)

    def _prune_table(self, table: str, limit: int) -> None:
        excess = self.value(f"SELECT count(*) FROM {table}") - limit
        if excess > 0:
            oldest = f"SELECT rowid FROM {table} ORDER BY rowid LIMIT ?"
            self.execute(f"DELETE FROM {table} WHERE rowid IN ({oldest})", min(excess, PRUNED_AT_ONCE))

    def require(self, schema: Schema) -> None:
        """Create, complete or upgrade the tables of `schema`."""
        if schema.owner in self._required:
            return
        if self._version(schema) != len(schema.migrations):
            if self.path is None:
                self._migrate(schema)
            else:
                # Entering WAL mode ignores the busy timeout, so processes take turns.
                with locked(self.path.with_suffix(".lock"), self._timeout):
                    self.execute("PRAGMA journal_mode = WAL")
                    self._migrate(schema)
        self._required[schema.owner] = schema

    def _version(self, schema: Schema) -> int:
        """Return how many migrations have run. After a salvage it is negative: tables may be missing."""
        version = 0
        if self._has("versions"):
            version = self.value("SELECT version FROM versions WHERE owner = ?", schema.owner) or 0
        if abs(version) > len(schema.migrations):
            raise Refusal(_("{path} was written by a newer dshsuite. Upgrade this one.", path=self.path))
        return version

    def _migrate(self, schema: Schema) -> None:
        with self.transaction():
            self.execute("CREATE TABLE IF NOT EXISTS versions (owner TEXT PRIMARY KEY, version INTEGER)")
            version = self._version(schema)
            if version < 0:
                for name, definition in _definitions(schema.migrations[:-version]):
                    if not self._has(name):
                        self.execute(definition)
            for migration in schema.migrations[abs(version) :]:
                for statement in migration.split(";"):  # executescript would commit half-way.
                    self.execute(statement)
            self.execute("REPLACE INTO versions VALUES (?, ?)", schema.owner, len(schema.migrations))

    def _has(self, name: str) -> bool:
        return bool(self.value("SELECT 1 FROM sqlite_master WHERE name = ?", name))


def _definitions(migrations: Sequence[str]) -> list[tuple[str, str]]:
    """Return the name and SQL of each table, index and view that these migrations create."""
    with closing(sqlite3.connect(":memory:")) as model:
        model.executescript(";".join(migrations))
        query = "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY type != 'table'"
        return model.execute(query).fetchall()


class Tables:
    """Base of the classes that own tables in a database."""

    schema: Schema
    forget: ClassVar[Mapping[str, str | None]] = {}
    """When a session is deleted, so are its rows in every table with a `session` column. This maps a table
    to a statement to run instead, or to None to keep its rows. A statement takes the session's id, and may
    return the paths, relative to `suite`, of files to delete too."""

    def __init__(self, db: Database) -> None:
        db.require(self.schema)
        self.db = db
