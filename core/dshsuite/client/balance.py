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
    paid: float

    @property
    def net(self) -> float:
        return self.stock - self.paid


def balance_of(control: HomeControl, since: date | None = None, until: date | None = None) -> Balance | None:
    """Return the balance of some local days; None if dshsuite changed nothing that has a price."""
    first, last = since or date.min, until or date.max
    items = (item for bill in current_bills(control).values() for item in bill)
    total, prices = total_of(item.totals for item in items if first <= item.day <= last), biller_of(control).prices
    shorter, added = gains_and_overhead(Ledger(control.db), prices, first, last)
    routing_overhead = total.side_cost + total.cache_lost_cost
    routing, overhead = total.saved + routing_overhead, added + routing_overhead
    if not (shorter or overhead or routing):
        return None
    stock = total.spent + shorter + routing - overhead
    return Balance(prices.currency, stock, shorter, routing, overhead, total.spent)


def balance_lines(balance: Balance) -> Iterator[str]:
    def money(amount: float) -> str:
        return format_money(amount, balance.currency)

    def change(amount: float) -> str:
        return ("+" if amount > 1e-9 else "") + money(amount)

    figures = {"stock": money(balance.stock), "paid": money(balance.paid), "amount": money(abs(balance.net))}
    if balance.net < 0:
        yield _("You paid {paid}, about {amount} more than on stock DSH ({stock}).", **figures)
    else:
        yield _("You paid {paid}, about {amount} less than on stock DSH ({stock}).", **figures)
    yield _(
        "Shorter results {results} · routing {routing} · our overhead {overhead}",
        results=change(-balance.shorter_results),
        routing=change(-balance.routing),
        overhead=change(balance.overhead),
    )
