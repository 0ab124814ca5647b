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
from dshsuite.contracts.hosts import hosts_with_engine, running_hosts
from dshsuite.contracts.session import Session
from dshsuite.errors import Refusal
from dshsuite.features.inbox.api import needing_user
from dshsuite.home.files import signature
from dshsuite.i18n import _
from dshsuite.logs.locks import locked_inodes
from dshsuite.pricing.bills import Totals

if TYPE_CHECKING:
    from dshsuite.client.health import Finding

# How often `state.db` is checked for changes.
POLL_SECONDS = 0.08
"""This is also the least time between two snapshots, however busy the engines are."""
QUIET_POLL_SECONDS = 0.12
HURRIED_POLL_SECONDS = 0.01
HURRY_SECONDS = 0.5
QUIET_AFTER_SECONDS = 3

# How often the logs of open sessions are read. Each change costs time for every session in the home.
GLANCE_SECONDS = 0.5
GLANCE_SECONDS_PER_LOG = 0.000_05
QUIET_GLANCE_SECONDS = 2

# How often all logs are checked. This can be rare where file locks show which sessions are open.
SWEEP_SECONDS = 120
SWEEP_SECONDS_WITHOUT_LOCKS = 5
SWEEP_SECONDS_PER_LOG = 0.03
"""Keeps sweeps of a large home below a thousandth of a core."""

