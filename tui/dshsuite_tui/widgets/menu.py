"""The list of choices in a dialog."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from dshsuite.i18n import _


class Menu(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "cursor_down", _("next row"), show=False, id="row.next"),
        Binding("up,k", "cursor_up", _("previous row"), show=False, id="row.previous"),
    ]
