"""Tokens and cost over a whole home, by day, model, project or session."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from typing import Literal

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of
from dshsuite.client.families import Family, families_of
from dshsuite.client.presence import Presence
from dshsuite.errors import UsageError
from dshsuite.home import Home
from dshsuite.home.copies import real_project
from dshsuite.i18n import Phrase, _, ngettext
from dshsuite.logs.follow import Log, logs_by_session
from dshsuite.pricing.bills import Bills, Item, Totals, total_of
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import Prices
from dshsuite.text import clock_time, first_few

Grouping = Literal["day", "model", "project", "session"]


class Row(Struct, frozen=True, gc=False):
    key: str
    """An ISO date, `provider/model`, a folder, or a session's id."""
    totals: Totals
    title: str = ""
    parent: str | None = None
    with_subagents: Totals | None = None
    """The totals with its subagents, for a session that has any."""


class UsageReport(Struct, frozen=True):
    total: Totals
    rows: list[Row]
    """Days are in date order. Other rows have the most expensive first."""
    currency: str
    strong_model: str | None
    """None where the strong tier keeps each session's own model."""
    unpriced_models: list[str]
    flagged: dict[str, Phrase]
    """The logs that are not counted in full, by path."""


def usage_report(
    control: HomeControl, by: Grouping, since: date | None = None, until: date | None = None
) -> UsageReport:
    """Add up the logs as they are indexed. Days are local, and both ends count."""
    require_period(since, until)
    first, last = since or date.min, until or date.max
    logs, biller = logs_by_session(control.index.logs), biller_of(control)
    sums: dict[str, Totals] = defaultdict(Totals)
    unpriced = set()
    for session, item in _items(control, biller.bills(logs), logs):
        if first <= item.day <= last:
            sums[_key(by, session, item, logs, control.home)].add(item.totals)
            if item.totals.unpriced:
                unpriced.add(f"{item.provider}/{item.model}")
    rows = _session_rows(sums, logs) if by == "session" else [Row(*pair) for pair in sums.items()]
    rows.sort(key=lambda row: row.key if by == "day" else (-row.totals.spent, -row.totals.tokens, row.key))
    flagged = {log.path: log.problem for log in logs.values() if log.problem}
    book = biller.book
    return UsageReport(
        total_of(sums.values()), rows, book.currency, book.strong.model, sorted(unpriced), flagged
    )


def require_period(since: date | None, until: date | None) -> None:
    if since and until and since > until:
        raise UsageError(
            _("The range ends on {until}, before it begins on {since}.", since=since, until=until)
        )


def grouping_label(by: Grouping) -> str:
    return {"day": _("day"), "model": _("model"), "project": _("project"), "session": _("session")}[by]


def peak_notice(prices: Prices, now: float) -> str:
    until = clock_time(prices.next_peak_change(now), now)
    if prices.is_peak(now):
        return _("DeepSeek is at peak, double the price, until {until}.", until=until)
    return _("DeepSeek is off-peak until {until}.", until=until)


def all_strong_comparison(report: UsageReport) -> str | None:
    total = report.total
    if not total.all_strong:
        return None
    return _(
        "All-strong ({model}) would have cost about {amount} for the same tokens, against {cost}.",
        model=report.strong_model or _("the session's own model"),
        amount=format_money(total.all_strong, report.currency),
        cost=format_money(total.all_strong - total.saved_against_strong, report.currency),
    )


def caveats(report: UsageReport) -> Iterator[str]:
    """Yield the reasons why the true bill may be higher."""
    if report.total.unpriced:
        yield ngettext(
            "{count:,} call has no price in {currency}: {models}. Set prices.models.",
            "{count:,} calls have no price in {currency}: {models}. Set prices.models.",
            report.total.unpriced,
            currency=report.currency,
            models=first_few(report.unpriced_models, 3),
        )
    if report.total.uncompared:
        yield ngettext(
            "The routing figure leaves out {count:,} call that has no price.",
            "The routing figure leaves out {count:,} calls that have no price.",
            report.total.uncompared,
        )
    if report.total.unmetered:
        yield ngettext(
            "{count:,} more call is unmetered: a title, a search or a cut stream.",
            "{count:,} more calls are unmetered: titles, searches and cut streams.",
            report.total.unmetered,
        )


def _items(control: HomeControl, bills: Bills, logs: Mapping[str, Log]) -> Iterator[tuple[str, Item]]:
    """Yield the bills' items, and the request that each killed session was waiting for."""
    for session, items in bills.items():
        for item in items:
            yield session, item
    requesting = [log for log in logs.values() if log.summary.requesting]
    if requesting:
        presence = Presence.of(control)
        for summary in (log.summary for log in requesting if not presence.is_open(log)):
            day = date.fromtimestamp(summary.updated_at)
            yield summary.header.id, Item(day, summary.provider, summary.model, Totals(unmetered=1))


def _key(by: Grouping, session: str, item: Item, logs: Mapping[str, Log], home: Home) -> str:
    if by == "day":
        return item.day.isoformat()
    if by == "model":
        return f"{item.provider}/{item.model}"
    if by == "project":
        return real_project(home, (logs[session].summary.header.cwd if session in logs else None) or "")
    return session


def _session_rows(sums: Mapping[str, Totals], logs: Mapping[str, Log]) -> list[Row]:
    trees: dict[str, Totals] = {}
    headers = [log.summary.header for log in logs.values()]
    parents = {header.parent for header in headers}
    for family in families_of(each for each in headers if each.parent or each.id in parents).values():
        trees |= _with_subagents(family, sums)
    rows = []
    for session, totals in sums.items():
        summary = logs[session].summary if session in logs else None
        title, parent = (summary.title, summary.header.parent) if summary else ("", None)
        rows.append(Row(session, totals, title, parent, trees.get(session)))
    return rows


def _with_subagents(family: Family, sums: Mapping[str, Totals]) -> dict[str, Totals]:
    """Return the totals of each session in `family` that has subagents, with theirs added."""
    trees, levels = {}, defaultdict[int, Totals](Totals)
    for session, depth in reversed(family):
        tree = sums.get(session, Totals())
        below = levels.pop(depth + 1, None)
        if below:
            tree = trees[session] = total_of((tree, below))
        levels[depth].add(tree)
    return trees
