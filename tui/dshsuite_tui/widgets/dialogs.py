"""Small dialogs. Esc always means no."""

from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.widgets.text import Scroll, Text, set_title

ResultT = TypeVar("ResultT")


class Dialog(ModalScreen[ResultT]):
    """Base class for dialogs. Esc closes one with None, as does a click outside if nothing is typed."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", _("cancel"))]

    def dismiss(self, result: ResultT | None = None) -> AwaitComplete:
        """Close the dialog once only: a second click would otherwise close the screen below."""
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def on_click(self, event: Click) -> None:
        if event.widget is self and not (
            any(box.value for box in self.query(Input)) or self.query("TextBox")
        ):
            self.dismiss()


class Confirm(Dialog[bool]):
    """Asks before something that is hard to undo. Cancel has the focus."""

    AUTO_FOCUS = "#cancel"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,right,h,l", "app.focus_next", show=False),
    ]

    def __init__(self, question: str, verb: str) -> None:
        super().__init__()
        self._question = question
        self._verb = verb

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(self._question, markup=False)
            with HorizontalGroup(classes="buttons"):
                yield Button(_("Cancel"), id="cancel", compact=True)
                yield Button(self._verb, id="confirm", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "confirm")


class AskText(Dialog[str]):
    """Asks for one line."""

    def __init__(self, question: str, value: str = "", placeholder: str = "") -> None:
        super().__init__()
        self._question = question
        self._input = Input(value, placeholder, compact=True)

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Static(self._question, markup=False)
            yield self._input
            yield Static(_("enter to confirm · esc to cancel"), classes="hint")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Refused(Dialog[None]):
    """Says why a box for text did not open. It swallows the text, whose letters would act as keys."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "dismiss", _("close"))]

    def __init__(self, reason: str) -> None:
        super().__init__()
        self._reason = reason

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog"):
            yield Text(printable(self._reason))
            yield Static(_("enter or esc to close"), classes="hint")


class ReplyScreen(Dialog[None]):
    """Shows the reply to a slash command, where it is too long for a toast."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", _("close"))]

    def __init__(self, command: str, reply: str) -> None:
        super().__init__()
        self._command = command
        self._reply = reply

    def compose(self) -> ComposeResult:
        with Scroll(classes="dialog") as dialog:
            set_title(dialog, one_line(self._command, 60))
            yield Text(printable(self._reply))
