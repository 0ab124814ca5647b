"""The process that sends a home's alerts. It runs while the outbox holds any, and outlives DSH."""

import os
import sqlite3
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from dshsuite.client import HomeControl
from dshsuite.client.preferences import adopt_language
from dshsuite.contracts.hosts import running_hosts
from dshsuite.contracts.session import short_id
from dshsuite.errors import LockHeld
from dshsuite.features.alerts.api import (
    AlertSettings,
    DeliveryFailure,
    Outbox,
    Parcel,
    Undeliverable,
    send_parcel,
    sender_lock,
)
from dshsuite.features.queue.api import find_queued
from dshsuite.home import Home
from dshsuite.home.files import locked
from dshsuite.i18n import phrase
from dshsuite.logs.follow import logs_by_session
from dshsuite.redaction import redacted
from dshsuite.text import one_line

POLL_SECONDS = 0.25
HOST_CHECK_SECONDS = 2
RESUME_SECONDS = 30
"""A crash is no news if the session is resumed within this time."""
TITLE_CHARACTERS = 80
MAX_THREADS = 16


class AlertSender:
    """Sends to each address in order, and to different ones side by side."""

    def __init__(self, control: HomeControl, pool: ThreadPoolExecutor) -> None:
        self._control = control
        self._pool = pool
        self._outbox = Outbox(control.db)
        self._sending: dict[str, tuple[Parcel, Future[bool]]] = {}
        self._checked_at = time.monotonic()

    def has_work(self) -> bool:
        if not self._control.home.state_file.exists():
            return False
        self._control.db.follow_replacement()
        return bool(self._outbox.count())

    def run(self) -> None:
        while self.has_work():
            with suppress(sqlite3.OperationalError, LockHeld):  # Another process holds the database.
                self._look()
            time.sleep(POLL_SECONDS)

    def _look(self) -> None:
        if time.monotonic() - self._checked_at > HOST_CHECK_SECONDS:
            self._checked_at = time.monotonic()
            for host in self._outbox.watched_hosts() - {note.id for note in running_hosts(self._control)}:
                self._outbox.release_crashes(host, time.time() + RESUME_SECONDS)
        for parcel, job in list(self._sending.values()):
            if job.done():
                self._record(parcel, job)  # If this fails it is tried again, and the sending is not.
                del self._sending[parcel.address]
        for parcel in self._outbox.due(time.time()):
            if parcel.address not in self._sending:
                _use_proxy(self._control)
                self._sending[parcel.address] = parcel, self._pool.submit(self._send, parcel)

    def _record(self, parcel: Parcel, job: Future[bool]) -> None:
        error = job.exception()
        if error:
            unexpected = phrase("{error}", error=type(error).__name__)  # Its text may quote the address.
            reason = error.reason if isinstance(error, Undeliverable) else unexpected
            self._outbox.note_failure(parcel, DeliveryFailure(time.time(), reason))
        elif job.result():
            self._outbox.note_delivery(parcel, time.time())
        else:
            self._outbox.remove(parcel)

    def _send(self, parcel: Parcel) -> bool:
        alert = parcel.alert
        if alert.kind == "test" or alert.session is None:
            return send_parcel(self._control, parcel, "dshsuite", None)
        log = logs_by_session(self._control.index.busy_since(alert.at - RESUME_SECONDS)).get(alert.session)
        if alert.kind == "crashed" and not (log and log.summary.turn_open):
            return False  # The turn ended while its engine was away.
        title = one_line(log.summary.title if log else self._task_of(alert.session), TITLE_CHARACTERS)
        error = log.summary.error if log else None
        return send_parcel(self._control, parcel, title or short_id(alert.session), error)

    def _task_of(self, session: str) -> str:
        """Return the text of a queued task, which stands for its title if it could not start."""
        entry = find_queued(self._control, session)
        return redacted(entry.task.text) if entry else ""


def _use_proxy(control: HomeControl) -> None:
    """Take the proxy from the settings alone. An engine, unlike a panel, hands none down."""
    proxy = control.config.section(AlertSettings).proxy
    url = proxy.get_secret_value() if proxy else ""
    os.environ.update(http_proxy=url, https_proxy=url, all_proxy="", no_proxy="localhost,127.0.0.1,::1")


def main() -> None:
    os.umask(0o077)
    control = HomeControl(Home.locate())
    adopt_language(control)
    with suppress(LockHeld), ThreadPoolExecutor(MAX_THREADS) as pool:
        sender = AlertSender(control, pool)
        while sender.has_work():  # Asked without the lock, so that an alert of the last moment is not left.
            with locked(sender_lock(control.home), POLL_SECONDS):
                sender.run()


if __name__ == "__main__":
    main()
