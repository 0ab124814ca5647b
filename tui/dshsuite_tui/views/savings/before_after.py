"""One reduction: what the tool returned, and what the model got."""

import re
from operator import itemgetter
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content

from dshsuite.features.savings.api import LedgerEntry, technique_label
from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Text, set_title

_NUMBER = re.compile(r"^\d+: ")
_SHOWN_CHARACTERS = 400


class ComparedLine(NamedTuple):
    number: int
    text: str
    in_both: bool


class Lines(RowTable[ComparedLine]):
    """One side of the comparison. Lines that the other side lacks are marked with `sign`."""

    def __init__(self, title: str, text: str, other: str, sign: str, style: str) -> None:
        def cell(line: ComparedLine) -> Content:
            shown = printable(line.text[:_SHOWN_CHARACTERS]).expandtabs(4)
            return Content(f"  {shown}") if line.in_both else Content.styled(f"{sign} {shown}", style)

        super().__init__([Column("", cell, 10, grow=1)], itemgetter(0), classes="pane")
        self._text = text
        self._others = {_NUMBER.sub("", line) for line in other.split("\n")}
        set_title(self, title)

    def on_mount(self) -> None:
        lines = enumerate(self._text.split("\n"))
        self.show([ComparedLine(at, line, _NUMBER.sub("", line) in self._others) for at, line in lines])

    def text_of(self, row: ComparedLine) -> str:
        return self._text


class BeforeAfterScreen(SuiteScreen):
    AUTO_FOCUS = "Lines"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", _("back"), id="back"),
        Binding("tab", "app.focus_next", _("other side"), id="pane.next"),
    ]

    def __init__(self, entry: LedgerEntry, before: str, after: str) -> None:
        super().__init__()
        self._entry = entry
        self._before = before
        self._after = after

    def compose_body(self) -> ComposeResult:
        entry, before, after = self._entry, self._before, self._after
        call = one_line(f"{entry.tool} {entry.subject}")
        yield Text(f"{_('Savings')} › {technique_label(entry.technique)} › {call}", id="crumbs")
        with Container(id="sides"):
            title = _("The tool returned {tokens} tokens", tokens=f"{entry.before:,}")
            yield Lines(title, before, after, "-", "$text-error")
            tokens = f"{entry.after:,}"
            title = (
                _("The model would get {tokens}", tokens=tokens)
                if entry.dry
                else _("The model got {tokens}", tokens=tokens)
            )
            yield Lines(title, after, before, "+", "$text-success")
