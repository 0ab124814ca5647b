"""Text that is never markup, and is redrawn only when it changes."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from dshsuite.i18n import _


class Text(Static):
    def __init__(
        self,
        content: str | Content = "",
        *,
        name: str | None = None,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(content, markup=False, name=name, id=id, classes=classes)
        self._shown = Content(content) if isinstance(content, str) else content

    def show(self, content: str | Content) -> None:
        content = Content(content) if isinstance(content, str) else content
        if not content.is_same(self._shown):
            self._shown = content
            self.update(content)


class Scroll(VerticalScroll):
    """Text that scrolls with the keys that move through a table."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "scroll_down", _("next row"), show=False, id="row.next"),
        Binding("up,k", "scroll_up", _("previous row"), show=False, id="row.previous"),
        Binding("home,g", "scroll_home", _("first row"), show=False, id="row.first"),
        Binding("end,G", "scroll_end", _("last row"), show=False, id="row.last"),
    ]


def set_title(widget: Widget, title: str | Content) -> None:
    """Set a pane's title as plain text, never markup, if it has changed."""
    content = Content(title) if isinstance(title, str) else title
    if widget.border_title != content.markup:
        widget.border_title = content


def set_subtitle(widget: Widget, subtitle: str) -> None:
    content = Content(subtitle)
    if widget.border_subtitle != content.markup:
        widget.border_subtitle = content
