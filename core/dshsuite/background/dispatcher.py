"""Starts queued tasks when they are due, and resumes the sessions of a crashed background DSH.

It needs no DSH while it waits, and ends when it has nothing left to do. All its state is in `state.db`, and
starting a session is idempotent, so it may be killed at any moment.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from dshsuite.client import HomeControl
from dshsuite.client.preferences import adopt_language
from dshsuite.client.price_book import price_book
from dshsuite.client.starting import start_session
from dshsuite.config.scope import Scope
from dshsuite.contracts.background import background_host
from dshsuite.contracts.hosts import ask_session
from dshsuite.errors import LockHeld, Refusal, UsageError
from dshsuite.features.alerts.api import report_failure
from dshsuite.features.queue import api
from dshsuite.features.queue.api import BackgroundSessions, GoOn, Queued, QueuedTasks, Stranded, Wait, Waits
from dshsuite.home import Home
from dshsuite.home.files import locked
from dshsuite.home.locks import is_held
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal

TICK_SECONDS = 0.5
"""It reads the clock this often, as a longer timer would stop while the computer sleeps."""
RETRY_SECONDS = (1, 5, 20)
LOCK_SECONDS = 0.2


def due_tasks(entries: list[Queued], now: float, is_peak: bool) -> list[Queued]:
    """Return the tasks that may start, those that have been due longest first."""
    waiting = (entry for entry in entries if entry.state == "waiting")
    due = (entry for entry in waiting if (not is_peak if entry.at is None else entry.at <= now))
    return sorted(due, key=lambda entry: entry.at or entry.queued_at)


class Dispatcher:
    def __init__(self, control: HomeControl) -> None:
        self._control = control
        self._tasks = QueuedTasks(control.db)
        self._held = BackgroundSessions(control.db)
        self._book = price_book(control)
        self._jobs: dict[str, threading.Thread] = {}
        self._entries: list[Queued] = []
        self._revision: int | None = None

    def is_wanted(self) -> bool:
        home = self._control.home
        if not home.state_file.exists() or is_held(home.background / "stopping.lock"):
            return False
        return api.has_work(home, self._control.db)

    def run(self) -> None:
        while self.is_wanted():
            with suppress(sqlite3.OperationalError, LockHeld):  # The database is busy, or the disk is full.
                self._tick()
            time.sleep(TICK_SECONDS)

    def _tick(self) -> None:
        self._jobs = {id: job for id, job in self._jobs.items() if job.is_alive()}
        revision = self._control.db.revision()
        if revision != self._revision:
            self._entries, self._revision = self._tasks.all(), revision
        for stranded in api.stranded_sessions(self._control.home, self._control.db):
            self._in_thread(stranded.session, partial(self._resume, stranded))
        for entry in self._entries:
            if entry.state == "starting":  # An earlier dispatcher was killed over it.
                self._begin(entry)
        self._book, now = price_book(self._control, self._book), time.time()
        due = due_tasks(self._entries, now, self._book.prices().is_peak(now))
        for entry in due[: self._free_places()] if due else ():
            self._begin(entry)

    def _free_places(self) -> int:
        """Return how many more tasks may work. One that has ended or waits for the user takes no place."""
        from dshsuite.client.waiting import settled  # Slow to import, and most of the time nothing is due.

        taken = 0
        for entry in self._entries:
            try:
                is_over = entry.state == "started" and settled(self._control, entry.id) is not None
            except Refusal:  # Its session has been deleted.
                is_over = True
            if is_over:
                self._tasks.remove(entry.id)
                self._revision = None
            taken += entry.state in ("starting", "started") and not is_over
        return max(0, int(self._control.config.settings().queue.limit) - taken)

    def _begin(self, entry: Queued) -> None:
        if entry.id not in self._jobs:
            self._revision = None  # Our own writes do not change the revision.
            if self._tasks.claim(entry):
                self._in_thread(entry.id, partial(self._start, entry))

    def _in_thread(self, id: str, work: Callable[[], None]) -> None:
        if id not in self._jobs:
            self._jobs[id] = threading.Thread(target=work, daemon=True)
            self._jobs[id].start()

    def _start(self, entry: Queued) -> None:
        task = entry.task
        if entry.at is None:  # It is not to run on into the next peak.
            task = replace(task, settings={"queue.hold_at_peak": True, **task.settings})
        if entry.state == "waiting":
            Waits(self._control.db).save(entry.id, Wait(delay=time.time() - entry.queued_at))
        for pause in (*RETRY_SECONDS, None):
            try:
                start_session(self._control, task, entry.id)
            except Exception as error:
                if pause is None or isinstance(error, UsageError):
                    report_failure(self._control, Scope(task.cwd, entry.id), str(error))
                    self._tasks.note_failure(entry.id, str(error))  # Last, as the process may now end.
                    return
                time.sleep(pause)
            else:
                self._tasks.note_start(entry.id)
                return

    def _resume(self, stranded: Stranded) -> None:
        control, session = self._control, stranded.session
        if stranded.resumes >= control.config.settings(self._scope_of(session)).queue.resumes:
            text = phrase("DSH crashed; this session is not resumed again unasked")
            Journal(control.db).record(session, "restart", text, "error")
            self._held.end_resume(session, None)
            return
        self._held.begin_resume(session)
        try:
            ask_session(control, session, GoOn(had_subagents=bool(stranded.subagents)))
        except (Refusal, OSError):
            time.sleep(RETRY_SECONDS[0])
        else:
            host = background_host(control.home)
            self._held.end_resume(session, host.id if host else None)

    def _scope_of(self, session: str) -> Scope:
        from dshsuite.client.sessions import find_session  # Slow to import.

        with suppress(Refusal):  # DSH died before it had written a log.
            return find_session(self._control, session).scope
        return Scope(session=session)


def main() -> None:
    control = HomeControl(Home.locate())
    adopt_language(control)
    control.require_writable()
    control.home.background.mkdir(mode=0o700, exist_ok=True)
    dispatcher = Dispatcher(control)
    with suppress(LockHeld):
        # Asked without the lock, so that a task of the last moment is not left.
        while dispatcher.is_wanted():
            with locked(control.home.background / "dispatcher.lock", LOCK_SECONDS):
                dispatcher.run()


if __name__ == "__main__":
    main()
