"""The dialog that asks for a task."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.suggester import Suggester, SuggestFromList
from textual.widgets import Checkbox, Input, Label, Select, Static

from dshsuite.client.starting import check_task
from dshsuite.contracts.tasks import NewTask
from dshsuite.errors import Refusal
from dshsuite.features.budgets.api import read_amount
from dshsuite.features.queue.api import parse_start
from dshsuite.features.routing.api import MODES, describe_mode
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.checks.field import CheckField
from dshsuite_tui.widgets.choose import Choose
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.text import Text, set_title
from dshsuite_tui.widgets.text_box import TextBox


class Draft(NamedTuple):
    task: NewTask
    start: str
    """When to start, as typed. Empty means at once, and not through the queue."""


class FolderSuggester(Suggester):
    """Completes a path to a recent folder, or else to one on disk."""

    def __init__(self, recent: Sequence[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._recent = recent

    async def get_suggestion(self, value: str) -> str | None:
        parent, start = os.path.split(value)
        names = [folder for folder in self._recent if folder.startswith(value)]
        with suppress(OSError, ValueError), os.scandir(os.path.expanduser(parent or ".")) as entries:  # noqa: ASYNC240, PTH111
            found = (each.name for each in entries if start and each.name.startswith(start) and each.is_dir())
            names += sorted(value + name[len(start) :] for name in found)
        return next((name for name in names if name.isprintable()), None)


class Tick(Checkbox):
    """A checkbox that shows its state by a mark. Textual's own shows it by colour alone."""

    def render(self) -> Content:
        style = self.get_visual_style("toggle--label")
        return Content.assemble("[x] " if self.value else "[ ] ", self.label.stylize_before(style))


class TaskForm(Dialog[Draft]):
    """Asks for a task and its options. It closes only on a task that can start, or on Esc."""

    app = getters.app(BaseApp)

    AUTO_FOCUS = "TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "choose_folder", _("recent folders"))]

    box = getters.query_one(TextBox)
    folder = getters.query_one("#folder", Input)

    def __init__(self, draft: Draft, recent: Sequence[str], heading: str) -> None:
        super().__init__()
        self.draft = draft
        """The task as last seen, so that Esc loses no text."""
        self._recent = recent
        self._heading = heading

    def compose(self) -> ComposeResult:
        draft, as_set = self.draft.task, _("as in the settings")
        tiers = [(Content(f"{_(mode)}: {describe_mode(mode)}"), mode) for mode in MODES]
        fields = {
            _("folder"): Input(draft.cwd, id="folder", suggester=FolderSuggester(self._recent), compact=True),
            _("tier"): Select(
                [(as_set, ""), *tiers], value=draft.tier or "", allow_blank=False, compact=True
            ),
            _("check"): CheckField(draft.check or "", as_set, id="check", compact=True),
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
        with VerticalGroup(classes="dialog") as dialog:
            set_title(dialog, self._heading)
            yield TextBox(draft.text, _("What is to be done?"))
            for label, field in fields.items():
                yield HorizontalGroup(Label(label), field)
            yield Tick(_("graded: plan first, and check each item"), draft.graded, id="graded", compact=True)
            yield Tick(_("isolated: work in a copy of the folder"), draft.isolate, id="isolate", compact=True)
            yield Text(id="problem")
            yield Static(
                _(
                    "enter to start · tab for the next field · esc to close\n"
                    "ctrl+j new line · ctrl+g editor · ctrl+o recent folders"
                ),
                classes="hint",
            )

    @on(TextBox.Changed)
    def remember_draft(self) -> None:
        self.draft = self.draft._replace(task=replace(self.draft.task, text=self.box.text))

    @on(Input.Changed, "#folder")
    def offer_check(self) -> None:
        self.query_one(CheckField).offer_for(self.folder.value)

    @on(TextBox.Submitted)
    @on(Input.Submitted)
    def submit(self) -> None:
        start = self.query_one("#start", Input).value.strip()
        try:
            task = self._read_task()
            check_task(self.app.control, task)
            if start:
                parse_start(start, time.time())
        except Refusal as refusal:
            self.query_one("#problem", Text).show(Content.styled(one_line(str(refusal)), "$text-error"))
        else:
            self.dismiss(Draft(task, start))

    def action_choose_folder(self) -> None:
        def chosen(folder: str | None) -> None:
            self.folder.value = folder or self.folder.value

        choices = [(folder, Path(folder).name, one_line(folder, 48)) for folder in self._recent]
        self.app.push_screen(Choose(_("Work in which folder?"), choices, self.folder.value), chosen)

    def _read_task(self) -> NewTask:
        typed = {box.id: box.value.strip() for box in self.query(Input)}
        ticked = {box.id: box.value for box in self.query(Checkbox)}
        return replace(
            self.draft.task,
            text=self.box.text,
            cwd=typed["folder"],
            tier=self.query_one(Select).selection or None,
            check=typed["check"] or None,
            budget=read_amount(self.app.control, typed["budget"]) if typed["budget"] else None,
            graded=ticked["graded"],
            isolate=ticked["isolate"],
        )
