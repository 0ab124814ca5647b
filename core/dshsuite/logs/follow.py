"""Follow one session's log, reading only what was added since last time."""

import os
import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import msgspec
from msgspec import Struct

from dshsuite.i18n import Phrase, phrase
from dshsuite.logs.events import NEWEST_VERSION, Header, parse_events, parse_header
from dshsuite.logs.frames import DamagedLog, read_batches
from dshsuite.logs.summary import Summary

_LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?")


class Log(Struct):
    """How far a session's log has been read, and what it said."""

    path: str
    inode: int
    summary: Summary
    size: int = -1
    modified: int = 0
    offset: int = 0
    next_seq: int | None = None
    lock_inode: int | None = None
    problem: Phrase | None = None


class _Rewritten(Exception):
    """Events are missing or repeated at the point where we stopped."""


def newest_generation(folder: str) -> tuple[int, str] | None:
    """The version and path of the only file in a session's folder that counts."""
    matches = filter(None, map(_LOG_NAME.fullmatch, os.listdir(folder)))  # noqa: PTH208 - runs for every session
    return max(((int(match[1] or 0), f"{folder}{os.sep}{match[0]}") for match in matches), default=None)


def follow(folder: str, known: Log | None) -> Log | None:
    """The folder's log as it is now: `known` itself if nothing has changed, None if there is no log."""
    try:
        if (newest := newest_generation(folder)) is None:
            return None
        version, path = newest
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    same_file = known and (known.path, known.inode) == (path, status.st_ino)
    if known and same_file and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
        return known
    if known and same_file and status.st_size >= known.offset and not known.problem:
        with suppress(_Rewritten):
            return _read(deepcopy(known), version, status)
    unread = Summary(Header(Path(folder).name), updated_at=status.st_mtime)
    return _read(Log(path, status.st_ino, unread), version, status)


def _read(log: Log, version: int, status: os.stat_result) -> Log:
    log.size, log.modified = status.st_size, status.st_mtime_ns
    with suppress(OSError):  # Looked at, never opened: any lock of ours would keep DSH out.
        log.lock_inode = Path(log.path).with_name("session.lock").stat().st_ino
    if version > NEWEST_VERSION:
        log.problem = phrase("log format {version} is newer than this dshsuite", version=version)
        return log
    try:
        _read_new_batches(log)
    except (
        DamagedLog,
        OSError,
        msgspec.DecodeError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
    ) as error:
        log.problem = phrase(
            "the log is damaged after byte {offset}: {error}", offset=log.offset, error=error
        )
    return log


def _read_new_batches(log: Log) -> None:
    expected = log.next_seq
    with Path(log.path).open("rb") as file:
        for batch, offset in read_batches(file, log.offset, compressed=log.path.endswith(".zstd")):
            if log.offset == 0:
                first, _newline, batch = batch.partition(b"\n")
                header = parse_header(first)
                log.summary = Summary(header, updated_at=header.created_at / 1000)
            for event in parse_events(batch):
                if expected is not None and event.seq not in (expected, None):
                    raise _Rewritten
                expected = None
                log.next_seq = None if event.seq is None else event.seq + 1
                log.summary.fold(event)
            log.offset = offset
