"""The price of a switch. A cache holds for one model at one effort, so any change re-bills the context."""

from collections.abc import Iterable

from msgspec import Struct

from dshsuite.contracts.models import Route
from dshsuite.features.routing.facts import Facts
from dshsuite.i18n import Phrase, phrase
from dshsuite.pricing.money import format_money
from dshsuite.text import short_count

LONG_CONTEXT = 32_000
"""A model may ask for a switch that re-bills fewer tokens than this. Above it, advice costs less."""
STEPS_AHEAD = 5
OUTPUT_TOKENS_PER_STEP = 1_000
"""The rest of a turn is assumed to be `STEPS_AHEAD` steps with this much output each."""


class Quote(Struct, frozen=True):
    """An estimate of what a switch adds to the next request."""

    tokens: int
    cost: float | None
    """None if a price is unknown. Negative where even a cold cache is cheaper on the new route."""

    def describe(self, currency: str) -> Phrase:
        """Return the quote in words, like `re-bills ~64k tokens, +$0.01`."""
        tokens = short_count(self.tokens)
        if self.cost is None:
            return phrase("re-bills ~{tokens} tokens, unpriced", tokens=tokens)
        cost = format_money(self.cost, currency)
        signed = f"+{cost}" if self.cost > 0 else cost
        return phrase("re-bills ~{tokens} tokens, {cost}", tokens=tokens, cost=signed)


def quote_for(facts: Facts, route: Route) -> Quote | None:
    """Return what moving to `route` adds to the next request; None if nothing is billed again."""
    tokens = facts.uncached_tokens(route)
    if not tokens or facts.current is None:
        return None
    moving, staying = _cost(facts, route), _cost(facts, facts.current)
    return Quote(tokens, None if moving is None or staying is None else moving - staying)


def total_of_quotes(quotes: Iterable[Quote | None]) -> Quote | None:
    """Add up quotes. The cost is None if any of them is unpriced."""
    found = [quote for quote in quotes if quote]
    costs = [quote.cost for quote in found if quote.cost is not None]
    cost = sum(costs) if len(costs) == len(found) else None
    return Quote(sum(quote.tokens for quote in found), cost) if found else None


def is_nearly_free(facts: Facts, route: Route) -> bool:
    """Return whether moving to `route` re-bills so little that nobody need ask for it."""
    return facts.uncached_tokens(route) <= facts.tiers.nearly_free


def is_switch_cheaper(facts: Facts, route: Route) -> bool:
    """Return whether moving to `route` now costs no more over the next steps than staying."""
    if facts.current is None or is_nearly_free(facts, route):
        return True
    moving = _cost(facts, route, STEPS_AHEAD, OUTPUT_TOKENS_PER_STEP)
    staying = _cost(facts, facts.current, STEPS_AHEAD, OUTPUT_TOKENS_PER_STEP)
    return moving is not None and staying is not None and moving <= staying


def _cost(facts: Facts, route: Route, steps: int = 1, output: int = 0) -> float | None:
    """Return the cost of the next `steps` requests on `route`. Only the first can miss the cache."""
    rates = facts.rates_of(route, facts.context_tokens)
    if rates is None:
        return None
    missed = facts.uncached_tokens(route)
    fresh, written = (0, missed) if rates.cache_write > rates.input else (missed, 0)
    return rates.cost(fresh, facts.context_tokens * steps - missed, written, output * steps)
