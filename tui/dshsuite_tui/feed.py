"""Watches a DSH home from a thread, and publishes a snapshot whenever something has changed."""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from typing import TYPE_CHECKING

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of
from dshsuite.client.sessions import list_sessions
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.home.files import signature
from dshsuite.home.hosts import HostNote
from dshsuite.i18n import _
from dshsuite.logs.locks import locked_inodes
from dshsuite.pricing.bills import Totals

if TYPE_CHECKING:
    from dshsuite.client.health import Finding

TICK = 0.08
"""Also the least time between two snapshots, however busy the engines are."""
QUIET_TICK = 0.12
HURRIED_TICK = 0.01
QUIET_AFTER_SECONDS = 3
FIRST_PAINT_SECONDS = 0.1
GLANCE_SECONDS = 0.5
GLANCE_SECONDS_PER_LOG = 0.000_05
"""A change in a log costs a walk over all sessions."""
QUIET_GLANCE_SECONDS = 2
SWEEP_SECONDS = 120
"""Where locks can be seen, they tell which logs may grow."""
BLIND_SWEEP_SECONDS = 5
SWEEP_SECONDS_PER_LOG = 0.03
"""Keeps sweeps of a large home below a thousandth of a core."""
_FAILURES = (sqlite3.Error, OSError, Refusal)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A new one also means that `state.db` or the settings may have changed."""

    sessions: list[Session] = field(default_factory=list)
    """The same list as in the snapshot before, unless a session has changed."""
    findings: "list[Finding]" = field(default_factory=list)
    hosts: int = 0
    indexing: tuple[int, int] | None = (0, 0)
    """Logs read and logs in all, during the first sweep and any long one."""
    today: Totals | None = None
    currency: str = "USD"
    by_id: dict[str, Session] = field(default_factory=dict)

    @property
    def priced(self) -> bool:
        """False in the first snapshot, which comes from the cache alone."""
        return self.today is not None


class _Stopped(Exception):
    """Ends a long sweep together with the panel."""


def _serving(hosts: list[HostNote]) -> int:
    return sum(host.engine_pid is not None for host in hosts)


class Feed:
    def __init__(
        self, control: HomeControl, publish: Callable[[Snapshot], object], locks: set[int] | None = None
    ) -> None:
        """`locks` are for the first frame, if they have been listed already."""
        self._control = control
        self._publish = publish
        self._wake = threading.Event()
        self._stopped = False
        self._hurry_until = 0.0
        self._snapshot = Snapshot()
        self._open: list[Session] = []
        self._findings: list[Finding] = []
        self._hosts = 0
        self._revision: int | None = None
        self._surroundings: object = None
        self._locks = locks
        self._changed_at = self._glanced_at = self._swept_at = float("-inf")

    def hurry(self) -> None:
        """Something was just saved: publish now, and look out for the engine's answer."""
        self._hurry_until = time.monotonic() + 0.5
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def recall(self) -> Snapshot:
        """What the cache alone knows, for the first frame."""
        self._hosts = _serving(running_hosts(self._control))
        return self._take((0, 0), priced=False)

    def run(self) -> None:
        with suppress(_Stopped):
            self._start()
            self._watch()
        self._control.index.save()

    def _start(self) -> None:
        if self._snapshot.sessions:
            time.sleep(FIRST_PAINT_SECONDS)  # Work in this thread would slow the drawing of those rows.
        with suppress(*_FAILURES):  # The first look meets it again, and reports it.
            self._read_logs(sweep=True)
            self._send((0, 0))

    def _watch(self) -> None:
        while not self._stopped:
            try:
                self._publish_any_change()
            except _FAILURES as error:
                self._publish_failure(error)
                self._wake.wait(GLANCE_SECONDS)
            tick = QUIET_TICK if self._is_quiet() else TICK
            if self._wake.wait(HURRIED_TICK if time.monotonic() < self._hurry_until else tick):
                self._wake.clear()
                self._revision, self._glanced_at = None, 0

    def _publish_any_change(self) -> None:
        revision = self._control.db.revision()
        if self._look() or revision != self._revision:
            self._send()
            self._revision, self._changed_at = revision, time.monotonic()

    def _publish_failure(self, error: Exception) -> None:
        """The last rows stay, with a notice, until the database can be read again."""
        from dshsuite.client.health import Finding, mend_state

        mend_state(self._control)
        text = _("{path} cannot be read: {error}.", path=self._control.home.state_file, error=error)
        findings, self._revision = [Finding("state", "error", text, _("See dshsuite doctor."))], None
        if findings != self._snapshot.findings:
            self._snapshot = replace(self._snapshot, findings=findings)
            self._publish(self._snapshot)

    def _is_quiet(self) -> bool:
        rested = time.monotonic() - self._changed_at > QUIET_AFTER_SECONDS
        return rested and all(session.state != "working" for session in self._open)

    def _look(self) -> bool:
        now, logs = time.monotonic(), len(self._snapshot.sessions)
        rest = QUIET_GLANCE_SECONDS if self._is_quiet() else GLANCE_SECONDS + logs * GLANCE_SECONDS_PER_LOG
        if now - self._glanced_at < rest:
            return False
        self._glanced_at = now
        pause = BLIND_SWEEP_SECONDS if self._locks is None else SWEEP_SECONDS
        due = now - self._swept_at > pause + logs * SWEEP_SECONDS_PER_LOG
        return self._read_logs(sweep=due) | self._check_surroundings()

    def _read_logs(self, *, sweep: bool) -> bool:
        index, before, locks = self._control.index, self._locks, locked_inodes()
        flipped = (locks or set()) ^ (before or set())
        moved = [folder for folder, log in index.logs.items() if log.lock_inode in flipped] if flipped else []
        if sweep:
            changed = index.sweep(self._show_progress)
            self._swept_at = time.monotonic()
        else:
            folders = [session.folder for session in self._open if session.folder]
            changed = index.glance([*folders, *moved], self._show_progress)
        # A session that began or ended during the reading was open for part of it.
        self._locks = locks | (locked_inodes() or set()) if changed and locks is not None else locks
        return changed or bool(moved)

    def _check_surroundings(self) -> bool:
        """Run the health checks again if anything that they read has changed."""
        from dshsuite.client.health import quick_checks  # Slow to import, so it follows the first rows.

        control, home = self._control, self._control.home
        hosts = running_hosts(control)
        roots = {session.scope.session or "" for session in self._open if session.live}
        files = (
            home.patch_file,
            home.config_file,
            home.session_configs,
            home.hosts,
            home.gaps,
            *map(home.session_config, roots),
        )
        state_inode = signature(home.state_file).partition(":")[0]
        surroundings = (hosts, state_inode, {signature(path) for path in files}, time.time() // 60)
        if surroundings == self._surroundings:
            return False
        self._findings = [finding for finding in quick_checks(control, roots) if finding.level != "ok"]
        self._hosts = _serving(hosts)
        self._surroundings = surroundings
        return True

    def _show_progress(self, done: int, total: int) -> None:
        self._send((done, total))

    def _send(self, indexing: tuple[int, int] | None = None) -> None:
        if self._stopped:
            raise _Stopped
        self._publish(self._take(indexing))

    def _take(self, indexing: tuple[int, int] | None, *, priced: bool = True) -> Snapshot:
        sessions, by_id = list_sessions(self._control, priced=priced, locks=self._locks), self._snapshot.by_id
        if sessions is not self._snapshot.sessions:
            by_id = {session.id: session for session in sessions}
            self._open = [session for session in sessions if session.is_open]
        today, currency = None, self._snapshot.currency
        if priced:
            biller = biller_of(self._control)
            today, currency = biller.of_day(date.today()), biller.prices.currency
        self._snapshot = Snapshot(sessions, self._findings, self._hosts, indexing, today, currency, by_id)
        return self._snapshot
