"""What the dialogs for a new session and for a comparison share."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label, Static

from dshsuite.errors import Refusal
from dshsuite.features.budgets.api import read_amount
from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.checks.field import CheckField
from dshsuite_tui.widgets.choose import Choose
from dshsuite_tui.widgets.dialogs import Dialog, ResultT
from dshsuite_tui.widgets.text import Text, set_title
from dshsuite_tui.widgets.text_box import TextBox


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


class TaskDialog(Dialog[ResultT]):
    """Asks for a task, its folder and further fields. It closes only on valid input, or on Esc."""

    app = getters.app(BaseApp)

    AUTO_FOCUS = ".task"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+o", "choose_folder", _("recent folders"))]

    def __init__(self, heading: str, text: str, folder: str, recent: Sequence[str]) -> None:
        super().__init__()
        self.box = TextBox(text, _("What is to be done?"), classes="task")
        self.folder = Input(printable(folder), id="folder", suggester=FolderSuggester(recent), compact=True)
        self._heading = heading
        self._recent = recent

    def compose_fields(self) -> ComposeResult:
        """Yield what comes below the folder. It includes a `CheckField`."""
        raise NotImplementedError

    def read(self) -> ResultT:
        """Return what was typed, or raise a `Refusal` that says what is wrong with it."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            set_title(dialog, self._heading)
            yield self.box
            yield from labelled({_("folder"): self.folder})
            yield from self.compose_fields()
            yield Text(id="problem")
            yield Static(
                _(
                    "enter to start · tab for the next field · esc to close\n"
                    "ctrl+j new line · ctrl+g editor · ctrl+o recent folders"
                ),
                classes="hint",
            )

    def typed(self, field: str) -> str:
        return self.query_one(f"#{field}", Input).value.strip()

    def typed_budget(self) -> float | None:
        return read_amount(self.app.control, self.typed("budget")) if self.typed("budget") else None

    @on(Input.Changed, "#folder")
    def offer_check(self) -> None:
        self.query_one(CheckField).offer_for(self.folder.value)

    @on(TextBox.Submitted)
    @on(Input.Submitted)
    def action_submit(self) -> None:
        try:
            self.dismiss(self.read())
        except Refusal as refusal:
            self.query_one("#problem", Text).show(Content.styled(one_line(str(refusal)), "$text-error"))

    def action_choose_folder(self) -> None:
        def chosen(folder: str | None) -> None:
            self.folder.value = folder or self.folder.value

        choices = [(folder, Path(folder).name, one_line(folder, 48)) for folder in self._recent]
        self.app.push_screen(Choose(_("Work in which folder?"), choices, self.folder.value), chosen)


def labelled(fields: Mapping[str, Widget]) -> ComposeResult:
    return (HorizontalGroup(Label(label), field) for label, field in fields.items())
