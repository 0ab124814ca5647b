"""Text that is never markup, and is redrawn only when it changes."""

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static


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


def set_title(widget: Widget, title: str) -> None:
    """Give a pane a title that may hold other people's text."""
    content = Content(title)
    if widget.border_title != content.markup:
        widget.border_title = content
