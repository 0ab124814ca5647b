"""The guard's decisions, and a box in which to try a command."""

from typing import ClassVar

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from dshsuite.config.scope import Scope
from dshsuite.features.guard.api import (
    GuardFinding,
    RecordedRuling,
    default_action,
    describe,
    recent_rulings,
    some_of,
    try_command,
)
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.marks import MUTED, moment
from dshsuite_tui.widgets.table import AS_SHOWN, Column, RowTable
from dshsuite_tui.widgets.text import Text, set_title


class DecisionTable(RowTable[RecordedRuling]):
    def __init__(self) -> None:
        columns: list[Column[RecordedRuling]] = [
            Column(_("when"), lambda row: Content.styled(moment(row.at), MUTED), 8, minor=1),
            Column(_("outcome"), _outcome, 16, order=AS_SHOWN),
            Column(_("call"), lambda row: row.command, 20, grow=1, order=AS_SHOWN),
            Column(_("rule"), lambda row: Content.styled(row.rule, MUTED), 20, minor=2, order=AS_SHOWN),
        ]
        super().__init__(columns, key=lambda row: row.id)

    def text_of(self, row: RecordedRuling) -> str:
        return row.command


class TrialBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", _("leave the box"), id="guard.leave")]

    def action_leave(self) -> None:
        self.clear()
        self.screen.focus_previous()


class GuardPane(Vertical):
    app = getters.app(BaseApp)
    table = getters.query_one(DecisionTable)
    box = getters.query_one(TrialBox)

    HELP = _("Risky calls that the guard has stopped, and a box to try its rules in.")
    DEFAULT_CLASSES = "pane"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "try", _("try a command"), id="guard.try")]

    def compose(self) -> ComposeResult:
        yield DecisionTable()
        yield Text()
        yield TrialBox(compact=True)

    def reload(self) -> None:
        """Show the decisions as they are now."""
        control = self.app.control
        action = default_action(control, self.app.selected_scope)
        set_title(self, _("Guard · {action}", action=action))
        empty = _("Nothing has been stopped. Try a command below.")
        self.table.show(recent_rulings(control), empty, stay_on_top=True)
        self.box.placeholder = _(
            "{key}: try a command; nothing is run", key=self.app.key_of("guard.try", "t")
        )
        self._explain()

    def action_try(self) -> None:
        self.box.focus()

    @on(Input.Changed)
    @on(RowTable.Highlighted)
    def _explain(self) -> None:
        command = self.box.value.strip()
        if command:
            self._try(command, self.app.selected_scope)
        else:
            self.query_one(Text).show(self._detail())

    @work(thread=True, exclusive=True, group="guard")
    def _try(self, command: str, scope: Scope) -> None:
        with self.app.reporting_refusals():
            self.call_later(self._show_trial, command, try_command(self.app.control, scope, command))

    def _show_trial(self, command: str, finding: GuardFinding | None) -> None:
        if command == self.box.value.strip():
            self.query_one(Text).show(self._verdict(finding))

    @staticmethod
    def _verdict(finding: GuardFinding | None) -> Content:
        if finding is None:
            return Content.styled(_("✓ allow: no rule stops it"), "$text-success")
        verdict = f"✕ {finding.action} {finding.rule.id}: "
        advice = (
            _("Would be lost: {files}", files=some_of(finding.lost))
            if finding.lost
            else _(finding.rule.instead)
        )
        return Content.assemble((verdict, "$text-error"), f"{_(finding.rule.does)} · ", (advice, MUTED))

    def _detail(self) -> Content:
        row = self.table.current
        if not row:
            return Content()
        title = self.app.name_of(row.session or "", 40)
        return Content.styled(
            " · ".join(filter(None, (row.rule, title, one_line(row.ruling.reason, 1_000)))), MUTED
        )


def _outcome(row: RecordedRuling) -> Content:
    glyph, style = ("✓", "$text-success") if row.ruling.allowed else ("✕", "$text-warning")
    return Content.styled(f"{glyph} {describe(row.ruling)}", style)
