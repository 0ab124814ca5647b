"""An engine's access to `state.db`: it reads directly, and writes on a background thread."""

import asyncio
import logging
import sqlite3
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from dshsuite.errors import LockHeld
from dshsuite.home.files import ENGINE_LOCK_TIMEOUT, lock_held
from dshsuite.store.database import ArgumentsT, Database, Schema, connect, is_unwritable
from dshsuite.store.recovery import open_repaired
from dshsuite.store.writer import Writer

log = logging.getLogger(__name__)

ResultT = TypeVar("ResultT")

MIGRATION_TIMEOUT = 0.02
"""How long a migration waits for a lock before it is left to the writer."""
OPEN_TIMEOUT = 0.5
"""How long a start waits while another process opens, closes or repairs the file. Later reads never wait."""
FLUSH_SECONDS = 1
MAX_BACKLOG = 100_000


class EngineDatabase(Database):
    """Only the writer's thread may write. All other connections are read-only, and no lock holds them up.

    While another process keeps the file from being repaired or migrated, reads use a migrated copy in memory.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, OPEN_TIMEOUT)
        self.on_failure: Callable[[str, BaseException], None] = lambda _where, _error: None
        """Called on the loop when a write that nobody awaits fails, unless the disk is the cause."""
        self._path = path
        self._loop = asyncio.get_running_loop()
        self._file = Database(path)
        self._preparations: deque[Callable[[], object]] = deque()
        """What the writer must do to the file before it can be used."""
        self._copy: Database | None = None
        self._expected: dict[tuple[str, tuple[object, ...]], tuple[object, Future[Any]]] = {}
        """By query, the value that it will give once a write is done."""
        self._writer = Writer(self._file, self._prepare_file)
        self._latest: Future[Any] = Future()
        self._latest.set_result(None)
        if not _succeeds(partial(open_repaired, path, timeout=OPEN_TIMEOUT)):
            self._copy = Database(None)
            self._postpone(partial(open_repaired, path))

    @property
    def is_written(self) -> bool:
        """Whether every job given to `later` has finished."""
        return self._latest.done()

    def await_written(self, seconds: float) -> bool:
        """Block until `is_written` or for `seconds`, and return `is_written`."""
        return bool(wait([self._latest], seconds).done)

    async def flush(self) -> None:
        """Wait for the writes so far, but only briefly, so that a lock cannot hold up a turn."""
        await asyncio.to_thread(self.await_written, FLUSH_SECONDS)

    @property
    def connection(self) -> sqlite3.Connection:
        if self._writer.is_current_thread:
            return self._file.connection
        copy = self._copy
        return copy.connection if copy and self._preparations else super().connection

    def _connect(self) -> sqlite3.Connection:
        connection = super()._connect()
        connection.execute("PRAGMA query_only = ON")
        return connection

    def later(
        self, job: Callable[ArgumentsT, object], *args: ArgumentsT.args, **kwargs: ArgumentsT.kwargs
    ) -> None:
        if self._writer.is_current_thread:
            job(*args, **kwargs)
        elif self._writer.backlog < MAX_BACKLOG:
            self._latest = self._writer.submit(partial(job, *args, **kwargs))
            self._latest.add_done_callback(partial(self._report, getattr(job, "__qualname__", "a write")))
        else:
            log.warning("A record was dropped, as too many wait for %s", self._path)

    async def commit(
        self, job: Callable[ArgumentsT, ResultT], *args: ArgumentsT.args, **kwargs: ArgumentsT.kwargs
    ) -> ResultT:
        """Like `later`, but wait until the job is committed, and return its result or raise its error.

        This waits for other processes, so it is for commands and tools, never for a step.
        """
        future = self._writer.submit(partial(job, *args, **kwargs))
        done: asyncio.Future[ResultT] = asyncio.wrap_future(future)
        try:
            await asyncio.wait([done], timeout=ENGINE_LOCK_TIMEOUT)
        finally:
            is_withdrawn = future.cancel()
        if is_withdrawn:
            raise lock_held(self._path)
        return await done

    def expect(self, value: object, sql: str, *values: object) -> None:
        if not self._writer.is_current_thread:
            self._expected = {key: entry for key, entry in self._expected.items() if not entry[1].done()}
            self._expected[sql, values] = value, self._latest

    def value(self, sql: str, *values: object) -> Any:
        expected = self._expected.get((sql, values))
        if expected is None or expected[1].done() or self._writer.is_current_thread:
            return super().value(sql, *values)
        return expected[0]

    def require(self, schema: Schema) -> None:
        if schema.owner in self._required:
            return
        if self._writer.is_current_thread:
            self._file.require(schema)
            return
        if self._preparations or not _succeeds(partial(self._migrate_now, schema)):
            self._copy = self._copy or self._copy_file()
            self._copy.require(schema)
            self._postpone(partial(self._file.require, schema))
        self._required[schema.owner] = schema

    def _migrate_now(self, schema: Schema) -> None:
        if self._version(schema) != len(schema.migrations):
            Database(self._path, MIGRATION_TIMEOUT).require(schema)

    def _copy_file(self) -> Database:
        """Return a copy in memory, which is empty if the file cannot even be read."""
        copy = Database(None)
        copy.execute("SELECT 1")  # It lasts as long as a connection to it.
        with suppress(sqlite3.OperationalError), connect(self._path, MIGRATION_TIMEOUT) as file:
            file.execute("VACUUM INTO ?", (copy.address,))
        return copy

    def _postpone(self, preparation: Callable[[], object]) -> None:
        self._preparations.append(preparation)
        self.later(lambda: None)  # The writer does the preparations before any job.

    def _prepare_file(self) -> None:
        while self._preparations:
            self._preparations[0]()
            self._preparations.popleft()
            self._call_on_loop(self._drop_copy)

    def _drop_copy(self) -> None:
        if not self._preparations:
            self._copy = None

    def _report(self, where: str, write: Future[Any]) -> None:
        error = write.exception()
        if error and is_unwritable(error):
            log.warning("A record was not written: %s", error)
        elif error:
            self._call_on_loop(partial(self.on_failure, where, error))

    def _call_on_loop(self, callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # The loop has ended.
            self._loop.call_soon_threadsafe(callback)


def _succeeds(attempt: Callable[[], object]) -> bool:
    """Run `attempt`, and return False if a lock or the disk prevented it."""
    try:
        attempt()
    except (LockHeld, OSError):
        return False
    except sqlite3.Error as error:
        if not is_unwritable(error):
            raise
        return False
    return True
