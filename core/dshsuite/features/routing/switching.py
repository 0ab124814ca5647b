"""The price of a switch. A cache holds for one model at one effort, so any change re-bills the context."""

from collections.abc import Iterable

from msgspec import Struct

from dshsuite.contracts.models import Route
from dshsuite.features.routing.facts import Facts
from dshsuite.i18n import Phrase, phrase
from dshsuite.pricing.money import format_money
from dshsuite.text import short_count

LONG_CONTEXT = 32_000
"""A model's own wish may re-bill fewer tokens than this. From here on, one call for advice costs less."""
STEPS_AHEAD = 5
OUTPUT_OF_A_STEP = 1_000
"""With `STEPS_AHEAD`, the rest of a turn as it is assumed when two courses are compared."""


class Quote(Struct, frozen=True):
    """An estimate of what a switch adds to the next request."""

    tokens: int
    cost: float | None
    """None if a price is unknown. Negative where even a cold cache is cheaper on the new route."""

    def describe(self, currency: str) -> Phrase:
        tokens = short_count(self.tokens)
        if self.cost is None:
            return phrase("re-bills ~{tokens} tokens, unpriced", tokens=tokens)
        cost = format_money(self.cost, currency)
        return phrase(
            "re-bills ~{tokens} tokens, {cost}", tokens=tokens, cost=f"+{cost}" if self.cost > 0 else cost
        )


def quote_for(facts: Facts, route: Route) -> Quote | None:
    """What the next request costs on `route` beyond staying put; None if nothing is billed again."""
    tokens = facts.uncached_tokens(route)
    if not tokens or facts.current is None:
        return None
    there, here = _cost(facts, route), _cost(facts, facts.current)
    return Quote(tokens, None if there is None or here is None else there - here)


def total_of_quotes(quotes: Iterable[Quote | None]) -> Quote | None:
    found = [quote for quote in quotes if quote]
    costs = [quote.cost for quote in found if quote.cost is not None]
    cost = sum(costs) if len(costs) == len(found) else None
    return Quote(sum(quote.tokens for quote in found), cost) if found else None


def is_nearly_free(facts: Facts, route: Route) -> bool:
    return facts.uncached_tokens(route) <= facts.tiers.nearly_free


def is_cheaper_course(facts: Facts, route: Route) -> bool:
    """Whether moving to `route` now costs no more over the next steps than staying put."""
    if facts.current is None or is_nearly_free(facts, route):
        return True
    there, here = (_cost(facts, each, STEPS_AHEAD, OUTPUT_OF_A_STEP) for each in (route, facts.current))
    return there is not None and here is not None and there <= here


def _cost(facts: Facts, route: Route, steps: int = 1, output: int = 0) -> float | None:
    """Of the context's next requests on `route`, of which only the first can miss the cache."""
    rates = facts.rates_of(route, facts.context_tokens)
    if rates is None:
        return None
    missed = facts.uncached_tokens(route)
    fresh, written = (0, missed) if rates.cache_write > rates.input else (missed, 0)
    return rates.cost(fresh, facts.context_tokens * steps - missed, written, output * steps)
