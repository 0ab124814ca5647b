"""The rows of a usage report, each with a bar for its share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PureWindowsPath

from textual.content import Content

from dshsuite.client.usage import Grouping, Row, UsageReport
from dshsuite.contracts.session import short_id
from dshsuite.i18n import _
from dshsuite.pricing.bills import Totals
from dshsuite.pricing.money import format_cost
from dshsuite.text import one_line, short_count
from dshsuite_tui.widgets.charts import bar
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable

BAR_CELLS = 12


@dataclass(frozen=True, slots=True)
class UsageLine:
    by: Grouping
    row: Row
    currency: str
    share: float
    """Its size as a fraction of the largest row's."""


def size_of(totals: Totals, report: UsageReport) -> float:
    """Return what the bars measure: cost, or tokens where nothing has a price."""
    return totals.spent if report.total.spent else totals.tokens


def lines_of(report: UsageReport, by: Grouping) -> list[UsageLine]:
    largest = max((size_of(row.totals, report) for row in report.rows), default=0) or 1
    rows = reversed(report.rows) if by == "day" else report.rows
    return [UsageLine(by, row, report.currency, size_of(row.totals, report) / largest) for row in rows]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _cost(line: UsageLine) -> str:
    return format_cost(line.row.totals.cost, line.row.totals.unpriced, line.currency)


def _hit_rate(line: UsageLine) -> str:
    return percent(line.row.totals.hit_rate)


def _name(line: UsageLine) -> Content:
    """Return the row's name with its most telling part first, as a narrow column cuts off the rest."""
    row, name, note = line.row, line.row.key, ""
    if line.by == "model":
        note, _slash, name = row.key.partition("/")
    elif line.by == "project":
        name, note = PureWindowsPath(row.key).name, row.key
    elif line.by == "session":
        name, note = row.title or short_id(row.key), _("subagent") if row.parent else ""
        if row.with_subagents:
            cost = format_cost(row.with_subagents.cost, row.with_subagents.unpriced, line.currency)
            name, note = one_line(name, 24), _("{cost} with subagents", cost=cost)
    return Content.assemble(one_line(name) or "-", "  ", (one_line(note), MUTED))


def _count_column(heading: str, count: Callable[[Totals], int], minor: int) -> Column[UsageLine]:
    def value(line: UsageLine) -> int:
        return count(line.row.totals)

    return Column(heading, lambda line: short_count(value(line)), 6, right=True, minor=minor, order=value)


class UsageTable(RowTable[UsageLine]):
    def __init__(self) -> None:
        columns: list[Column[UsageLine]] = [
            Column(_("name"), _name, 34, grow=1, order=lambda line: _name(line).plain.casefold()),
            Column(_("cost"), _cost, 10, right=True, order=lambda line: line.row.totals.spent),
            Column("", lambda line: Content.styled(bar(line.share, BAR_CELLS), "$primary"), BAR_CELLS),
            _count_column(_("calls"), lambda totals: totals.calls, 1),
            _count_column(_("input"), lambda totals: totals.input + totals.cache_write, 3),
            _count_column(_("cached"), lambda totals: totals.cache_read, 4),
            _count_column(_("output"), lambda totals: totals.output, 2),
            Column(_("hits"), _hit_rate, 4, right=True, order=lambda line: line.row.totals.hit_rate or 0),
        ]
        super().__init__(columns, lambda line: (line.by, line.row.key), classes="pane")
