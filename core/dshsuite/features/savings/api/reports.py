"""What the ledger shows: the report, its headline, and single entries."""

from datetime import date, timedelta

from dshsuite.contracts.control import Control
from dshsuite.features.savings.ledger import Ledger, LedgerEntry
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.report import SavingsReport, report_of, share_of_bill, start_of
from dshsuite.i18n import _
from dshsuite.pricing.bills import Bills, cache_lost_cost
from dshsuite.pricing.settings import prices_in
from dshsuite.store.served_calls import ServedCalls
from dshsuite.text import short_count


def savings_report(control: Control, bills: Bills, days: int | None = None) -> SavingsReport:
    """Add up the ledger, for all time or the last local `days`, and compare the saving with `bills`."""
    ledger, prices = Ledger(control.db), prices_in(control.config)
    first_day = date.today() - timedelta(days - 1) if days else date.min
    since = start_of(first_day)
    report = report_of(ledger, prices, since)
    switches = ServedCalls(control.db).with_cache_lost(since)
    report.switch_cost = sum(cache_lost_cost(calls, prices) or 0 for calls in switches)
    saved = {session: line.money or 0 for session, line in report.by_session.items()}
    report.bill_share = _share_of_bills(saved, bills, first_day)
    return report


def _share_of_bills(saved: dict[str, float], bills: Bills, first_day: date) -> float | None:
    """Return the share saved in the sessions that have both ledger entries and a bill."""
    total_saved = total_paid = 0.0
    for session, money in saved.items():
        costs = [item.totals.spent for item in bills.get(session, ()) if item.day >= first_day]
        if costs:
            total_saved += money
            total_paid += sum(costs)
    return share_of_bill(total_saved, total_paid)


def ledger_stamp(control: Control) -> object:
    """Return a value that changes whenever the ledger does."""
    return Ledger(control.db).stamp()


def latest_entries(control: Control, limit: int, **equal: str) -> list[LedgerEntry]:
    """Return the newest entries, of one `technique`, `tool`, `session` or `rule` if that is given."""
    return Ledger(control.db).latest(limit, **equal)


def texts_of(control: Control, entry: LedgerEntry) -> tuple[str, str] | None:
    """Return a result before and after it was shortened; None if its original is no longer kept."""
    return Originals(control.db, control.home).texts(entry.id or 0)


def headline(report: SavingsReport, *, with_bill: bool = True) -> str:
    """Sum up a report in words. Leave the bill out where a balance tells the whole of it."""
    tokens = {"share": f"{report.share:.1%}", "total": short_count(report.result_tokens)}
    if not with_bill:
        text = _("An estimated {share} of {total} tool-result tokens saved.", **tokens)
    elif report.bill_share is None:
        text = _(
            "No priced bill to compare with; an estimated {share} of {total} tool-result tokens saved.",
            **tokens,
        )
    else:
        text = _(
            "Saved, by estimate: {bill} of the bill, and {share} of {total} tool-result tokens.",
            bill=f"{report.bill_share:.1%}",
            **tokens,
        )
    if report.unpriced_tokens:
        return _(
            "{text} {tokens} tokens are unpriced.", text=text, tokens=short_count(report.unpriced_tokens)
        )
    return text
