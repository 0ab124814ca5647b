"""Reading and changing the queue, and holding a session at peak. `client.queueing` adds tasks."""

import time

from dshsuite.config.scope import Change
from dshsuite.contracts.control import Control
from dshsuite.contracts.session import Session, id_starts_with
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.queue.messages import GoOn
from dshsuite.features.queue.tables import BackgroundSessions, Queued, QueuedTasks, Stranded, Wait, Waits
from dshsuite.features.queue.times import parse_start, write_start
from dshsuite.features.queue.waking import DISPATCHER, has_work, needs_dispatcher, stranded_sessions
from dshsuite.i18n import _
from dshsuite.polling import poll
from dshsuite.pricing.money import format_money
from dshsuite.text import clock_time

__all__ = [
    "BackgroundSessions",
    "GoOn",
    "Queued",
    "QueuedTasks",
    "Stranded",
    "Wait",
    "Waits",
    "has_work",
    "parse_start",
    "stranded_sessions",
    "write_start",
]


def queued_tasks(control: Control) -> list[Queued]:
    """Return the tasks that have no session yet, in the order in which they were queued."""
    return [entry for entry in QueuedTasks(control.db).all() if entry.state != "started"]


def find_queued(control: Control, prefix: str) -> Queued | None:
    """Return the queued task whose id starts so, with or without `session-`."""
    found = [entry for entry in queued_tasks(control) if id_starts_with(entry.id, prefix)]
    if len(found) > 1:
        raise UsageError(_("{count} queued tasks start with {prefix}.", count=len(found), prefix=prefix))
    return found[0] if found else None


def cancel(control: Control, id: str) -> str:
    control.require_writable()
    if not QueuedTasks(control.db).cancel(id):
        raise Refusal(_("That task has started, or was cancelled."))
    return _("The task is cancelled.")


def wake_dispatcher(control: Control) -> None:
    """Start the process that works off the queue, if it has work and is not running. Blocks."""
    if control.readonly or not needs_dispatcher(control.home, control.db):
        return
    from dshsuite.home.launcher import run_detached  # Slow to import.

    dispatcher = run_detached(control.home, DISPATCHER)
    # Waiting for its lock keeps a caller that polls from starting one after another.
    poll(lambda: dispatcher.returncode is not None or not needs_dispatcher(control.home, control.db))


def holds_at_peak(control: Control, session: Session) -> bool:
    return bool(control.config.settings(session.scope).queue.hold_at_peak)


def set_hold(control: Control, session: Session, holds: bool) -> Change:
    return control.config.set("queue.hold_at_peak", holds, session.scope)


def wait_of(control: Control, session: Session) -> Wait:
    return Waits(control.db).of(session.root)


def held_until(control: Control, root: str) -> float | None:
    """Return when the peak ends for which a live session is being held."""
    wait = Waits(control.db).of(root)
    return wait.held_until if wait.is_held else None


def describe_saving(saved: dict[str, float]) -> str | None:
    """Return what waiting has saved, or None if it has made no difference."""
    amounts = ", ".join(format_money(amount, currency) for currency, amount in saved.items())
    return _("waiting saved about {amount}", amount=amounts) if saved else None


def total_saving(control: Control) -> dict[str, float]:
    return Waits(control.db).saved()


def describe_queue(control: Control, key: str) -> str:
    """Return how many tasks are queued and have failed, and the `key` that shows them. Empty for none."""
    counts = QueuedTasks(control.db).counts()
    waiting, failed = counts.get("waiting", 0) + counts.get("starting", 0), counts.get("failed", 0)
    if failed:
        return _("{key}: {count} queued, {failed} could not start", key=key, count=waiting, failed=failed)
    return _("{key}: {count} queued", key=key, count=waiting) if waiting else ""


def describe_start(entry: Queued, off_peak_from: float) -> str:
    """Return when a task will start, or why it has not."""
    if entry.state in ("starting", "failed"):
        return _("starting") if entry.state == "starting" else _("failed")
    due = off_peak_from if entry.at is None else entry.at
    now = time.time()
    if due <= now:
        return _("next in line")
    clock = clock_time(due, now)
    return _("off-peak, {time}", time=clock) if entry.at is None else clock
