"""The rows and columns of the Savings view."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal

from textual.content import Content

from dshsuite.features.savings.api import LedgerEntry, RuleStatus, SavingsReport, technique_label
from dshsuite.i18n import _
from dshsuite.pricing.money import format_money
from dshsuite.text import one_line, short_count
from dshsuite_tui.widgets.charts import bar
from dshsuite_tui.widgets.marks import MUTED, moment
from dshsuite_tui.widgets.table import AS_SHOWN, Column

Grouping = Literal["technique", "tool", "session", "rule"]
GROUPINGS: dict[Grouping, str] = {
    "technique": _("technique"),
    "tool": _("tool"),
    "session": _("session"),
    "rule": _("rule"),
}
BAR_CELLS = 14


@dataclass(frozen=True)
class GroupRow:
    key: str | None
    """None for the row that sums up the others."""
    name: str
    times: int
    tokens: int
    weight: float = 0
    """Its tokens as a share of the largest row's."""
    money: str = ""
    warning: str = ""


def signed(tokens: int) -> Content:
    style = "$text-success" if tokens > 0 else "$text-warning" if tokens else MUTED
    return Content.styled(f"{'+' if tokens > 0 else ''}{short_count(tokens)}", style)


def groups_of(report: SavingsReport, by: Grouping, title_of: Callable[[str], str]) -> list[GroupRow]:
    lines = {"technique": report.by_technique, "tool": report.by_tool, "session": report.by_session}[by]
    name_of = technique_label if by == "technique" else title_of if by == "session" else one_line
    largest = max((abs(line.tokens) for line in lines.values()), default=0) or 1
    groups = [
        GroupRow(
            key,
            name_of(key),
            line.entries,
            line.tokens,
            abs(line.tokens) / largest,
            format_money(line.money, report.currency),
        )
        for key, line in lines.items()
    ]
    net = report.net
    total = GroupRow(None, _("all"), net.entries, net.tokens, money=format_money(net.money, report.currency))
    return [total, *groups] if groups else []


def groups_of_rules(statuses: list[RuleStatus]) -> list[GroupRow]:
    largest = max((abs(status.net) for status in statuses), default=0) or 1
    return [
        GroupRow(
            status.edition,
            status.id,
            status.hits,
            status.net,
            abs(status.net) / largest,
            warning="" if status.state == "active" else status.remark,
        )
        for status in statuses
    ]


def _name(group: GroupRow) -> Content:
    name = Content.styled(group.name, "" if group.key else "b")
    return Content.assemble(name, " ", (group.warning, "$text-warning")) if group.warning else name


def _bar(group: GroupRow) -> Content:
    return Content.styled(bar(group.weight, BAR_CELLS), "$success" if group.tokens > 0 else "$warning")


def _sizes(entry: LedgerEntry) -> Content:
    if entry.rebilled:
        return Content.styled(_("{tokens} uncached", tokens=short_count(entry.rebilled)), MUTED)
    sizes = f"{short_count(entry.before)} → {short_count(entry.after)}" if entry.before else ""
    return Content.styled(sizes, MUTED)


def _technique(entry: LedgerEntry) -> str:
    label = technique_label(entry.technique)
    return _("dry: {technique}", technique=label) if entry.dry else label


GROUP_COLUMNS: list[Column[GroupRow]] = [
    Column(_("name"), _name, 20, grow=1, order=attrgetter("name")),
    Column("", _bar, BAR_CELLS, minor=1),
    Column(_("times"), lambda group: f"{group.times:,}", 6, right=True, minor=2, order=attrgetter("times")),
    Column(_("tokens"), lambda group: signed(group.tokens), 6, right=True, order=attrgetter("tokens")),
    Column(_("money"), attrgetter("money"), 8, right=True),
]
ENTRY_COLUMNS: list[Column[LedgerEntry]] = [
    Column(_("time"), lambda entry: Content.styled(moment(entry.at), MUTED), 8),
    Column(_("call"), lambda entry: one_line(f"{entry.tool} {entry.subject}"), 18, grow=1, order=AS_SHOWN),
    Column(_("technique"), _technique, 20, order=AS_SHOWN),
    Column(_("size"), _sizes, 13, right=True, minor=1),
    Column(_("tokens"), lambda entry: signed(entry.saved), 6, right=True, order=attrgetter("saved")),
]
