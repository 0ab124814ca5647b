"""What has been read of each log, kept between runs.

Each row stands alone and is checked against its log before use, so any row may be lost, and any number of
processes may write.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from sys import intern
from zlib import crc32

import msgspec
from msgspec.structs import replace

from dshsuite.errors import Refusal
from dshsuite.logs.follow import Log
from dshsuite.store.database import Database, Schema, identity
from dshsuite.store.replacing import remove_database

_SCHEMA = Schema(
    "logs",
    ("CREATE TABLE logs (folder TEXT PRIMARY KEY, busy_at REAL NOT NULL, crc INTEGER, log BLOB NOT NULL)",),
)
_FAILURES = (sqlite3.Error, OSError, Refusal, UnicodeError)
_decode = msgspec.msgpack.Decoder(Log).decode


class LogCache:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._identity = ""

    @property
    def is_lost(self) -> bool:
        """The file that was loaded or saved to has been deleted or replaced."""
        return self._identity != identity(self._db.path)

    def load(self, busy_since: float = 0) -> dict[str, Log]:
        """Return the logs that were written since `busy_since` or have a turn open, by folder."""
        logs = {}
        try:
            self._open()
            for crc, packed in self._db.execute("SELECT crc, log FROM logs WHERE busy_at >= ?", busy_since):
                try:
                    if crc32(packed) == crc:
                        log = _with_shared_names(_decode(packed))
                        logs[log.folder] = log
                except (TypeError, msgspec.DecodeError):
                    continue
        except _FAILURES as error:
            self._discard_after(error)
        return logs

    def save(self, logs: Mapping[str, Log], changed: Iterable[str]) -> None:
        """Write the `changed` folders, or all if the file has to be made anew."""
        try:
            if self.is_lost:
                self._reconnect()
                changed = logs
            with self._db.transaction():
                for folder in changed:
                    self._write(folder, logs.get(folder))
        except _FAILURES as error:
            self._discard_after(error)

    def _write(self, folder: str, log: Log | None) -> None:
        if log is None:
            self._db.execute("DELETE FROM logs WHERE folder = ?", folder)
        else:
            busy_at = float("inf") if log.summary.turn_open else log.modified / 1e9
            packed = msgspec.msgpack.encode(log)
            self._db.execute("REPLACE INTO logs VALUES (?, ?, ?, ?)", folder, busy_at, crc32(packed), packed)

    def _open(self) -> None:
        self._identity = "unopened"
        self._db.require(_SCHEMA)
        self._identity = identity(self._db.path)

    def _reconnect(self) -> None:
        path, self._db = self._db.path, Database(self._db.path)
        if path and not path.exists():
            path.parent.mkdir(mode=0o700, exist_ok=True)
            remove_database(path)  # A write-ahead log that outlived its database would damage the new one.
        self._open()

    def _discard_after(self, error: Exception) -> None:
        """Delete the file if `error` says that it is damaged."""
        code = getattr(error, "sqlite_errorname", "")
        is_temporary = code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL"))
        if isinstance(error, sqlite3.Error) and not is_temporary and self._db.path:
            self._identity = "discarded"
            with suppress(*_FAILURES):
                remove_database(self._db.path)


def _with_shared_names(log: Log) -> Log:
    """Intern the names that sessions share. With 10,000 sessions, that saves 5% of the panel's memory."""
    summary = log.summary
    log.folder, log.name = intern(log.folder), intern(log.name)
    summary.provider, summary.model = intern(summary.provider), intern(summary.model)
    summary.header_model = intern(summary.header_model)
    summary.turn_ending = summary.turn_ending and intern(summary.turn_ending)
    if summary.header.cwd:
        summary.header = replace(summary.header, cwd=intern(summary.header.cwd))
    return log
