"""The dialog in which an approval, a question or a plan review is answered."""

from typing import ClassVar

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, OptionList, SelectionList

from dshsuite.contracts.session import Session, title_of
from dshsuite.features.steering.api import Ask, Choice, Option, Question, answer, open_asks
from dshsuite.i18n import _
from dshsuite.logs.latest import read_latest_turn
from dshsuite.text import printable
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.choose import Menu
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.markdown import markdown_lines
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_title

WIDTH = 100
FRAME_CELLS = 7
"""The border, the padding and a scroll bar."""
SAID_LINES = 4


def offer_answer(app: BaseApp, session: Session) -> bool:
    """Open the dialog for the session's oldest ask. Return False if it asks nothing."""
    asks = open_asks(app.control, session)

    def chosen(choices: list[Choice] | None) -> None:
        if choices:
            app.perform(lambda: answer(app.control, session, asks[0], choices))

    if asks:
        app.push_screen(AnswerScreen(session, asks[0]), chosen)
    return bool(asks)


class Checklist(SelectionList[str]):
    BINDINGS: ClassVar[list[BindingType]] = [*Menu.BINDINGS, Binding("enter", "screen.accept", show=False)]


class AnswerScreen(Dialog[list[Choice]]):
    """Shows an ask's questions one at a time, and closes if it is answered elsewhere."""

    app = getters.app(BaseApp)

    AUTO_FOCUS = "OptionList, Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", "page(1)", show=False, priority=True),
        Binding("pageup", "page(-1)", show=False, priority=True),
    ]

    def __init__(self, session: Session, ask: Ask) -> None:
        super().__init__()
        self._session = session
        self._ask = ask
        self._choices: list[Choice] = []

    @property
    def _question(self) -> Question:
        return self._ask.questions[len(self._choices)]

    def compose(self) -> ComposeResult:
        question, count = self._question, len(self._ask.questions)
        with Vertical(classes="dialog") as dialog:
            set_title(dialog, title_of(self._session, 60))
            dialog.border_subtitle = f"{len(self._choices) + 1}/{count}" if count > 1 else ""
            with VerticalScroll(id="reading", can_focus=False):
                yield Text(id="said")
                # An approval shows a call's arguments, in which every character counts.
                lay_out = printable if self._ask.kind == "approval" else self._markdown
                yield Text(lay_out(question.question), id="question")
                if question.detail:
                    yield Text(lay_out(question.detail), id="detail")
            if question.multi_select and question.options:
                yield Checklist(*((_prompt(each), each.label) for each in question.options), compact=True)
            elif question.options:
                yield _menu(question)
            own_words = _("or refuse, and say why") if question.intent else _("your own words")
            yield Input(placeholder=own_words, compact=True)
            hint = _("enter to answer · tab to type · pgdn to read on · esc for later")
            yield Text(
                _("space to tick · {rest}", rest=hint) if question.multi_select else hint, classes="hint"
            )

    def on_mount(self) -> None:
        self.watch(self.app, "snapshot", self._close_if_answered, init=False)
        self._read_reply()

    @work(thread=True, group="said")
    def _read_reply(self) -> None:
        """Fetch what the agent said before it asked."""
        index, folder = self.app.control.index, self._session.folder
        if folder:
            index.include([folder])
            if folder in index.logs:
                self.call_later(self._show_reply, read_latest_turn(index.logs[folder]).reply)

    def _show_reply(self, reply: str) -> None:
        if reply and not self._choices:
            said = self.query_one("#said", Text)
            said.show(self._markdown(reply).stylize_before(MUTED))
            said.display = True
            self.call_after_refresh(self._reveal_question, said)

    def _reveal_question(self, said: Text) -> None:
        """Scroll past a long reply, but keep its end in view."""
        self.query_one("#reading").scroll_to(y=said.outer_size.height - SAID_LINES, animate=False)

    def _markdown(self, text: str) -> Content:
        width = min(WIDTH, self.app.size.width * 95 // 100) - FRAME_CELLS
        return Content("\n").join(markdown_lines(text, width))

    @on(OptionList.OptionSelected)
    async def choose(self, event: OptionList.OptionSelected) -> None:
        await self._advance(Choice(self._question.id, (self._question.options[event.option_index].label,)))

    @on(Input.Submitted)
    async def action_accept(self) -> None:
        ticked = tuple(label for checklist in self.query(Checklist) for label in checklist.selected)
        words = self.query_one(Input).value.strip()
        if ticked or words:
            await self._advance(Choice(self._question.id, ticked, words or None))

    def action_page(self, pages: int) -> None:
        reading = self.query_one("#reading")
        reading.scroll_relative(y=pages * (reading.size.height - 1), animate=False)

    async def _advance(self, choice: Choice) -> None:
        if len(self._choices) + 1 < len(self._ask.questions):
            self._choices.append(choice)
            await self.recompose()
            self.query(self.AUTO_FOCUS).first().focus()
        else:
            self.dismiss([*self._choices, choice])

    def _close_if_answered(self) -> None:
        session = self.app.snapshot.by_id.get(self._session.id)
        with self.app.reporting_refusals():
            if self.is_active and not (session and self._ask in open_asks(self.app.control, session)):
                self.dismiss(None)
                self.app.tell(_("That has been answered or withdrawn already."))


def _prompt(option: Option) -> Content:
    description = f"  {printable(option.description)}" if option.description else ""
    return Content.assemble(printable(option.label), (description, MUTED))


def _menu(question: Question) -> OptionList:
    """Return the menu of options. Its cursor never starts on the one that approves."""
    menu = Menu(*map(_prompt, question.options), compact=True)
    approve = question.intent and question.intent.approve
    menu.highlighted = next((at for at, each in enumerate(question.options) if each.label != approve), None)
    return menu
