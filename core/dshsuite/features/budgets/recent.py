"""The session logs that can bear on a budget: today's, and those of the budget's own session tree."""

import os
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from dshsuite.home import Home
from dshsuite.home.log_roots import log_roots
from dshsuite.logs.follow import Log, LogFile

SWEEP_SECONDS = 60
"""How long an old session can go unseen once it resumes in a DSH without dshsuite."""
ACTIVE_SECONDS = 120
SETTLE_SECONDS = 1
"""A folder's time is too coarse to show a second change that follows the first at once."""


class RecentLogs:
    def __init__(self, home: Home) -> None:
        self.logs: dict[str, Log] = {}
        """By session. A log that is deleted stays, as the money is spent all the same."""
        self._home = home
        self._projects: dict[str, float] = {}
        self._folders: dict[str, Log | None] = {}
        self._places: dict[str, str] = {}
        """The folder of each session. Until its log is read, the folder's name stands for its id."""
        self._unread: dict[str, LogFile] = {}
        """By folder, the old logs of which not even the header has been read."""
        self._children: dict[str, set[str]] = defaultdict(set)
        self._searched: set[str] = set()
        """The roots whose subagents have been looked for among the old logs."""
        self._active: set[str] = set()
        self._swept = 0.0

    def refresh(self, since: float, live: Collection[str], now: float) -> None:
        """Hold every log that was written after `since`, and those of `live` sessions as they are now."""
        self._discover(now)
        due = self._active
        if not 0 <= now - self._swept < SWEEP_SECONDS:
            self._swept, self._active, due = now, set(), set(self._folders)
        opened = {self._places[session] for session in live if session in self._places}
        for folder in due | opened:
            self._follow(folder, now, 0 if folder in opened else since)

    def family(self, root: str, now: float) -> set[str]:
        """The root and all its subagents, whose logs are then held too."""
        if root in self.logs and root not in self._searched:
            self._searched.add(root)
            self._read_headers(self.logs[root].summary.header.created_at / 1000)
        family, waiting = set(), [root]
        while waiting:
            session = waiting.pop()
            family.add(session)
            if session not in self.logs and session in self._places:
                self._follow(self._places[session], now, 0)
            waiting += self._children.get(session, set()) - family
        return family

    def _read_headers(self, since: float) -> None:
        """A header names the parent, and costs a small part of what the whole log would."""
        for file in [file for file in self._unread.values() if file.status.st_mtime >= since]:
            del self._unread[file.folder]
            header = file.header()
            if header and header.parent:
                self._children[header.parent].add(header.id)
                self._places.setdefault(header.id, file.folder)

    def _discover(self, now: float) -> None:
        for project in [entry for root in log_roots(self._home) for entry in _entries(root)]:
            with suppress(OSError):
                changed = project.stat().st_mtime
                if changed == self._projects.get(project.path) and now - changed > SETTLE_SECONDS:
                    continue
                self._projects[project.path] = changed
                for entry in _entries(project.path):
                    if entry.path not in self._folders:
                        self._folders[entry.path], self._places[entry.name] = None, entry.path
                        self._active.add(entry.path)

    def _follow(self, folder: str, now: float, since: float) -> None:
        file, known = LogFile.find(folder), self._folders[folder]
        if file is None:
            return
        if file.status.st_mtime < since and not known:
            self._unread[folder] = file
            return
        if not (known and file.is_as(known)):
            log = self._folders[folder] = file.read(known)
            header = log.summary.header
            self.logs[header.id], self._places[header.id] = log, folder
            if header.parent:
                self._children[header.parent].add(header.id)
        if now - file.status.st_mtime < ACTIVE_SECONDS:
            self._active.add(folder)


def _entries(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
