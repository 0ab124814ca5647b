"""The `queue` command."""

from typing import Annotated

from cyclopts import App, Parameter

from dshsuite.cli.common import HomeOption, JsonOption, control_of, print_json, print_table, say, warn
from dshsuite.client.queueing import next_off_peak
from dshsuite.contracts.session import short_id
from dshsuite.errors import Refusal
from dshsuite.features.queue import api
from dshsuite.i18n import _
from dshsuite.text import one_line

app = App(name="queue", help=_("List the tasks that wait to start, or cancel one."))


@app.default
def show(*, json: JsonOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    api.wake_dispatcher(control)
    entries, saved, off_peak = api.queued_tasks(control), api.total_saving(control), next_off_peak(control)
    if json:
        print_json({"tasks": [_as_json(entry) for entry in entries], "saved": saved})
        return
    if entries:
        rows = [
            (
                short_id(each.id),
                api.describe_start(each, off_peak),
                each.task.cwd,
                one_line(each.task.text, 60),
            )
            for each in entries
        ]
        print_table((_("id"), _("starts"), _("folder"), _("task")), rows)
    else:
        warn(_("The queue is empty. dshsuite new TASK --at off-peak adds to it."))
    problems = (f"{short_id(entry.id)}: {entry.problem}" for entry in entries if entry.problem)
    for line in filter(None, (*problems, api.describe_saving(saved))):
        say(line)


@app.command(help=_("Take a task out of the queue."))
def cancel(
    task: Annotated[str, Parameter(help=_("A task's id, or a unique start of one."))],
    /,
    *,
    home: HomeOption = None,
) -> None:
    control = control_of(home)
    entry = api.find_queued(control, task)
    if entry is None:
        raise Refusal(_("No queued task starts with {prefix}. See dshsuite queue.", prefix=task))
    say(api.cancel(control, entry.id))


def _as_json(entry: api.Queued) -> dict[str, object]:
    fields = {name: getattr(entry, name) for name in ("id", "state", "at", "queued_at", "problem")}
    return fields | {"off_peak": entry.at is None, "task": entry.task.text, "cwd": entry.task.cwd}
