"""The queue, in which a task can be edited, started at once or cancelled."""

import time
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.client.queueing import change_queued, next_off_peak
from dshsuite.client.starting import settings_of
from dshsuite.features.queue import api
from dshsuite.features.queue.api import Queued
from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.views.starting.form import Draft
from dshsuite_tui.views.starting.new_task import NewTaskScreen
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Scroll, Text, set_subtitle, set_title

SHOWN_CHARACTERS = 4_000
CLOCK_SECONDS = 5

Row = tuple[Queued, str]
"""A task, and when it starts."""


class QueueTable(RowTable[Row]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", _("edit"), tooltip=_("edit the task and its time"), id="row.open")
    ]

    def __init__(self) -> None:
        columns: list[Column[Row]] = [
            Column(
                _("starts"), lambda row: Content.styled(row[1], "$text-error" if row[0].problem else ""), 21
            ),
            Column(_("task"), lambda row: one_line(row[0].task.text), 30, grow=4),
            Column(_("project"), lambda row: one_line(Path(row[0].task.cwd).name), 12, grow=1),
        ]
        super().__init__(columns, lambda row: row[0].id, classes="pane")

    def text_of(self, row: Row) -> str:
        return row[0].task.text


class QueueScreen(NewTaskScreen):
    HELP = _("Tasks start at their time with no panel open, as many at once as queue.limit allows.")
    AUTO_FOCUS = "QueueTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", _("back"), id="back"),
        Binding("r", "run_now", _("start now"), tooltip=_("make the task due now"), id="queue.start"),
        Binding("x", "cancel_task", _("cancel"), tooltip=_("cancel the task"), id="queue.cancel"),
    ]
    WRITING_ACTIONS = NewTaskScreen.WRITING_ACTIONS | {"run_now", "cancel_task"}
    DEFAULT_START = "off-peak"

    table = getters.query_one(QueueTable)

    @property
    def _entry(self) -> Queued | None:
        return self.table.current[0] if self.table.current else None

    def compose_body(self) -> ComposeResult:
        yield QueueTable()
        with Scroll(classes="pane") as details:
            set_title(details, _("Task"))
            yield Text(id="task")

    def on_mount(self) -> None:
        self.set_interval(CLOCK_SECONDS, self.reload_if_visible)

    def reload(self) -> None:
        entries, off_peak = api.queued_tasks(self.control), next_off_peak(self.control)
        entries.sort(key=lambda entry: entry.at or off_peak)
        limit = self.control.config.settings().queue.limit
        set_title(self.table, _("Queue {count} · up to {limit} run at once", count=len(entries), limit=limit))
        set_subtitle(self.table, api.describe_saving(api.total_saving(self.control)) or "")
        empty = _(
            "Nothing is queued.\nPress {key} to leave a task for off-peak, when DeepSeek charges half.",
            key=self.app.key_of("new", "n"),
        )
        self.table.show([(entry, api.describe_start(entry, off_peak)) for entry in entries], empty)
        self.show_selected()

    @on(QueueTable.Highlighted)
    def show_selected(self) -> None:
        entry = self._entry
        self.query_one(Scroll).display = entry is not None
        if entry is None:
            return
        task = entry.task
        options = [task.cwd, *(f"{key} {value}" for key, value in settings_of(task).items())]
        options += [_("graded")] * task.graded + [_("isolated")] * task.isolate
        problem = (f"{one_line(entry.problem, 400)}\n" if entry.problem else "", "$text-error")
        about = (one_line(" · ".join(options), 400), MUTED)
        text = printable(task.text[:SHOWN_CHARACTERS])
        self.query_one("#task", Text).show(Content.assemble(problem, about, "\n", text))

    def obstacles(self) -> dict[str, str]:
        if self._entry is None or self._entry.state == "starting":
            return dict.fromkeys(
                ("select", "run_now", "cancel_task"), _("Select a task that has not started.")
            )
        return {}

    @on(QueueTable.Selected)
    def edit(self) -> None:
        entry = self._entry
        if entry:
            start = "now" if entry.at and entry.at < time.time() else api.write_start(entry.at)
            self.ask_for_task(Draft(entry.task, start), entry.id)

    def action_run_now(self) -> None:
        if self._entry:
            self.app.perform(
                partial(change_queued, self.control, self._entry.id, self._entry.task, time.time())
            )

    def action_cancel_task(self) -> None:
        if self._entry:
            question = _("Cancel “{task}”?", task=one_line(self._entry.task.text, 50))
            cancel = partial(api.cancel, self.control, self._entry.id)
            self.app.confirm(question, _("Remove"), partial(self.app.perform, cancel))
