"""The dialog that asks for a task."""

import time
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.suggester import SuggestFromList
from textual.widgets import Checkbox, Input, Select

from dshsuite.client.starting import check_task
from dshsuite.contracts.tasks import NewTask
from dshsuite.features.queue.api import parse_start
from dshsuite.features.routing.api import MODES, describe_mode
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.views.checks.field import CheckField
from dshsuite_tui.views.starting.task_dialog import TaskDialog, labelled
from dshsuite_tui.widgets.text_box import TextBox


class Draft(NamedTuple):
    task: NewTask
    start: str
    """When to start, as typed. Empty means at once, and not through the queue."""


class Tick(Checkbox):
    """A checkbox that shows its state by a mark. Textual's own shows it by colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.submit", show=False)]

    def render(self) -> Content:
        style = self.get_visual_style("toggle--label")
        return Content.assemble("[x] " if self.value else "[ ] ", self.label.stylize_before(style))


class TaskForm(TaskDialog[Draft]):
    def __init__(self, draft: Draft, recent: Sequence[str], heading: str) -> None:
        super().__init__(heading, draft.task.text, draft.task.cwd, recent)
        self.draft = draft
        """The task as last seen, so that Esc loses no text."""

    def compose_fields(self) -> ComposeResult:
        draft, as_set = self.draft.task, _("as in the settings")
        tiers = [(Content(f"{_(mode)}: {describe_mode(mode)}"), mode) for mode in MODES]
        fields = {
            _("tier"): Select(
                [(as_set, ""), *tiers], value=draft.tier or "", allow_blank=False, compact=True
            ),
            _("check"): CheckField(printable(draft.check or ""), as_set, id="check", compact=True),
            _("budget"): Input(
                f"{draft.budget:g}" if draft.budget else "", as_set, id="budget", compact=True
            ),
            _("start"): Input(
                self.draft.start,
                _("at once; or off-peak, 23:30, +2h"),
                id="start",
                suggester=SuggestFromList(["off-peak"]),
                compact=True,
            ),
        }
        yield from labelled(fields)
        yield Tick(_("graded: plan first, and check each item"), draft.graded, id="graded", compact=True)
        yield Tick(_("isolated: work in a copy of the folder"), draft.isolate, id="isolate", compact=True)

    @on(TextBox.Changed)
    def remember_draft(self) -> None:
        self.draft = self.draft._replace(task=replace(self.draft.task, text=self.box.text))

    def read(self) -> Draft:
        task = replace(
            self.draft.task,
            text=self.box.text,
            cwd=self.typed("folder"),
            tier=self.query_one(Select).selection or None,
            check=self.typed("check") or None,
            budget=self.typed_budget(),
            graded=self.query_one("#graded", Tick).value,
            isolate=self.query_one("#isolate", Tick).value,
        )
        check_task(self.app.control, task)
        start = self.typed("start")
        if start:
            parse_start(start, time.time())
        return Draft(task, start)
