"""The reply to a slash command, where it is too long for a toast."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.text import Scroll, Text, set_title


class ReplyScreen(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", _("close"))]

    def __init__(self, command: str, reply: str) -> None:
        super().__init__()
        self._command = command
        self._reply = reply

    def compose(self) -> ComposeResult:
        with Scroll(classes="dialog") as dialog:
            set_title(dialog, one_line(self._command, 60))
            yield Text(printable(self._reply))
