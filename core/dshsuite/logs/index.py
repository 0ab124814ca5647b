"""Every session of a home, kept in a cache so that no byte of a log is read twice."""

import os
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable
from contextlib import closing, suppress
from pathlib import Path
from sys import intern

from dshsuite.home import Home
from dshsuite.home.log_roots import log_roots
from dshsuite.logs.cache import LogCache
from dshsuite.logs.events import NEWEST_VERSION
from dshsuite.logs.follow import Log, LogFile, follow
from dshsuite.store.database import Database

INDEX_FILE = "index-9.db"
"""The number rises with any change to what is read, so that old totals are never trusted."""

PROGRESS_SECONDS = 0.25
SAVE_SECONDS = 5
NEW_FOLDER_SECONDS = 5
"""A session's folder appears a moment before its log."""
PARALLEL_BYTES = 8_000_000
"""Below this many unread bytes, a process pool is not worth starting."""
MAX_PROCESSES = 4

Progress = Callable[[int, int], None]


class LogIndex:
    """The summaries of a home's session logs. Safe to share between threads."""

    def __init__(self, db: Database, home: Home, since: float = 0) -> None:
        """Logs that were last written before `since` stay in `unread` until `include` asks for them."""
        self.unread: dict[str, LogFile] = {}
        self._since = since
        self._cache = LogCache(db)
        self._home = home
        self._lock = threading.RLock()
        self._logs: dict[str, Log] | None = None
        self._projects: dict[str, tuple[int | None, set[str]]] = {}
        self._unsaved: set[str] = set()
        self._saved_at = 0.0

    @property
    def logs(self) -> dict[str, Log]:
        """The logs by folder. A change gives a new dictionary, and leaves this one as it is."""
        if self._logs is None:
            with self._lock:
                if self._logs is None:
                    self._logs = self._load()
        return self._logs

    def sweep(self, progress: Progress | None = None, *, parallel: bool = False) -> bool:
        """Look at every session. Returns whether anything changed.

        `parallel` lets a long read use other processes, which only a program without threads may start.
        """
        with self._lock:
            self._projects.clear()
            folders = self._new_and_gone_folders().union(self.logs, self.unread)
            changed = self._update(folders, self._since, progress, parallel)
            self.save()
            return changed

    def glance(self, active: Iterable[str], progress: Progress | None = None) -> bool:
        """Look only at the `active` folders, and at new or deleted ones. Returns whether anything changed."""
        with self._lock:
            changed = self._update(self._new_and_gone_folders().union(active), self._since, progress)
            if time.monotonic() - self._saved_at > SAVE_SECONDS:
                self.save()
            return changed

    def folders_named(self, names: Collection[str]) -> list[str]:
        """Return the session folders with these names, whether or not their logs have been read."""
        with self._lock:
            return [
                folder
                for project, (_modified, folders) in self._projects.items()
                for folder in folders.intersection(f"{project}{os.sep}{name}" for name in names)
            ]

    def include(self, folders: Iterable[str]) -> None:
        """Read the logs in these folders, however old they are."""
        with self._lock:
            self._update(folders, since=0)

    def busy_since(self, at: float) -> dict[str, Log]:
        """Return the logs that were written since `at` or have a turn open, without loading any other."""
        with self._lock:
            known = self._load(at)
            folders = (folder for project in self._project_folders() for folder in _subfolders(project))
            wanted = (folder for folder in folders if folder in known or _written_at(folder) >= at)
            followed = (follow(folder, known.get(folder)) for folder in wanted)
            logs = {log.folder: log for log in followed if log}
            changed = [folder for folder, log in logs.items() if log is not known.get(folder)]
            if changed:
                self._cache.save(logs, changed)
            return logs

    def save(self) -> None:
        with self._lock:
            if self._unsaved or (self._logs and self._cache.is_lost):
                self._cache.save(self.logs, self._unsaved)
                self._unsaved = set()
            self._saved_at = time.monotonic()

    def _load(self, busy_since: float = 0) -> dict[str, Log]:
        """Return the cached logs of this home. The cache of a copied home also lists the original's."""
        ours = tuple(f"{root}{os.sep}" for root in log_roots(self._home))
        return {
            folder: log for folder, log in self._cache.load(busy_since).items() if folder.startswith(ours)
        }

    def _update(
        self, folders: Iterable[str], since: float, progress: Progress | None = None, parallel: bool = False
    ) -> bool:
        before, stale, gone = self.logs, [], []
        for folder in folders:
            known, file = before.get(folder), LogFile.find(folder)
            self.unread.pop(folder, None)
            if file and not known and file.status.st_mtime < since:
                self.unread[folder] = file
            elif file and not (known and file.is_unchanged_since(known)):
                stale.append(file)
            elif known and not file:
                gone.append(folder)
        if not stale and not gone:
            return False
        logs, shown_at = before.copy(), time.monotonic()
        for folder in gone:
            del logs[folder]
        self._unsaved.update(gone)
        stale.sort(key=lambda file: -file.status.st_mtime)
        try:
            with closing(_read(stale, [before.get(file.folder) for file in stale], parallel)) as results:
                for done, (file, log) in enumerate(zip(stale, results, strict=True), 1):
                    logs[file.folder] = log
                    self._unsaved.add(file.folder)
                    if progress and time.monotonic() - shown_at > PROGRESS_SECONDS:
                        self._logs = logs.copy()
                        progress(done, len(stale))
                        shown_at = time.monotonic()
        finally:
            self._logs = logs
        return True

    def _project_folders(self) -> list[str]:
        return [project for root in log_roots(self._home) for project in _subfolders(root)]

    def _new_and_gone_folders(self) -> set[str]:
        projects, moved = {}, set[str]()
        for project in self._project_folders():
            with suppress(OSError):
                status = os.stat(project)  # noqa: PTH116
                modified, folders = self._projects.pop(project, (None, set()))
                if modified != status.st_mtime_ns:
                    listed = set(_subfolders(project))
                    moved |= listed.difference(self.logs, self.unread) | (folders - listed)
                    settled = time.time() - status.st_mtime > NEW_FOLDER_SECONDS
                    modified, folders = status.st_mtime_ns if settled else None, listed
                projects[project] = modified, folders
        deleted, self._projects = self._projects, projects
        return moved.union(*(folders for _modified, folders in deleted.values()))


def _read(files: list[LogFile], known: list[Log | None], parallel: bool) -> Generator[Log, None, None]:
    unread = sum(
        file.status.st_size - (log.offset if log else 0) for file, log in zip(files, known, strict=True)
    )
    processes = min(os.cpu_count() or 1, MAX_PROCESSES, len(files))
    if not parallel or processes < 2 or unread < PARALLEL_BYTES:
        yield from map(LogFile.read, files, known)
        return
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(processes) as pool:
        yield from pool.map(LogFile.read, files, known, chunksize=1 + len(files) // 128)


def _subfolders(folder: str | Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [intern(entry.path) for entry in entries if entry.is_dir()]
    except OSError:
        return []


def _written_at(folder: str) -> float:
    """Return when the folder's log was last written. Trying the usual name first avoids a listing."""
    try:
        return os.stat(f"{folder}{os.sep}session.v{NEWEST_VERSION}.jsonl.zstd").st_mtime  # noqa: PTH116
    except OSError:
        file = LogFile.find(folder)
        return file.status.st_mtime if file else -1
