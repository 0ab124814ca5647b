"""Puts tasks into the queue. What would keep one from starting is refused now, while the user is there."""

import time

from msgspec.structs import replace

from dshsuite.client import HomeControl
from dshsuite.client.price_book import price_book
from dshsuite.client.starting import check_task, new_session_id
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import Refusal
from dshsuite.features.providers.api import list_providers
from dshsuite.features.queue.api import Queued, QueuedTasks, wake_dispatcher
from dshsuite.home.launcher import find_dsh
from dshsuite.home.paths import typed_path
from dshsuite.i18n import _
from dshsuite.text import clean_message


def enqueue(control: HomeControl, task: NewTask, at: float | None) -> str:
    """Queue a task for a time, or with None for off-peak. Returns the id that its session will have."""
    entry = Queued(new_session_id(), _checked(control, task), at, time.time())
    QueuedTasks(control.db).add(entry)
    wake_dispatcher(control)
    return entry.id


def change_queued(control: HomeControl, id: str, task: NewTask, at: float | None) -> None:
    """Replace a queued task and its time. One that had failed is tried again."""
    if not QueuedTasks(control.db).change(id, _checked(control, task), at):
        raise Refusal(_("That task has started, or was cancelled."))
    wake_dispatcher(control)


def next_off_peak(control: HomeControl) -> float:
    """Return the present moment if DeepSeek is off-peak, and else when it next is."""
    prices, now = price_book(control).prices(), time.time()
    return prices.next_peak_change(now) if prices.is_peak(now) else now


def _checked(control: HomeControl, task: NewTask) -> NewTask:
    check_task(control, task)
    control.home.prepare()
    find_dsh(control.home)
    if all(provider.has_key is False for provider in list_providers(control)):
        raise Refusal(
            _("DSH has no API key. Set DEEPSEEK_API_KEY, or store a key with dshsuite providers add.")
        )
    return replace(task, text=clean_message(task.text), cwd=str(typed_path(task.cwd)))