FIRST_PAINT_SECONDS = 0.1
_FAILURES = (sqlite3.Error, OSError, Refusal)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state of the home at one moment. A new one is also published when the settings change."""

    sessions: list[Session] = field(default_factory=list)
    """The same list as in the snapshot before, unless a session has changed."""
    findings: "list[Finding]" = field(default_factory=list)
    hosts: int = 0
    """The number of running DSH processes that have an engine."""
    indexing: tuple[int, int] | None = (0, 0)
    """Logs read and logs in all, during the first sweep and any long one."""
    today: Totals | None = None
    currency: str = "USD"
    by_id: dict[str, Session] = field(default_factory=dict)
    inbox: list[Session] = field(default_factory=list)
    """The sessions that wait or are unread, the most pressing first."""

    @property
    def priced(self) -> bool:
        """False in the first snapshot, which comes from the cache alone."""
        return self.today is not None


class _Stopped(Exception):
    """Raised inside a long sweep to end it when the panel closes."""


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
        self._health_inputs: object = None
        self._locks = locks
        self._changed_at = self._glanced_at = self._swept_at = float("-inf")

    def hurry(self) -> None:
        """Publish now, and poll faster for a moment to catch the engine's answer to a change."""
        self._hurry_until = time.monotonic() + HURRY_SECONDS
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def recall(self) -> Snapshot:
        """Return a snapshot from the cache alone, for the first frame."""
        self._hosts = len(hosts_with_engine(self._control))
        return self._take_snapshot((0, 0), priced=False)

    def run(self) -> None:
        """Publish snapshots until `stop` is called."""
        with suppress(_Stopped):
            self._start()
            self._watch()
        self._control.index.save()

    def _start(self) -> None:
        if self._snapshot.sessions:
            time.sleep(FIRST_PAINT_SECONDS)  # Work in this thread would slow the drawing of those rows.
        with suppress(*_FAILURES):  # `_watch` meets the same failure, and reports it.
            self._read_logs(sweep=True)
            self._publish_snapshot((0, 0))

    def _watch(self) -> None:
        while not self._stopped:
            try:
                self._publish_any_change()
            except _FAILURES as error:
                self._publish_failure(error)
                self._wake.wait(GLANCE_SECONDS)
            if self._wake.wait(self._poll_seconds()):
                self._wake.clear()
                self._revision, self._glanced_at = None, 0

    def _poll_seconds(self) -> float:
        if time.monotonic() < self._hurry_until:
            return HURRIED_POLL_SECONDS
        return QUIET_POLL_SECONDS if self._is_quiet() else POLL_SECONDS

    def _publish_any_change(self) -> None:
        revision = self._control.db.revision()
        if self._check_files() or revision != self._revision:
            self._publish_snapshot()
            self._revision, self._changed_at = revision, time.monotonic()

    def _publish_failure(self, error: Exception) -> None:
        """Try to mend the database, and publish the last rows again with a notice of the failure."""
        from dshsuite.client.health import Finding, repair_state

        repair_state(self._control)
        text = _("{path} cannot be read: {error}.", path=self._control.home.state_file, error=error)
        findings = [Finding("state", "error", text, _("See dshsuite doctor."))]
        self._revision = None
        if findings != self._snapshot.findings:
            self._snapshot = replace(self._snapshot, findings=findings)
            self._publish(self._snapshot)

    def _is_quiet(self) -> bool:
        is_unchanged = time.monotonic() - self._changed_at > QUIET_AFTER_SECONDS
        return is_unchanged and all(session.state != "working" for session in self._open)

    def _check_files(self) -> bool:
        """Read the logs and run the health checks if they are due. Return whether anything changed."""
        now, logs = time.monotonic(), len(self._snapshot.sessions)
        interval = (
            QUIET_GLANCE_SECONDS if self._is_quiet() else GLANCE_SECONDS + logs * GLANCE_SECONDS_PER_LOG
        )
        if now - self._glanced_at < interval:
            return False
        self._glanced_at = now
        pause = SWEEP_SECONDS_WITHOUT_LOCKS if self._locks is None else SWEEP_SECONDS
        due = now - self._swept_at > pause + logs * SWEEP_SECONDS_PER_LOG
        return self._read_logs(sweep=due) | self._check_health()

    def _read_logs(self, *, sweep: bool) -> bool:
        """Read all logs, or only those of open sessions. Return whether anything changed."""
        index, locks = self._control.index, locked_inodes()
        changed_locks = (locks or set()) ^ (self._locks or set())
        opened_or_closed = []
        if changed_locks:
            opened_or_closed = [
                folder for folder, log in index.logs.items() if log.lock_inode in changed_locks
            ]
        if sweep:
            changed = index.sweep(self._show_progress)
            self._swept_at = time.monotonic()
        else:
            folders = [session.folder for session in self._open if session.folder]
            changed = index.glance([*folders, *opened_or_closed], self._show_progress)
        # A session that began or ended during the reading was open for part of it.
        self._locks = locks | (locked_inodes() or set()) if changed and locks is not None else locks
        return changed or bool(opened_or_closed)

    def _check_health(self) -> bool:
        """Run the health checks if anything that they read has changed. Return whether they ran."""
        from dshsuite.client.health import quick_checks  # Slow to import, so it follows the first rows.

        control, home = self._control, self._control.home
        hosts = running_hosts(control)
        roots = {session.root for session in self._open if session.live}
        files = (
            home.patch_file,
            home.config_file,
            home.session_configs,
            home.hosts,
            home.gaps,
            *map(home.session_config, roots),
        )
        state_inode = signature(home.state_file).partition(":")[0]
        inputs = (hosts, state_inode, {signature(path) for path in files}, time.time() // 60)
        if inputs == self._health_inputs:
            return False
        self._findings = [finding for finding in quick_checks(control, roots) if finding.level != "ok"]
        self._hosts = len(hosts_with_engine(control))
        self._health_inputs = inputs
        return True

    def _show_progress(self, done: int, total: int) -> None:
        self._publish_snapshot((done, total))

    def _publish_snapshot(self, indexing: tuple[int, int] | None = None) -> None:
        if self._stopped:
            raise _Stopped
        self._publish(self._take_snapshot(indexing))

    def _take_snapshot(self, indexing: tuple[int, int] | None, *, priced: bool = True) -> Snapshot:
        sessions = list_sessions(self._control, priced=priced, locks=self._locks)
        by_id, inbox = self._snapshot.by_id, self._snapshot.inbox
        if sessions is not self._snapshot.sessions:
            by_id = {session.id: session for session in sessions}
            inbox = needing_user(sessions)
            self._open = [session for session in sessions if session.is_open]
        today, currency = None, self._snapshot.currency
        if priced:
            biller = biller_of(self._control)
            today, currency = biller.of_day(date.today()), biller.prices.currency
        self._snapshot = Snapshot(
            sessions, self._findings, self._hosts, indexing, today, currency, by_id, inbox
        )
        return self._snapshot
