"""Watches a DSH home from a thread, and publishes a snapshot whenever something has changed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from dshsuite.control import Control
from dshsuite.control.health import Finding, quick_checks
from dshsuite.control.hosts import running_hosts
from dshsuite.control.sessions import Session, list_sessions
from dshsuite.home.files import signature
from dshsuite.logs.locks import locked_inodes

TICK = 0.05
HURRIED_TICK = 0.01
GLANCE_SECONDS = 0.25
IDLE_GLANCE_SECONDS = 1
SWEEP_SECONDS = 5 if locked_inodes() is None else 120
"""Where locks can be seen, they tell which logs may grow."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A new one also means that `state.db` or the settings may have changed."""

    sessions: list[Session] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    hosts: int = 0
    indexing: tuple[int, int] | None = (0, 0)
    """Logs read and logs in all, until the first sweep has ended."""

    @cached_property
    def by_id(self) -> dict[str, Session]:
        return {session.id: session for session in self.sessions}


class _Stopped(Exception):
    """Ends a long sweep together with the panel."""


class Feed:
    def __init__(self, control: Control, publish: Callable[[Snapshot], object]) -> None:
        self._control = control
        self._publish = publish
        self._wake = threading.Event()
        self._stopped = False
        self._hurry_until = 0.0
        self._snapshot = Snapshot()
        self._findings: list[Finding] = []
        self._hosts = 0
        self._surroundings: object = None
        self._locks: set[int] | None = None

    def hurry(self) -> None:
        """Something was just saved: publish now, and look out for the engine's answer."""
        self._hurry_until = time.monotonic() + 0.5
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def run(self) -> None:
        with suppress(_Stopped):
            self._watch()

    def _watch(self) -> None:
        index = self._control.index
        revision = self._control.db.revision()
        self._send((0, 0))
        index.sweep(lambda done, total: self._send((done, total)))
        self._check_surroundings()
        self._send()
        glanced = swept = time.monotonic()
        while not self._stopped:
            changed = self._wake.wait(HURRIED_TICK if time.monotonic() < self._hurry_until else TICK)
            self._wake.clear()
            now, seen, revision = time.monotonic(), revision, self._control.db.revision()
            active = [session for session in self._snapshot.sessions if session.is_open]
            if now - glanced > (GLANCE_SECONDS if active else IDLE_GLANCE_SECONDS):
                glanced = now
                changed |= self._glance(active) | self._check_surroundings()
            if now - swept > SWEEP_SECONDS:
                swept = now
                changed |= index.sweep()
            if changed or seen != revision:
                self._send()

    def _glance(self, active: list[Session]) -> bool:
        index, before = self._control.index, self._locks
        self._locks = locked_inodes()
        folders = [session.folder for session in active if session.folder]
        flipped = (self._locks or set()) ^ (before or set())
        moved = [folder for folder, log in index.logs.items() if log.lock_inode in flipped] if flipped else []
        return index.glance([*folders, *moved]) or bool(moved)

    def _check_surroundings(self) -> bool:
        """Run the health checks again if anything that they read has changed."""
        control, home = self._control, self._control.home
        hosts = running_hosts(control)
        roots = {session.scope.session or "" for session in self._snapshot.sessions if session.live}
        files = (
            home.patch_file,
            home.config_file,
            home.session_configs,
            home.hosts,
            *map(home.session_config, roots),
        )
        surroundings = (hosts, {signature(path) for path in files}, time.time() // 60)
        if surroundings == self._surroundings:
            return False
        self._surroundings = surroundings
        self._findings = [finding for finding in quick_checks(control, roots) if finding.level != "ok"]
        self._hosts = sum(host.engine_pid is not None for host in hosts)
        return True

    def _send(self, indexing: tuple[int, int] | None = None) -> None:
        if self._stopped:
            raise _Stopped
        self._snapshot = Snapshot(list_sessions(self._control), self._findings, self._hosts, indexing)
        self._publish(self._snapshot)
