"""What dshsuite did to the bill. Usage and Savings both tell it, in the same words and figures."""

from collections.abc import Iterator
from datetime import date

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.client.billing import biller_of, current_bills
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.report import gains_and_overhead
from dshsuite.i18n import _
from dshsuite.pricing.bills import total_of
from dshsuite.pricing.money import format_money

NOTHING = 1e-9


class Balance(Struct, frozen=True):
    """`stock`, less `shorter_results` and `routing`, plus `overhead`, is `paid`."""

    currency: str
    stock: float
    """What stock DSH would have cost, by estimate."""
    shorter_results: float
    routing: float
    """What other routes saved on the same tokens."""
    overhead: float
    """Our tools, prompt, notes and side calls, and the cache that we lost."""
    unlisted: float
    """The part of `overhead` that the savings ledger lacks: side calls, and cache lost at switches."""
    paid: float

    @property
    def net(self) -> float:
        return self.stock - self.paid


def balance_of(control: HomeControl, since: date | None = None, until: date | None = None) -> Balance | None:
    """Return the balance of some local days; None if dshsuite changed nothing that has a price."""
    first, last = since or date.min, until or date.max
    items = (item for bill in current_bills(control).values() for item in bill)
    total = total_of(item.totals for item in items if first <= item.day <= last)
    prices = biller_of(control).prices
    shorter, added = gains_and_overhead(Ledger(control.db), prices, first, last)
    routing_overhead = total.side_cost + total.cache_lost_cost
    routing, overhead = total.saved + routing_overhead, added + routing_overhead
    if not (shorter or overhead or routing):
        return None
    stock = total.spent + shorter + routing - overhead
    return Balance(prices.currency, stock, shorter, routing, overhead, routing_overhead, total.spent)


def balance_lines(balance: Balance | None) -> Iterator[str]:
    if balance is None:
        return
    paid, stock, net, results, routing, overhead = (
        format_money(amount, balance.currency)
        for amount in (
            *(balance.paid, balance.stock, abs(balance.net)),
            *(balance.shorter_results, abs(balance.routing), balance.overhead),
        )
    )
    if balance.net < 0:
        yield _(
            "You paid {paid}, about {net} more than stock DSH's {stock}.", paid=paid, net=net, stock=stock
        )
    else:
        yield _(
            "You paid {paid}, about {net} less than stock DSH's {stock}.", paid=paid, net=net, stock=stock
        )
    parts = [_("Shorter results saved {amount}", amount=results)]
    if balance.routing > NOTHING:
        parts.append(_("routing saved {amount}", amount=routing))
    elif balance.routing < -NOTHING:
        parts.append(_("routing cost {amount}", amount=routing))
    yield " · ".join([*parts, _("our overhead {amount}", amount=overhead)])


def unlisted_overhead(balance: Balance | None) -> Iterator[str]:
    """Yield why the savings ledger does not add up to the balance, if it does not."""
    if balance and balance.unlisted:
        yield _(
            "Not in the list: {amount} of overhead for side calls and switches.",
            amount=format_money(balance.unlisted, balance.currency),
        )
