"""The base class of the views that list files beside the selected one's diff."""

from typing import Any, ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content

from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.changes.diff import DiffRow, DiffTable
from dshsuite_tui.widgets.table import RowTable
from dshsuite_tui.widgets.text import Scroll, Text


class DiffBrowser(SuiteScreen):
    AUTO_FOCUS = ".files"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", _("back"), id="back"),
        Binding("n", "hunk(1)", _("hunk"), tooltip=_("next hunk"), id="match.next"),
        Binding("N", "hunk(-1)", _("previous hunk"), show=False, id="match.previous"),
    ]

    diff = getters.query_one(DiffTable)

    def create_file_table(self) -> RowTable[Any]:
        raise NotImplementedError

    def compose_body(self) -> ComposeResult:
        yield Scroll(Text(), id="caveats", can_focus=False)
        with Container(id="tables"):
            yield self.create_file_table().add_class("files")
            yield DiffTable()

    def obstacles(self) -> dict[str, str]:
        return {} if self.diff.hunk else {"hunk": _("There are no changed lines here.")}

    def show_caveats(self, caveats: Content) -> None:
        self.query_one("#caveats").display = bool(caveats)
        self.query_one("#caveats Text", Text).show(caveats)

    def show_diff(self, rows: list[DiffRow]) -> None:
        self.diff.show(rows)
        self.diff.rewind()
        self.show_keys()

    @on(RowTable.Selected, ".files")
    def enter_diff(self) -> None:
        self.diff.focus()

    def action_back(self) -> None:
        if self.diff.has_focus:
            self.query_one(".files").focus()
        else:
            self.app.pop_screen()

    def action_hunk(self, direction: int) -> None:
        self.diff.focus()
        self.diff.move_to_hunk(direction)
