"""What it all costs: by day, model, project and session."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import ClassVar, get_args

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.worker import Worker

from dshsuite.client.balance import Balance, balance_of
from dshsuite.client.billing import biller_of
from dshsuite.client.periods import PERIODS, Period, parse_period
from dshsuite.client.usage import (
    Grouping,
    UsageReport,
    all_strong_comparison,
    caveats,
    grouping_label,
    peak_notice,
    usage_report,
)
from dshsuite.features.history.api import Selection
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import one_line, short_count
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.usage.balance import balance_content
from dshsuite_tui.views.usage.table import UsageLine, UsageTable, lines_of, percent, size_of
from dshsuite_tui.views.why.screen import Topic, WhyScreen
from dshsuite_tui.widgets.charts import DayChart
from dshsuite_tui.widgets.filter_bar import FILTER_BINDINGS, FilterBar
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.tabs import tabs
from dshsuite_tui.widgets.text import Text, set_title

GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)
REFRESH_SECONDS = 2


class UsageScreen(SuiteScreen):
    HELP = _(
        "Counted from DSH's own logs, at the prices in force. A + marks a cost with unpriced calls."
        " Opening a row explains it."
    )
    AUTO_FOCUS = "UsageTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "group(-1)", _("previous grouping"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "group(1)", _("group by"), tooltip=_("next grouping"), id="tab.next"),
        Binding("p", "next_period", _("period"), tooltip=_("next period"), id="usage.period"),
        Binding("P", "ask_period", _("dates"), tooltip=_("choose the dates"), id="usage.dates"),
        Binding("w", "why", _("why"), tooltip=_("explain this period, with advice"), id="why"),
        *FILTER_BINDINGS,
    ]

    table = getters.query_one(UsageTable)
    chart = getters.query_one(DayChart)
    overview = getters.query_one("#overview", Text)
    filter_bar = getters.query_one(FilterBar)

    @dataclass
    class ReportReady(Message):
        """The worker has added up the usage for a grouping and a period."""

        by: Grouping
        period: Period
        daily: UsageReport
        lines: list[UsageLine]
        balance: Balance | None

    def __init__(self) -> None:
        super().__init__()
        self._by: Grouping = "day"
        self._period = PERIODS[0]
        self._lines: list[UsageLine] | None = None
        self._is_stale = False
        self._next_report_at = 0.0
        self._worker: Worker[None] | None = None

    def compose_body(self) -> ComposeResult:
        yield Text(id="overview", classes="pane")
        yield DayChart()
        yield FilterBar()
        yield UsageTable()

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS / 4, self._report_if_due)
        self._show_rows()

    def reload(self) -> None:
        self._is_stale = True
        self._report_if_due()

    def action_group(self, step: int) -> None:
        self._choose(GROUPINGS[(GROUPINGS.index(self._by) + step) % len(GROUPINGS)], self._period)

    def action_group_by(self, by: Grouping) -> None:
        self._choose(by, self._period)

    def action_next_period(self) -> None:
        position = PERIODS.index(self._period) + 1 if self._period in PERIODS else 0
        self._choose(self._by, PERIODS[position % len(PERIODS)])

    def action_ask_period(self) -> None:
        def answered(text: str) -> None:
            if text:
                self._choose(self._by, parse_period(text))

        example = f"{date.today().replace(day=1)} {date.today()}"
        self.app.ask(_("One day, or the first and the last"), answered, placeholder=example)

    def action_why(self) -> None:
        topic = Topic((_("Usage"), self._period.label), Selection(*self._period.days(date.today())))
        self.app.push_screen(WhyScreen(topic, "advice"))

    @on(UsageTable.Selected)
    def explain_row(self, event: UsageTable.Selected) -> None:
        line: UsageLine = event.row
        key, days = line.row.key, self._period.days(date.today())
        trail = _("Usage"), self._period.label, one_line(line.row.title or key, 50) or "-"
        match line.by:
            case "day":
                topic = Topic((_("Usage"), key), Selection(date.fromisoformat(key), date.fromisoformat(key)))
            case "model":
                topic = Topic(trail, Selection(*days, route=key))
            case "project":
                topic = Topic(trail, Selection(*days), folder=key)
            case "session":
                topic = Topic(trail, Selection(*days), session=key)
        self.app.push_screen(WhyScreen(topic))

    @on(ReportReady)
    def show_report(self, ready: ReportReady) -> None:
        if (ready.by, ready.period) == (self._by, self._period):
            self._lines = ready.lines
            set_title(self.overview, self._period.label)
            self.overview.show(Content("\n").join(self._overview(ready.daily, ready.balance)))
            self._show_chart(ready.daily)
            self._show_rows()

    def _choose(self, by: Grouping, period: Period) -> None:
        self._by, self._period, self._next_report_at = by, period, 0
        self.reload()

    @on(Worker.StateChanged)
    def _report_if_due(self) -> None:
        """Start a new report if one is due and none is running: on a large home each takes megabytes."""
        is_due = self._is_stale and time.monotonic() >= self._next_report_at
        if is_due and self.is_current and (self._worker is None or self._worker.is_finished):
            self._is_stale, self._next_report_at = False, time.monotonic() + REFRESH_SECONDS
            self._worker = self._build_report(self._by, self._period)

    @work(thread=True, group="usage")
    def _build_report(self, by: Grouping, period: Period) -> None:
        days = period.days(date.today())
        with self.app.reporting_refusals():
            daily = usage_report(self.control, "day", *days)
            report = daily if by == "day" else usage_report(self.control, by, *days)
            balance = balance_of(self.control, *days)
            self.post_message(self.ReportReady(by, period, daily, lines_of(report, by), balance))

    def _overview(self, report: UsageReport, balance: Balance | None) -> Iterator[Content]:
        total, prices, now = report.total, biller_of(self.control).prices, time.time()
        figures = {
            _("cost"): format_cost(total.cost, total.unpriced, report.currency),
            _("calls"): f"{total.calls:,}",
            _("tokens"): short_count(total.tokens),
            _("cache hits"): percent(total.hit_rate),
        }
        yield Content("    ").join(
            Content.assemble((f"{name} ", MUTED), (value, "b")) for name, value in figures.items()
        )
        yield from balance_content(balance)
        comparison = all_strong_comparison(report)
        if comparison:
            yield Content.styled(comparison, MUTED)
        yield Content.styled(peak_notice(prices, now), "$text-warning" if prices.is_peak(now) else "")
        if report.flagged:
            flagged = ngettext(
                "{count} log is not counted in full ({problem}). See dshsuite usage.",
                "{count} logs are not counted in full (one: {problem}). See dshsuite usage.",
                len(report.flagged),
                problem=next(iter(report.flagged.values())),
            )
            yield Content.styled(flagged, "$text-error")
        yield from (Content.styled(caveat, MUTED) for caveat in caveats(report))

    def _show_chart(self, daily: UsageReport) -> None:
        amounts = {date.fromisoformat(row.key): size_of(row.totals, daily) for row in daily.rows}
        first, last = self._period.days(date.today())
        first, last = first or min(amounts, default=date.today()), last or max([*amounts, date.today()])
        self.chart.display = sum(map(bool, amounts.values())) > 1
        if self.chart.display:
            most = max(amounts.values())
            if daily.total.spent:
                title = _("Cost over time · highest day {most}", most=format_money(most, daily.currency))
            else:
                title = _("Tokens over time · highest day {most}", most=short_count(most))
            set_title(self.chart, title)
            self.chart.show(amounts, first, last)

    @on(FilterBar.Changed)
    def _show_rows(self) -> None:
        lines = self._lines or []
        title = tabs({by: grouping_label(by) for by in GROUPINGS}, self._by, "group_by")
        wanted = self.filter_bar.value.strip()
        if wanted:
            lines = [line for line in lines if self.filter_bar.matches(f"{line.row.key} {line.row.title}")]
            title += f" /{wanted}"
        set_title(self.table, title)
        self.table.show(lines, self._empty_text())

    def _empty_text(self) -> str:
        if self._lines:
            return _("No row matches. {key} clears the filter.", key=self.app.key_of("back", "Esc"))
        if self._lines is None or self.app.snapshot.indexing:
            return _("Reading DSH's logs…")
        if self.app.snapshot.sessions:
            key = self.app.key_of("usage.period", "p")
            return _("No model calls in this period.\nPress {key} for another.", key=key)
        return _("No model calls yet.\nStart DSH as always, and its cost appears here.")
