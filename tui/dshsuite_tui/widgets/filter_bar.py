"""The line that narrows a list while the user types."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget
from textual.widgets import Input

from dshsuite.i18n import _

FILTER_BINDINGS = (
    Binding("slash", "filter", _("filter"), tooltip=_("narrow the list as you type"), id="filter"),
    Binding("escape", "clear_filter", _("clear filter"), show=False, id="back"),
)
"""The bindings to add to a view that has a `FilterBar`."""


class FilterBar(Input):
    """Hidden until opened. Every word must occur, in any letter case; a word after `!` must not."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", _("clear filter")),
        Binding("enter", "close", _("keep filter")),
        Binding("down", "close", show=False),
    ]

    def __init__(self, placeholder: str = _("filter; !word excludes")) -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False)
        self.display = False
        self._came_from: Widget | None = None

    def open(self) -> None:
        self._came_from = self.screen.focused
        self.display = True
        self.screen.set_focus(self)

    def matches(self, text: str) -> bool:
        text = text.casefold()
        words = (word for word in self.value.casefold().split() if word != "!")
        return all((word.removeprefix("!") in text) != word.startswith("!") for word in words)

    def action_close(self) -> None:
        self.screen.set_focus(self._came_from)
        self.display = False

    def action_cancel(self) -> None:
        self.clear()
        self.action_close()
