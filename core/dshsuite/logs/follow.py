"""Follow one session's log, reading only what was added since last time."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from typing import BinaryIO

from msgspec import Struct

from dshsuite.i18n import Phrase, phrase
from dshsuite.logs.events import MALFORMED, NEWEST_VERSION, Header, parse_event, parse_header
from dshsuite.logs.frames import DamagedLog, intact_end, read_batches, read_lines
from dshsuite.logs.skimming import skim
from dshsuite.logs.summary import Summary

_LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?")


class Log(Struct, array_like=True, gc=False):
    """How far a session's log has been read, and what it said. `follow` never changes one."""

    folder: str
    name: str
    inode: int
    summary: Summary
    size: int = -1
    modified: int = 0
    offset: int = 0
    next_seq: int | None = None
    lock_inode: int | None = None
    problem: Phrase | None = None
    is_cut_short: bool = False
    """Damage keeps the rest from being read."""

    @property
    def path(self) -> str:
        return f"{self.folder}{os.sep}{self.name}"


def newest_generation(folder: str) -> tuple[int, str] | None:
    """Return the version and path of the newest log in a session's folder. Older ones never count."""
    matches = filter(None, map(_LOG_NAME.fullmatch, os.listdir(folder)))  # noqa: PTH208 - runs for every session
    return max(((int(match[1] or 0), f"{folder}{os.sep}{match[0]}") for match in matches), default=None)


class LogFile(Struct, frozen=True, gc=False):
    """The newest log file in a session's folder, with its current status."""

    folder: str
    version: int
    path: str
    status: os.stat_result

    @classmethod
    def find(cls, folder: str) -> "LogFile | None":
        try:
            newest = newest_generation(folder)
            return cls(folder, *newest, os.stat(newest[1])) if newest else None  # noqa: PTH116
        except OSError:
            return None

    def is_unchanged_since(self, known: Log) -> bool:
        """Return whether this is the file that `known` was read from, unchanged."""
        now = self.path, self.status.st_ino, self.status.st_size, self.status.st_mtime_ns
        return now == (known.path, known.inode, known.size, known.modified)

    def read(self, known: Log | None) -> Log:
        """Read the file, or only what was added since `known`. Damage is noted in the result."""
        if self.version > NEWEST_VERSION:
            return self._unread(_too_new(self.version))
        try:
            with open(self.path, "rb") as file:  # noqa: PTH123
                if known and self._continues(known):
                    with suppress(DamagedLog):
                        return self._read_after(file, known)
                return self._read_after(file, self._unread())
        except DamagedLog as damage:
            return _cut_short(self._unread(), damage)
        except OSError as error:
            log = self._unread(phrase("the log cannot be read: {error}", error=error.strerror))
            log.size = -1  # Tried again at every sweep: a change of permissions leaves no other trace.
            return log

    def header(self) -> Header | None:
        """Read only the first line; None if it cannot be read."""
        with suppress(OSError, DamagedLog), open(self.path, "rb") as file:  # noqa: PTH123
            for batch, _end in read_batches(file, 0, compressed=self.path.endswith(".zstd")):
                return parse_header(batch.partition(b"\n")[0])
        return None

    def _continues(self, known: Log) -> bool:
        same_file = (known.path, known.inode) == (self.path, self.status.st_ino)
        return same_file and not known.is_cut_short and 0 < known.offset < self.status.st_size

    def _read_after(self, file: BinaryIO, known: Log) -> Log:
        """Read what follows `known`. Raise `DamagedLog` if it does not fit, as after a rewrite."""
        with suppress(DamagedLog):
            return self._read_to(self.status.st_size, file, known)
        end, damage = intact_end(file, known.offset, compressed=self.path.endswith(".zstd"))
        if damage and known.offset:
            raise damage
        log = self._read_to(end, file, known)
        return _cut_short(log, damage) if damage else log

    def _read_to(self, end: int, file: BinaryIO, known: Log) -> Log:
        log = self._with_status(copy(known))
        log.summary = known.summary.resumed()
        log.offset = end
        blocks = read_lines(file, known.offset, end, compressed=self.path.endswith(".zstd"))
        for number, lines in enumerate(filter(None, blocks)):
            if number == 0 and known.offset == 0:
                header = parse_header(lines.pop(0))
                if header.version > NEWEST_VERSION:
                    return self._unread(_too_new(header.version))
                log.summary = Summary.starting(header)
            elif number == 0 and not _follows(lines[0], known):
                raise DamagedLog("events are missing or repeated")
            _fold(log, lines)
        log.summary.meter.pack(time.time())
        return log

    def _unread(self, problem: Phrase | None = None) -> Log:
        header = Header(self.folder.rpartition(os.sep)[2])
        summary = Summary(header, updated_at=self.status.st_mtime)
        name = self.path.rpartition(os.sep)[2]
        return self._with_status(Log(self.folder, name, self.status.st_ino, summary, problem=problem))

    def _with_status(self, log: Log) -> Log:
        log.size, log.modified = self.status.st_size, self.status.st_mtime_ns
        with suppress(OSError):  # Never open this file: a lock of ours would keep DSH out.
            log.lock_inode = os.stat(f"{self.folder}{os.sep}session.lock").st_ino  # noqa: PTH116
        return log


def follow(folder: str, known: Log | None) -> Log | None:
    """Return the folder's log as it is now: `known` if nothing has changed, None if there is no log."""
    file = LogFile.find(folder)
    if file is None:
        return None
    return known if known and file.is_unchanged_since(known) else file.read(known)


def logs_by_session(logs: Mapping[str, Log]) -> dict[str, Log]:
    """Key the logs by session id. Where a session's folder was copied, its latest log counts."""
    found = {log.summary.header.id: log for log in logs.values()}
    if len(found) < len(logs):
        oldest_first = sorted(logs.values(), key=lambda log: (log.summary.updated_at, log.path))
        found = {log.summary.header.id: log for log in oldest_first}
    return found


def _follows(line: bytes, known: Log) -> bool:
    return known.next_seq is None or parse_event(line).seq in (known.next_seq, None)


def _cut_short(log: Log, damage: DamagedLog) -> Log:
    log.problem = phrase("the log is damaged after byte {offset}: {error}", offset=log.offset, error=damage)
    log.is_cut_short = True
    return log


def _too_new(version: int) -> Phrase:
    return phrase("log format {version} is newer than this dshsuite", version=version)


def _fold(log: Log, lines: list[bytes]) -> None:
    """Add the lines to the log's summary. A malformed line is flagged, and those after it still count."""
    summary, latest, seq = log.summary, 0.0, None
    for line in skim(summary, lines):
        try:
            event = summary.fold_line(line)
            latest, seq = event.time or latest, event.seq
        except MALFORMED as error:
            if line.strip():
                seq, log.problem = None, phrase("a line of the log was skipped: {error}", error=error)
    summary.updated_at = max(summary.updated_at, latest / 1000)
    log.next_seq = None if seq is None else seq + 1
