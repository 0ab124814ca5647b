"""Priced sums of model calls."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from sys import intern

from msgspec import Struct

from dshsuite.logs.follow import Log
from dshsuite.logs.slices import CallCounts, Slice, slice_key
from dshsuite.pricing import deepseek
from dshsuite.pricing.bookings import Bookings
from dshsuite.pricing.prices import Prices
from dshsuite.store.served_calls import ServedSum
from dshsuite.store.side_calls import SideCall

IN_SAVINGS_LEDGER = ("summary",)
"""The purposes of the side calls that count against the savings, and so not against routing."""


class Totals(CallCounts, kw_only=True):
    unpriced: int = 0
    """How many of the calls have no known price."""
    spent: float = 0
    """The cost of the priced calls."""
    saved: float = 0
    """What routing saved: the cost on the sessions' own routes, less the real cost with our side calls."""
    uncompared: int = 0
    """Calls that `saved` leaves out, as one of the two prices is unknown."""
    cache_lost: int = 0
    """Tokens billed again because we changed the model or the effort."""
    cache_lost_cost: float = 0
    """What that added to the cost. It is part of `saved`."""
    side_cost: float = 0
    """What our side calls cost, apart from those in the savings ledger. It is part of `saved`."""
    all_strong: float = 0
    """What the calls that an engine saw would have cost on the strong tier."""
    saved_against_strong: float = 0
    """`all_strong`, less what those calls and our side calls did cost."""

    @property
    def cost(self) -> float | None:
        """The amount spent; None if there were calls and none has a price."""
        return None if self.calls and self.unpriced == self.calls else self.spent

    @property
    def routing_saved(self) -> float | None:
        """The routing saving; None if routing made a difference, and none of it has a price."""
        return None if self.uncompared and not self.saved else self.saved

    @property
    def hit_rate(self) -> float | None:
        prompt = self.input + self.cache_read + self.cache_write
        return self.cache_read / prompt if prompt else None

    def add(self, other: "Totals") -> None:
        self.count(other)
        self.unpriced += other.unpriced
        self.spent += other.spent
        self.saved += other.saved
        self.uncompared += other.uncompared
        self.cache_lost += other.cache_lost
        self.cache_lost_cost += other.cache_lost_cost
        self.side_cost += other.side_cost
        self.all_strong += other.all_strong
        self.saved_against_strong += other.saved_against_strong


class Item(Struct, frozen=True, gc=False):
    """What one session used of one model on one local day."""

    day: date
    provider: str
    model: str
    totals: Totals


Bills = Mapping[str, list[Item]]
"""The items of each session, by its id."""


def total_of(parts: Iterable[Totals]) -> Totals:
    total = Totals()
    for part in parts:
        total.add(part)
    return total


class StrongModel(Struct, frozen=True):
    """The strong tier's model. What is None comes from the session's own route."""

    provider: str | None = None
    model: str | None = None

    def target_for(self, calls: ServedSum) -> tuple[str, str]:
        keeps_provider = self.model is None or calls.own_provider in deepseek.PROVIDERS
        provider = calls.own_provider if keeps_provider else deepseek.PROVIDERS[0]
        return self.provider or provider, self.model or calls.own_model


def itemise(
    session: str, log: Log | None, bookings: Bookings, prices: Prices, strong: StrongModel
) -> list[Item]:
    """Return a session's bill, from its own calls and our side calls for it."""
    sums: dict[tuple[date, str, str], Totals] = defaultdict(Totals)

    def totals_for(calls: Slice | ServedSum | SideCall) -> Totals:
        return sums[date.fromtimestamp(calls.at), calls.provider, calls.model]

    for part in bookings.own_slices(session, log):
        add_calls(totals_for(part), part, prices)
    for calls in bookings.served(session):
        _compare(totals_for(calls), calls, prices, strong)
    for call in bookings.side(session):
        totals = totals_for(call)
        cost = add_calls(totals, slice_of(call), prices)
        if call.purpose not in IN_SAVINGS_LEDGER:
            totals.saved -= cost or 0
            totals.side_cost += cost or 0
            totals.uncompared += cost is None
            totals.saved_against_strong -= (cost or 0) if bookings.served(session) else 0
    return [
        Item(day, intern(provider), intern(model), totals) for (day, provider, model), totals in sums.items()
    ]


def price_calls(logged: Iterable[Slice], ours: Iterable[SideCall], prices: Prices) -> Totals:
    totals = Totals()
    for calls in (*logged, *map(slice_of, ours)):
        add_calls(totals, calls, prices)
    return totals


def cache_lost_cost(calls: ServedSum, prices: Prices) -> float | None:
    """Return what the lost cache added to the cost of these calls; None if they are unpriced."""
    cost, without_loss = prices.cost_of(calls), _cost_on((calls.provider, calls.model), calls, prices)
    return None if cost is None or without_loss is None else cost - without_loss


def slice_of(call: SideCall) -> Slice:
    key = slice_key(call.at, call.provider, call.model, call.input + call.cache_read + call.cache_write)
    if not call.is_metered:
        return Slice(*key, unmetered=1)
    return Slice(
        *key,
        calls=1,
        input=call.input,
        cache_read=call.cache_read,
        cache_write=call.cache_write,
        output=call.output,
    )


def add_calls(totals: Totals, calls: Slice, prices: Prices) -> float | None:
    """Add the calls to `totals`, and return their cost."""
    totals.count(calls)
    cost = prices.cost_of(calls) if calls.calls else 0
    if cost is None:
        totals.unpriced += calls.calls
    else:
        totals.spent += cost
    return cost


def _compare(totals: Totals, calls: ServedSum, prices: Prices, strong: StrongModel) -> None:
    """Add to `totals` what the calls saved against the session's own route and against the strong tier."""
    cost, own = prices.cost_of(calls), (calls.own_provider, calls.own_model)
    if calls.cache_lost or own != (calls.provider, calls.model):
        totals.cache_lost += calls.cache_lost
        totals.cache_lost_cost += cache_lost_cost(calls, prices) or 0
        on_own = _cost_on(own, calls, prices)
        if cost is None or on_own is None:
            totals.uncompared += calls.calls
        else:
            totals.saved += on_own - cost
    on_strong = _cost_on(strong.target_for(calls), calls, prices)
    if cost is not None and on_strong is not None:
        totals.all_strong += on_strong
        totals.saved_against_strong += on_strong - cost


def _cost_on(target: tuple[str, str], calls: ServedSum, prices: Prices) -> float | None:
    """Return the cost of the same tokens in a session that stayed on `target`, and so kept its cache."""
    rates = prices.rates(*target, calls.at, calls.prompt)
    if rates is None:
        return None
    unwritten = min(calls.cache_lost, calls.cache_write)
    fresh = calls.input - (calls.cache_lost - unwritten)
    return rates.cost(fresh, calls.cache_read + calls.cache_lost, calls.cache_write - unwritten, calls.output)
