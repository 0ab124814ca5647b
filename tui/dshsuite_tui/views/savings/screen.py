"""What shorter results saved, net of what we add: over time, by group, and one by one."""

import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from operator import attrgetter
from typing import ClassVar

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.worker import WorkerCancelled, get_current_worker

from dshsuite.client.balance import Balance, balance_of, unlisted_overhead
from dshsuite.client.billing import current_bills
from dshsuite.client.periods import PERIODS, Period
from dshsuite.features.savings.api import (
    LedgerEntry,
    SavingsReport,
    headline,
    kind_label,
    latest_entries,
    ledger_stamp,
    replay_home,
    rule_statuses,
    savings_report,
    texts_of,
)
from dshsuite.i18n import _
from dshsuite.pricing.money import format_money
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.savings import rows
from dshsuite_tui.views.savings.before_after import BeforeAfterScreen
from dshsuite_tui.views.savings.chart import NetChart
from dshsuite_tui.views.savings.rows import GROUPINGS, Grouping, GroupRow, signed
from dshsuite_tui.views.usage.balance import balance_content
from dshsuite_tui.widgets.marks import MUTED, moment
from dshsuite_tui.widgets.table import RowTable
from dshsuite_tui.widgets.tabs import tabs
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

REFRESH_SECONDS = 1.5
LISTED_ENTRIES = 500


