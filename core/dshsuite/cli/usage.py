"""`usage`: tokens and cost, as a table, JSON or CSV."""

import sys
import time
from collections.abc import Iterator
from csv import writer
from datetime import date, datetime
from typing import Annotated, Any

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    control_of,
    print_json,
    print_table,
    say,
    show_progress,
    warn,
)
from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of, current_bills
from dshsuite.client.periods import parse_day
from dshsuite.client.usage import (
    Grouping,
    Row,
    UsageReport,
    all_strong_comparison,
    caveats,
    grouping_label,
    peak_notice,
    usage_report,
)
from dshsuite.contracts.session import short_id
from dshsuite.errors import UsageError
from dshsuite.i18n import Phrase, _
from dshsuite.pricing.bills import Totals
from dshsuite.pricing.money import format_cost
from dshsuite.text import one_line, printable, short_count

SinceOption = Annotated[str | None, Parameter(help=_("The first local day: 2026-12-01, yesterday or 7d."))]
UntilOption = Annotated[str | None, Parameter(help=_("The last local day."))]

_COUNTS = ("input", "cache_read", "cache_write", "output", "reasoning", "calls", "unmetered", "unpriced")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def usage(
    *,
    by: Annotated[Grouping, Parameter(help=_("What each row is."))] = "day",
    since: SinceOption = None,
    until: UntilOption = None,
    json: JsonOption = False,
    csv: Annotated[Flag, Parameter(help=_("Print CSV."))] = False,
    home: HomeOption = None,
) -> None:
    if json and csv:
        raise UsageError(_("Choose --json or --csv."))
    first, last = period_of(since, until)
    control = control_of(home)
    read_logs(control)
    report = usage_report(control, by, first, last)
    if json:
        print_json(_as_json(report, by))
    elif csv:
        _print_csv(report, by)
    elif report.rows:
        _print_table(report, by)
        say("\n" + "\n".join(filter(None, _notes(control, report, first, last))))
    elif since or until:
        warn(_("No model calls in that range."))
    else:
        warn(_("No model calls in {path}.", path=control.home.session_logs))
    warn_of_gaps(control, report.flagged)


def warn_of_gaps(control: HomeControl, flagged: dict[str, Phrase]) -> None:
    """Name the logs that are not counted in full, and the settings that are not in force."""
    for path, problem in flagged.items():
        warn(f"{path}: {problem}")
    for fault in biller_of(control).book.problems:
        warn(f"{fault} {_('The last good settings stay in force.')}")


def read_logs(control: HomeControl) -> None:
    """Bring the index up to date, with a count on the terminal if that takes a while."""

    def note_progress(done: int, total: int) -> None:
        show_reading(done, total)
        current_bills(control)  # Price what has been read, while the pool reads the rest.

    if control.index.sweep(note_progress, parallel=True):
        show_progress("")


def show_reading(done: int, total: int) -> None:
    show_progress(_("reading logs {done}/{total}", done=done, total=total))


def period_of(since: str | None, until: str | None) -> tuple[date | None, date | None]:
    """Return the days that `--since` and `--until` name."""
    return None if since is None else parse_day(since), None if until is None else parse_day(until)


def _figures(totals: Totals) -> dict[str, Any]:
    amounts = {
        "cost": totals.cost,
        "hit_rate": totals.hit_rate,
        "routing_saved": totals.routing_saved,
        "uncompared": totals.uncompared,
        "cache_lost": totals.cache_lost,
        "cache_lost_cost": totals.cache_lost_cost,
        "all_strong_cost": totals.all_strong or None,
        "all_strong_saved": totals.saved_against_strong if totals.all_strong else None,
    }
    rounded = {name: value and round(value, 9) for name, value in amounts.items()}
    return {name: getattr(totals, name) for name in _COUNTS} | rounded


def _record(row: Row, by: Grouping) -> dict[str, Any]:
    record = {by: row.key} | _figures(row.totals)
    if by == "session":
        cost = _figures(row.with_subagents or row.totals)["cost"]
        record |= {"cost_with_subagents": cost, "parent": row.parent, "title": row.title}
    return record


def _as_json(report: UsageReport, by: Grouping) -> dict[str, Any]:
    return {
        "total": _figures(report.total),
        "rows": [_record(row, by) for row in report.rows],
        "currency": report.currency,
        "time_zone": datetime.now().astimezone().tzname(),
        "strong_model": report.strong_model or "follow-session",
        "unpriced_models": report.unpriced_models,
        "flagged": [{"log": path, "problem": str(problem)} for path, problem in report.flagged.items()],
    }


def _print_csv(report: UsageReport, by: Grouping) -> None:
    table = writer(sys.stdout, lineterminator="\n")
    table.writerow([*_record(Row("", Totals()), by), "currency"])
    table.writerows([*map(_csv_cell, _record(row, by).values()), report.currency] for row in report.rows)


def _csv_cell(cell: object) -> object:
    """Quote text that starts like a formula, which a spreadsheet would run."""
    if not isinstance(cell, str):
        return cell
    return printable(f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell)


def _print_table(report: UsageReport, by: Grouping) -> None:
    def cost(totals: Totals) -> str:
        return format_cost(totals.cost, totals.unpriced, report.currency)

    def cells(name: str, totals: Totals) -> list[str]:
        tokens = map(short_count, (totals.input, totals.cache_read, totals.cache_write, totals.output))
        hits = "-" if totals.hit_rate is None else f"{totals.hit_rate:.0%}"
        return [name, f"{totals.calls:,}", *tokens, hits, cost(totals)]

    headings = [grouping_label(by), _("calls"), _("input"), _("cached"), _("written"), _("output")]
    headings += [_("hits"), _("cost")]
    total = cells(_("total"), report.total)
    if by == "session":
        headings += [_("with subagents"), _("title")]
        total += ["", ""]
        lines = [
            [
                *cells(short_id(row.key), row.totals),
                cost(row.with_subagents) if row.with_subagents else "",
                one_line(row.title, 50),
            ]
            for row in report.rows
        ]
    else:
        lines = [cells(one_line(row.key) or "-", row.totals) for row in report.rows]
    print_table(headings, [*lines, total], right=range(1, 9))


def _notes(
    control: HomeControl, report: UsageReport, since: date | None, until: date | None
) -> Iterator[str | None]:
    from dshsuite.client.balance import balance_lines, balance_of

    yield from balance_lines(balance_of(control, since, until))
    yield all_strong_comparison(report)
    yield from caveats(report)
    yield peak_notice(biller_of(control).prices, time.time())
    yield _("dshsuite why shows what the money went on.")
