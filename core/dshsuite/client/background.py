"""Reports on the background DSH, and stops it."""

import time
from contextlib import suppress

import psutil
from msgspec import Struct

from dshsuite.contracts.background import background_host
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_host, live_sessions
from dshsuite.contracts.requests import EndBackground
from dshsuite.errors import Refusal
from dshsuite.features.queue.api import BackgroundSessions, queued_tasks
from dshsuite.home.files import locked
from dshsuite.home.locks import is_held
from dshsuite.i18n import _

STOP_SECONDS = 30
POLL_SECONDS = 0.05


class BackgroundStatus(Struct, frozen=True):
    running: bool
    pid: int | None = None
    started_at: float | None = None
    sessions: tuple[str, ...] = ()
    """The ids of the sessions that it holds, without their subagents."""
    queued: int = 0


def background_status(control: Control) -> BackgroundStatus:
    host = background_host(control.home)
    queued = len(queued_tasks(control))
    if host is None:
        return BackgroundStatus(running=False, queued=queued)
    roots = {live.root for live in live_sessions(control).values() if live.host == host.id}
    return BackgroundStatus(True, host.pid, host.started_at, tuple(sorted(roots)), queued)


def stop_background(control: Control) -> bool:
    """End the background DSH with its turns, and the dispatcher. Returns whether either was running.

    Queued tasks stay queued. The sessions that it ends are not resumed unasked.
    """
    control.require_writable()
    folder = control.home.background
    if not folder.exists():
        return False
    with locked(folder / "stopping.lock", STOP_SECONDS):  # The dispatcher ends when it sees this held.
        was_running = _end_processes(control)
        sessions = BackgroundSessions(control.db)
        sessions.forget_hosts(sessions.hosts())
    return was_running


def _end_processes(control: Control) -> bool:
    """Wait for the dispatcher to end, then end the background DSH. Returns whether anything ran."""
    dispatcher, keeper = (control.home.background / name for name in ("dispatcher.lock", "keeper.lock"))
    deadline, was_running, asked = time.monotonic() + STOP_SECONDS, False, None
    while (host := background_host(control.home)) or is_held(dispatcher) or is_held(keeper):
        was_running = True
        if time.monotonic() > deadline:
            raise Refusal(_("The background DSH has not ended after {seconds} s.", seconds=STOP_SECONDS))
        has_booted = host and (host.engine_pid or host.fault or host.too_old)
        if host and has_booted and host.id != asked and not is_held(dispatcher):
            asked = host.id
            try:
                ask_host(control, host.id, EndBackground())
            except Refusal:
                _terminate(host.pid, host.started_at)
        time.sleep(POLL_SECONDS)
    return was_running


def _terminate(pid: int, started_at: float) -> None:
    """End a DSH whose engine does not answer. In another container, its pid may be that of a stranger."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if abs(process.create_time() - started_at) < STOP_SECONDS and "--patch" in process.cmdline():
            process.terminate()
