"""The files that are kept for each session, outside the database."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec import Struct

from dshsuite.errors import LockHeld
from dshsuite.features.retention.census import root_holding
from dshsuite.home import Home
from dshsuite.home.files import read_json
from dshsuite.home.locks import is_held
from dshsuite.home.paths import adapter_file
from dshsuite.store.recovery import set_aside_copies
from dshsuite.store.replacing import remove_database

GRACE_SECONDS = 7 * 86_400
"""How long the files of a session with no log are kept. A new session has none yet."""


class _Run(Struct):
    session: str


class _Comparison(Struct):
    runs: list[_Run]


def delete_session_files(home: Home, session: str) -> None:
    name, settings = quote(session, safe=""), home.session_config(session)
    for folder in (*_adapter_folders(home), home.cache / "progress"):
        adapter_file(folder, session).unlink(missing_ok=True)
    (home.suite / "graded" / f"{name}.json").unlink(missing_ok=True)
    for stored in home.background.glob(f"storages/**/{name}.json"):  # Left if its keeper was killed.
        stored.unlink(missing_ok=True)
    settings.unlink(missing_ok=True)
    (home.suite / "last-good" / settings.relative_to(home.suite)).unlink(missing_ok=True)


def delete_shared_files(home: Home, sessions: Collection[str]) -> None:
    """Delete the cached indexes, and the comparisons and damaged databases that hold these sessions."""
    _delete_comparisons(home, sessions)
    for index in {part.with_suffix(".db") for part in home.cache.glob("*.db*")}:
        with suppress(OSError, sqlite3.Error, LockHeld):  # Whoever holds it drops the session by itself.
            remove_database(index)
    for copy in set_aside_copies(home.state_file):
        parts = list(copy.parent.glob(f"{copy.name}*"))
        content = b"".join(part.read_bytes() for part in parts)
        if any(session.encode() in content for session in sessions):
            for part in parts:
                part.unlink(missing_ok=True)


def prune_unlogged(home: Home, logged: Collection[str], now: float) -> None:
    """Delete the adapter's old files of sessions of which no log was ever seen."""
    files = {path: unquote(path.stem) for folder in _adapter_folders(home) for path in folder.glob("*.json")}
    if not any(session in logged for session in files.values()):
        return  # This DSH may keep no logs that we can read.
    unlogged = [path for path, session in files.items() if session not in logged]
    for path in _older_than(now - GRACE_SECONDS, unlogged):
        path.unlink(missing_ok=True)


def _delete_comparisons(home: Home, deleted: Collection[str]) -> None:
    """A comparison holds the task of its runs, so it goes with the last of their logs."""
    for file in home.comparisons.glob("*.json"):
        comparison = read_json(file, _Comparison)
        sessions = {run.session for run in comparison.runs} if comparison else set()
        if sessions.isdisjoint(deleted) or is_held(file.with_suffix(".lock")):
            continue
        if not any(root_holding(home, session) for session in sessions):
            for part in file.parent.glob(f"{file.stem}.*"):
                part.unlink(missing_ok=True)


def _adapter_folders(home: Home) -> tuple[Path, ...]:
    return home.origins, home.workers, home.gaps


def _older_than(moment: float, files: list[Path]) -> Iterator[Path]:
    for path in files:
        with suppress(OSError):
            if path.stat().st_mtime < moment:
                yield path
