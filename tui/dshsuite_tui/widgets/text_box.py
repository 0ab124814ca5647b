"""A box for text of several lines, and the dialog that asks for such text."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.content import Content
from textual.events import Paste
from textual.message import Message
from textual.widgets import Static, TextArea

from dshsuite.client.editing import editor_words
from dshsuite.errors import Refusal
from dshsuite.home.files import read_text
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.widgets.dialogs import Dialog


class TextBox(TextArea):
    """Enter submits. Pasted text keeps its lines, and the text can be finished in `$EDITOR`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", _("send"), priority=True, id="reply.send"),
        Binding("ctrl+j,shift+enter", "new_line", _("new line"), id="reply.new-line"),
        Binding("ctrl+g", "open_editor", _("editor"), tooltip=_("write in $EDITOR"), id="reply.editor"),
    ]

    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self, text: str = "", placeholder: str = "", classes: str | None = None) -> None:
        text = printable(text)
        super().__init__(text, placeholder=Content(placeholder), classes=classes, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_paste(self, event: Paste) -> None:
        """Clean the text before `TextArea` inserts it. Terminals paste line ends as CR."""
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_submit(self) -> None:
        self.post_message(self.Submitted(self.text))

    def action_open_editor(self) -> None:
        try:
            with self.app.suspend():
                problem = self._edit()
        except SuspendNotSupported:
            problem = _("This terminal cannot run an editor.")
        if problem:
            self.notify(problem, markup=False, severity="error")

    def _edit(self) -> str | None:
        """Run the editor and take its text. An error is returned, as it would leave the panel suspended."""
        try:
            with tempfile.TemporaryDirectory(prefix="dshsuite-") as folder:
                draft = Path(folder, "message.md")
                draft.write_text(self.text, encoding="utf-8")
                if subprocess.run([*editor_words(), str(draft)], check=False).returncode == 0:
                    self.text = printable(read_text(draft)).rstrip()
                    self.move_cursor(self.document.end)
        except (Refusal, OSError) as error:
            return str(error)
        return None


class AskMessage(Dialog[str]):
    """Asks for a message. After Esc, `box` still has what was typed."""

    def __init__(self, question: str, text: str = "", placeholder: str = "") -> None:
        super().__init__()
        self._question = question
        self.box = TextBox(text, placeholder)

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(self._question, markup=False)
            yield self.box
            yield Static(_("enter to send · ctrl+j new line · ctrl+g editor · esc to close"), classes="hint")

    def on_text_box_submitted(self, event: TextBox.Submitted) -> None:
        self.dismiss(event.text)
