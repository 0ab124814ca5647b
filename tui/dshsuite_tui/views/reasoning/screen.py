"""The selected session's reasoning band, the keys that pin it, and the playground."""

from typing import ClassVar, NamedTuple

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content

from dshsuite.contracts.session import title_of
from dshsuite.features.reasoning.api import (
    PINS,
    PRESETS,
    Pin,
    configured_preset,
    describe_pin,
    pin_session,
    session_status,
    set_session_preset,
    unlock_tools,
)
from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.reasoning.pane import BAND_STYLES, status_text
from dshsuite_tui.views.reasoning.playground import Playground
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Text, set_title


class PinRow(NamedTuple):
    pin: Pin
    in_force: bool

    def label(self) -> Content:
        return Content.assemble("● " if self.in_force else "○ ", (self.pin, BAND_STYLES.get(self.pin, "")))


class PinTable(RowTable[PinRow]):
    BORDER_TITLE = _("Pin a band")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", _("pin"), tooltip=_("pin this band"), id="reasoning.pin")
    ]

    def __init__(self) -> None:
        columns = [
            Column("", PinRow.label, 7),
            Column[PinRow]("", lambda row: describe_pin(row.pin), 12, grow=1),
        ]
        super().__init__(columns, lambda row: row.pin, classes="pane")


class ReasoningScreen(SuiteScreen):
    HELP = _("The band sets how much a session plans before it edits. The playground calls no model.")
    AUTO_FOCUS = "PinTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("P", "next_preset", _("next preset"), id="reasoning.preset"),
        Binding("U", "unlock", _("unlock tools"), id="reasoning.unlock"),
        Binding("tab", "app.focus_next", _("next pane"), id="pane.next"),
        Binding("escape", "app.pop_screen", _("back"), id="back"),
    ]
    WRITING_ACTIONS = frozenset({"select", "next_preset", "unlock"})

    pins = getters.query_one(PinTable)
    summary = getters.query_one("#summary", VerticalScroll)

    def compose_body(self) -> ComposeResult:
        with Horizontal(id="band"):
            yield VerticalScroll(Text(), id="summary", classes="pane", can_focus=False)
            yield PinTable()
        yield Playground()

    def obstacles(self) -> dict[str, str]:
        return {} if self.app.selected_root else dict.fromkeys(self.WRITING_ACTIONS, self._no_session())

    def reload(self) -> None:
        self.query_one(Playground).reload()
        text, session = self.summary.query_one(Text), self.app.selected_root
        if session is None:
            set_title(self.summary, _("Reasoning"))
            text.show(self._no_session())
            self.pins.show([], _("Nothing to pin."))
            return
        status = session_status(self.control, session)
        set_title(self.summary, _("Reasoning · {title}", title=title_of(session, 40)))
        hint = _("\nPin a band here, or set reasoning.preset for new sessions.")
        text.show(status_text(status) + (hint if status.preset == "off" else ""))
        self.pins.show([PinRow(pin, pin == status.pin) for pin in PINS])

    @on(RowTable.Selected)
    def pin(self, event: RowTable.Selected) -> None:
        session = self.app.selected_root
        if session:
            description = _("The band is now {pin}", pin=event.row.pin)
            self.app.save(lambda: pin_session(self.control, session, event.row.pin), description)

    def action_next_preset(self) -> None:
        session = self.app.selected_root
        if session:
            now = configured_preset(self.control, session.scope)
            preset = PRESETS[(PRESETS.index(now) + 1) % len(PRESETS)]
            description = _("The preset is now {preset}", preset=preset)
            self.app.save(lambda: set_session_preset(self.control, session, preset), description)

    def action_unlock(self) -> None:
        session = self.app.selected_root
        if session:
            self.app.perform(lambda: unlock_tools(self.control, session))

    def _no_session(self) -> str:
        return _("No session is selected. {key} goes back to choose one.", key=self.app.key_of("back", "Esc"))
