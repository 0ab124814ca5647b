"""Every session of a home, kept in a cache so that no log is read twice."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from dshsuite.logs.follow import Log, follow
from dshsuite.store.database import Database, Schema, Tables

INDEX_FILE = "index-1.db"
"""The number rises with any change to what is read, so that old totals are never trusted."""

BATCH_SECONDS = 0.25
NEW_FOLDER_SECONDS = 5
"""A session's folder appears a moment before its log."""

Progress = Callable[[int, int], None]


class LogIndex(Tables):
    schema = Schema("logs", ("CREATE TABLE logs (folder TEXT PRIMARY KEY, log BLOB NOT NULL)",))

    def __init__(self, db: Database, root: Path) -> None:
        super().__init__(db)
        decode = msgspec.msgpack.Decoder(Log).decode
        self.logs: dict[str, Log] = {folder: decode(log) for folder, log in db.execute("SELECT * FROM logs")}
        self._root = root
        self._projects: dict[str, int] = {}

    def sweep(self, progress: Progress | None = None) -> bool:
        """Look at every session. Returns whether anything changed."""
        self._projects.clear()
        return self.update(dict.fromkeys([*self._folders_of_changed_projects(), *self.logs]), progress)

    def glance(self, active: Iterable[str]) -> bool:
        """Look only at the `active` folders and at new ones. Returns whether anything changed."""
        new = [folder for folder in self._folders_of_changed_projects() if folder not in self.logs]
        return self.update([*active, *new])

    def update(self, folders: Iterable[str], progress: Progress | None = None) -> bool:
        folders, changed, unsaved, saved_at = list(folders), False, [], time.monotonic()
        for done, folder in enumerate(folders, 1):
            known = self.logs.get(folder)
            if (log := follow(folder, known)) is not known:
                if log:
                    self.logs[folder] = log
                else:
                    del self.logs[folder]
                unsaved.append(folder)
                changed = True
            if unsaved and time.monotonic() - saved_at > BATCH_SECONDS:
                self._save(unsaved)
                unsaved, saved_at = [], time.monotonic()
                if progress:
                    progress(done, len(folders))
        if unsaved:
            self._save(unsaved)
        return changed

    def _folders_of_changed_projects(self) -> list[str]:
        folders = []
        for project in _subfolders(self._root):
            with suppress(OSError):
                status = project.stat()
                if self._projects.get(project.path) != status.st_mtime_ns:
                    folders += _subfolders(project.path)
                    if time.time() - status.st_mtime > NEW_FOLDER_SECONDS:
                        self._projects[project.path] = status.st_mtime_ns
        return [folder.path for folder in folders]

    def _save(self, folders: list[str]) -> None:
        with suppress(sqlite3.Error), self.db.transaction():  # It is only a cache.
            for folder in folders:
                if log := self.logs.get(folder):
                    self.db.execute("REPLACE INTO logs VALUES (?, ?)", folder, msgspec.msgpack.encode(log))
                else:
                    self.db.execute("DELETE FROM logs WHERE folder = ?", folder)


def _subfolders(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return [entry for entry in entries if entry.is_dir()]
    except OSError:
        return []
