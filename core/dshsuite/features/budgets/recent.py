"""The session logs that can bear on a budget, followed at a cost that does not grow with the history."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dshsuite.logs.follow import Log, LogFile

SWEEP_SECONDS = 60
"""How long an old session can go unseen once it resumes in a DSH without dshsuite."""
ACTIVE_SECONDS = 120
SETTLE_SECONDS = 1
"""A folder's time is too coarse to show a second change that follows the first at once."""


class RecentLogs:
    def __init__(self, root: Path) -> None:
        self.logs: dict[str, Log] = {}
        """By session. A log that is deleted stays, as the money is spent all the same."""
        self._root = root
        self._horizon = float("inf")
        self._projects: dict[str, float] = {}
        self._folders: dict[str, Log | None] = {}
        self._places: dict[str, str] = {}
        """The folder of each session. Until its log is read, the folder's name stands for its id."""
        self._active: set[str] = set()
        self._swept = 0.0

    def refresh(self, since: float, live: Collection[str], now: float) -> None:
        """Hold every log that was written after `since`, and those of `live` sessions as they are now."""
        self._discover(now)
        self.reach_back(since, now)
        if not 0 <= now - self._swept < SWEEP_SECONDS:
            self._sweep(now)
        opened = {self._places[session] for session in live if session in self._places}
        for folder in self._active | opened:
            self._follow(folder, now, 0 if folder in opened else self._horizon)

    def reach_back(self, since: float, now: float) -> None:
        if since < self._horizon:
            self._horizon = since
            self._sweep(now)

    def _sweep(self, now: float) -> None:
        self._swept, self._active = now, set()
        for folder in self._folders:
            self._follow(folder, now, self._horizon)

    def _discover(self, now: float) -> None:
        for project in _entries(self._root):
            with suppress(OSError):
                changed = project.stat().st_mtime
                if changed == self._projects.get(project.path) and now - changed > SETTLE_SECONDS:
                    continue
                self._projects[project.path] = changed
                for entry in _entries(project.path):
                    if entry.path not in self._folders:
                        self._folders[entry.path], self._places[entry.name] = None, entry.path
                        self._active.add(entry.path)

    def _follow(self, folder: str, now: float, horizon: float) -> None:
        file, known = LogFile.find(folder), self._folders[folder]
        if file is None or file.status.st_mtime < horizon:
            return
        if not (known and file.is_as(known)):
            log = self._folders[folder] = file.read(known)
            session = log.summary.header.id
            self.logs[session], self._places[session] = log, folder
        if now - file.status.st_mtime < ACTIVE_SECONDS:
            self._active.add(folder)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