class SavingsScreen(SuiteScreen):
    HELP = _("Tokens saved by shorter tool results, less those that dshsuite adds. All are estimates.")
    AUTO_FOCUS = "#groups"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "group(-1)", _("previous grouping"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "group(1)", _("group by"), tooltip=_("next grouping"), id="tab.next"),
        Binding("p", "next_period", _("period"), tooltip=_("next period"), id="savings.period"),
        Binding(
            "H",
            "replay",
            _("replay history"),
            tooltip=_("see what past sessions would have saved"),
            id="savings.replay",
        ),
        Binding("escape", "back", _("back"), show=False, id="back"),
    ]

    groups: getters.query_one[RowTable[GroupRow]] = getters.query_one("#groups", RowTable)
    entries: getters.query_one[RowTable[LedgerEntry]] = getters.query_one("#entries", RowTable)
    overview = getters.query_one("#overview", Text)
    chart = getters.query_one(NetChart)

    @dataclass
    class ReportReady(Message):
        report: SavingsReport
        balance: Balance | None = None
        replayed: bool = False

    def __init__(self) -> None:
        super().__init__()
        self._by: Grouping = "technique"
        self._period = PERIODS[0]
        self._report: SavingsReport | None = None
        self._replaying = False
        self._stamp: object = None
        self._loaded_at = 0.0

    def compose_body(self) -> ComposeResult:
        yield Text(id="balance", classes="pane")
        with Horizontal(id="summary"):
            yield Text(id="overview", classes="pane")
            yield NetChart()
        yield RowTable(rows.GROUP_COLUMNS, attrgetter("key"), id="groups", classes="pane")
        yield RowTable(rows.ENTRY_COLUMNS, attrgetter("id"), id="entries", classes="pane")

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self.reload_if_visible)

    def reload(self) -> None:
        if self._replaying or time.monotonic() - self._loaded_at < REFRESH_SECONDS:
            return
        stamp = (ledger_stamp(self.control), self.control.config.stamp(), self.app.keymap, self._period)
        if stamp != self._stamp:
            self._stamp, self._loaded_at = stamp, time.monotonic()
            self._load_report(self._period)

    def action_group(self, step: int) -> None:
        order = list(GROUPINGS)
        self.action_group_by(order[(order.index(self._by) + step) % len(order)])

    def action_group_by(self, by: Grouping) -> None:
        self._by = by
        self._show_groups()
        self.groups.action_jump(0)

    def action_next_period(self) -> None:
        self._period = PERIODS[(PERIODS.index(self._period) + 1) % len(PERIODS)]
        self._show_ledger()

    def action_replay(self) -> None:
        if not self._replaying:
            self._replaying = True
            self._replay()

    def action_back(self) -> None:
        if self.entries.has_focus:
            self.groups.focus()
        elif self._replaying:
            self._show_ledger()

    @on(RowTable.Selected, "#groups")
    def go_to_entries(self) -> None:
        if self.entries.rows:
            self.entries.focus()

    @on(RowTable.Selected, "#entries")
    def compare(self, event: RowTable.Selected) -> None:
        entry: LedgerEntry = event.row
        with self.app.reporting_refusals():
            if not entry.before:
                self.app.tell(_("This is a cost, so it has no before and after."))
                return
            texts = texts_of(self.control, entry)
            if texts:
                self.app.push_screen(BeforeAfterScreen(entry, *texts))
            else:
                self.app.tell(_("Its original is no longer kept. See savings.originals_mb."))

    def on_savings_screen_report_ready(self, ready: ReportReady) -> None:
        if ready.replayed == self._replaying:
            self._report = ready.report
            with self.app.reporting_refusals():
                self._show_overview(ready.report, ready.balance)
                self._show_chart(ready.report)
                self._show_groups()

    def _show_ledger(self) -> None:
        self._replaying, self._stamp, self._loaded_at = False, None, 0
        self.reload_if_visible()

    @work(thread=True, exclusive=True, group="savings")
    def _load_report(self, period: Period) -> None:
        with self.app.reporting_refusals():
            report = savings_report(self.control, current_bills(self.control), period.latest)
            balance = balance_of(self.control, *period.days(date.today()))
            if not get_current_worker().is_cancelled:
                self.post_message(self.ReportReady(report, balance))

    @work(thread=True, exclusive=True, group="savings")
    def _replay(self) -> None:
        def progress(done: int, total: int) -> None:
            if get_current_worker().is_cancelled:
                raise WorkerCancelled
            self.call_later(self._show_progress, done, total)

        with suppress(WorkerCancelled), self.app.reporting_refusals():
            self.post_message(
                self.ReportReady(replay_home(self.control, progress=progress).report, replayed=True)
            )

    def _show_progress(self, done: int, total: int) -> None:
        if self._replaying and done < total:
            set_title(self.overview, _("Replaying {done} of {total} sessions…", done=done, total=total))

    def _show_overview(self, report: SavingsReport, balance: Balance | None) -> None:
        settings, bill = self.control.config.settings().savings, self.query_one("#balance", Text)
        bill.display = balance is not None
        set_title(bill, self._period.label)
        bill.show(Content("\n").join(balance_content(balance)))
        set_subtitle(self.groups, "".join(unlisted_overhead(balance)))
        title = _("Net · {period} · level {level}", period=self._period.label, level=settings.level)
        if self._replaying:
            title = _("Your history would have saved · {key} leaves", key=self.app.key_of("back", "esc"))
        set_title(self.overview, title)
        money = "" if balance else format_money(report.net.money, report.currency)
        kinds = [(kind_label(kind), line.tokens) for kind, line in report.by_kind.items() if line.entries]
        if report.dry_run.entries:
            kinds.append((_("dry runs, not in net"), report.dry_run.tokens))
        self.overview.show(
            Content("\n").join(
                [
                    Content.assemble(signed(report.net.tokens), _(" tokens"), "    ", money).stylize("b"),
                    Content("  ").join(
                        Content.assemble((f"{name}\N{NO-BREAK SPACE}", MUTED), signed(tokens))
                        for name, tokens in kinds
                    ),
                    Content.styled(
                        headline(report, with_bill=balance is None) if report.result_tokens else "", MUTED
                    ),
                ]
            )
        )

    def _show_chart(self, report: SavingsReport) -> None:
        self.chart.display = len(report.timeline) > 1
        if self.chart.display:
            self.chart.show(report)
            totals = report.running_net(len(report.timeline) + 1)
            set_title(self.chart, _("Net tokens since {time}", time=moment(report.timeline[0][0])))
            self.chart.border_subtitle = Content.assemble(signed(min(totals)), " … ", signed(max(totals)))

    def _show_groups(self) -> None:
        set_title(self.groups, tabs(GROUPINGS, self._by, "group_by"))
        if self._by == "rule":
            empty = _("No rules.\nAdd savings.rules, or run dshsuite savings rules import edg.json.")
            self.groups.show(rows.groups_of_rules(rule_statuses(self.control)), empty)
        elif self._report:
            empty = _(
                "Nothing saved in this period.\nPress {key} to see what your past sessions would have saved.",
                key=self.app.key_of("savings.replay", "H"),
            )
            groups = rows.groups_of(self._report, self._by, self.app.name_of)
            self.groups.show(
                groups, _("Your past sessions hold nothing to shorten.") if self._replaying else empty
            )
        self._show_entries()

    @on(RowTable.Highlighted, "#groups")
    def _follow_group(self) -> None:
        with self.app.reporting_refusals():
            self._show_entries()
        self.entries.action_jump(0)

    def _show_entries(self) -> None:
        group = self.groups.current
        self.entries.display = not self._replaying
        wanted: dict[str, str] = {self._by: group.key} if group and group.key else {}
        set_title(self.entries, _("Latest · {group}", group=group.name) if group and wanted else _("Latest"))
        set_subtitle(self.entries, _("{key}: before and after", key=self.app.key_of("row.open", "enter")))
        entries = latest_entries(self.control, LISTED_ENTRIES, **wanted)
        self.entries.show(entries, _("Each shortened result appears here."), stay_on_top=True)
