"""The ledger and the rules, as the panel and the CLI see them."""

import time
from datetime import date
from typing import Literal

from msgspec import Struct

from dshsuite.client.usage import usage_report
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.control import Control
from dshsuite.features.savings.ledger import Ledger, RuleRecord
from dshsuite.features.savings.report import Report, report_of, share_of_bill
from dshsuite.i18n import _
from dshsuite.pricing.bills import cache_lost_cost
from dshsuite.pricing.money import format_money
from dshsuite.pricing.prices import Prices
from dshsuite.store.served_calls import ServedCalls
from dshsuite.text import short_count

DAY = 86_400


class RuleStatus(Struct, frozen=True):
    id: str
    edition: str
    state: Literal["active", "suspended", "shadowed"]
    hits: int
    rereads: int
    net: int
    shadowed_by: str | None = None

    @property
    def remark(self) -> str:
        if self.state == "suspended":
            return _("suspended: it cost more than it saved")
        return _("shadowed by {rule}", rule=self.shadowed_by) if self.shadowed_by else _("active")


def prices_of(control: Control) -> Prices:
    settings = control.config.settings()
    return Prices(settings.prices, settings.ui.currency)


def savings_report(control: Control, days: int | None = None) -> Report:
    prices, since = prices_of(control), time.time() - days * DAY if days else 0
    report = report_of(Ledger(control.db), prices, since)
    switches = ServedCalls(control.db).with_cache_lost(since)
    report.switch_cost = sum(cache_lost_cost(calls, prices) or 0 for calls in switches)
    report.bill_share = _share_of_logged_bill(control, report, date.fromtimestamp(since) if days else None)
    return report


def _share_of_logged_bill(control: Control, report: Report, since: date | None) -> float | None:
    """Among the sessions that are both in the ledger and in the logs, as those are indexed."""
    rows = usage_report(control, "session", since).rows
    paid = {row.key: row.totals.spent for row in rows if row.key in report.by_session}
    saved = sum(report.by_session[session].money or 0 for session in paid)
    return share_of_bill(saved, sum(paid.values()))


def rule_statuses(control: Control, scope: Scope = DEFAULT) -> list[RuleStatus]:
    ledger, rules = Ledger(control.db), control.config.settings(scope).savings.rules
    records: dict[str, RuleRecord] = {rule.id: ledger.record_of(rule.edition) for rule in rules}
    statuses = []
    for at, rule in enumerate(rules):
        ahead = (earlier for earlier in rules[:at] if not records[earlier.id].is_suspended)
        shadow = next((earlier.id for earlier in ahead if earlier.shadows(rule)), None)
        record = records[rule.id]
        statuses.append(
            RuleStatus(
                rule.id,
                rule.edition,
                "suspended" if record.is_suspended else "shadowed" if shadow else "active",
                *record,
                shadow,
            )
        )
    return statuses


def headline(report: Report) -> str:
    tokens = {"share": f"{report.share:.1%}", "total": short_count(report.result_tokens)}
    if report.bill_share is None:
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
    if report.switch_cost:
        amount = format_money(report.switch_cost, report.currency)
        text = _("{text} Cache lost at switches, {amount}, counts under Usage.", text=text, amount=amount)
    if report.unpriced_tokens:
        return _(
            "{text} {tokens} tokens are unpriced.", text=text, tokens=short_count(report.unpriced_tokens)
        )
    return text
