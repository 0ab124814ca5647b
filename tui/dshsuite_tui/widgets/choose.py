"""The dialog that asks for one of a list."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import OptionList, Static

from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.marks import MUTED

ValueT = TypeVar("ValueT")

Choice = tuple[ValueT, str, str]
"""A value, its name, and a remark."""


class Menu(OptionList):
    """The list of choices in a dialog."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "cursor_down", _("next row"), show=False, id="row.next"),
        Binding("up,k", "cursor_up", _("previous row"), show=False, id="row.previous"),
    ]


class Choose(Dialog[ValueT]):
    def __init__(self, question: str, choices: Sequence[Choice[ValueT]], current: object = None) -> None:
        super().__init__()
        self._question = question
        self._values = [value for value, _name, _remark in choices]
        width = max(Content(name).cell_length for _value, name, _remark in choices) + 2
        lines = (
            Content(one_line(name)).truncate(width, pad=True) + Content.styled(remark, MUTED)
            for _value, name, remark in choices
        )
        self._list = Menu(*lines, compact=True)
        self._list.highlighted = self._values.index(current) if current in self._values else 0

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(self._question, markup=False)
            yield self._list
            yield Static(_("enter to choose · esc to cancel"), classes="hint")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[event.option_index])
