"""Priced sums of model calls."""

from collections.abc import Iterable
from datetime import date
from sys import intern

from msgspec import Struct

from dshsuite.logs.slices import Slice
from dshsuite.pricing.prices import Prices


class Totals(Struct, gc=False):
    calls: int = 0
    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    reasoning: int = 0
    """The part of `output` that was reasoning, where the provider says."""
    unmetered: int = 0
    """Further calls that logged no usage, and so are in no other figure."""
    unpriced: int = 0
    """How many of the calls have no known price."""
    spent: float = 0
    """On the priced calls."""
    all_strong: float = 0
    """What the routed sessions' calls would have cost on the strong model."""
    saved: float = 0
    """`all_strong`, less what those sessions did cost."""

    @property
    def cost(self) -> float | None:
        """None if there were calls and none has a price."""
        return None if self.calls and self.unpriced == self.calls else self.spent

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @property
    def hit_rate(self) -> float | None:
        prompt = self.input + self.cache_read + self.cache_write
        return self.cache_read / prompt if prompt else None

    def count(self, other: "Totals | Slice") -> None:
        self.calls += other.calls
        self.input += other.input
        self.cache_read += other.cache_read
        self.cache_write += other.cache_write
        self.output += other.output
        self.reasoning += other.reasoning
        self.unmetered += other.unmetered

    def add(self, other: "Totals") -> None:
        self.count(other)
        self.unpriced += other.unpriced
        self.spent += other.spent
        self.all_strong += other.all_strong
        self.saved += other.saved


class Item(Struct, frozen=True, gc=False):
    """What one session used of one model on one local day."""

    day: date
    provider: str
    model: str
    totals: Totals


def total_of(parts: Iterable[Totals]) -> Totals:
    total = Totals()
    for part in parts:
        total.add(part)
    return total


def itemise(
    own: Iterable[Slice], side: Iterable[Slice], prices: Prices, strong: tuple[str, str] | None
) -> list[Item]:
    """A session's bill, from the calls in its log and our `side` calls for it.

    If it was routed, `strong` is the provider and model to compare with: a session that stayed there would
    have kept its cache, and needed none of our calls.
    """
    sums: dict[tuple[date, str, str], Totals] = {}
    for is_own, slices in ((True, own), (False, side)):
        for calls in slices:
            key = date.fromtimestamp(calls.at), calls.provider, calls.model
            totals = sums.get(key) or sums.setdefault(key, Totals())
            totals.count(calls)
            if not calls.calls:
                continue
            if (cost := prices.cost_of(calls)) is None:
                totals.unpriced += calls.calls
                continue
            totals.spent += cost
            if strong and (baseline := _on_strong(calls, prices, strong) if is_own else 0) is not None:
                totals.all_strong += baseline
                totals.saved += baseline - cost
    return [
        Item(day, intern(provider), intern(model), totals) for (day, provider, model), totals in sums.items()
    ]


def _on_strong(calls: Slice, prices: Prices, strong: tuple[str, str]) -> float | None:
    if (rates := prices.rates(*strong, calls.at, calls.prompt)) is None:
        return None
    unwritten = min(calls.cache_lost, calls.cache_write)
    fresh = calls.input - (calls.cache_lost - unwritten)
    return rates.cost(fresh, calls.cache_read + calls.cache_lost, calls.cache_write - unwritten, calls.output)
