"""The box below a conversation. What is typed in it is kept until it has been delivered."""

from typing import ClassVar

from textual import getters
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.text_box import TextBox


class ReplyBox(TextBox):
    app = getters.app(BaseApp)

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "screen.focus('Reader')", _("back"), id="back"),
    ]

    def __init__(self, session: str) -> None:
        super().__init__(classes="pane")
        self._session = session
        self._obstacle: str | None = None

    def show(self, obstacle: str | None) -> None:
        """Say why no reply can be sent, if so, and take back a draft or a message that was not delivered."""
        self._obstacle = obstacle
        invitation = _("{key} to reply: text, or a slash command", key=self.app.key_of("message", "m"))
        self.placeholder = Content(obstacle or invitation)
        unsent = self.app.unsent.pop(self._session, "")
        if unsent:
            self.insert(f"{unsent}\n" if self.text else unsent, (0, 0))

    def on_unmount(self) -> None:
        if self.text.strip():
            self.app.unsent[self._session] = self.text

    def action_submit(self) -> None:
        if self._obstacle:
            self.app.warn(self._obstacle)
        elif self.text.strip():
            super().action_submit()
            self.clear()
