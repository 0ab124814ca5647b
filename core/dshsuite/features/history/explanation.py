"""What a bill is made of, for one session or for many."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct, field

from dshsuite.features.history.breaks import CacheBreak
from dshsuite.features.history.items import Item, Kind
from dshsuite.pricing.bills import Totals

KeyT = TypeVar("KeyT", bound=Hashable)
AmountT = TypeVar("AmountT", int, float)

DEAREST_ITEMS = 100
"""How many items an explanation of many sessions keeps."""


class Selection(Struct, frozen=True):
    """The calls to explain: those of some local days, and perhaps of one model."""

    since: date | None = None
    until: date | None = None
    route: str | None = None
    """As `provider/model`."""

    def includes(self, day: date, provider: str, model: str) -> bool:
        is_in_period = (self.since or date.min) <= day <= (self.until or date.max)
        return is_in_period and self.route in (None, f"{provider}/{model}")


class Share(Struct, array_like=True, gc=False):
    """The sum of some items."""

    count: int = 0
    tokens: float = 0
    requests: int = 0
    billed_tokens: float = 0
    cost: float = 0

    def add(self, other: "Share | Item") -> None:
        self.count += other.count if isinstance(other, Share) else 1
        self.tokens += other.tokens
        self.requests += other.requests
        self.billed_tokens += other.billed_tokens
        self.cost += other.cost


class Step(Struct, frozen=True, gc=False):
    """One request of a session."""

    at: float
    turn: int
    seq: int | None
    prompt: int
    output: int
    cost: float | None
    is_break: bool


class Explanation(Struct):
    currency: str
    totals: Totals = field(default_factory=Totals)
    """As in a usage report. The costs of `parts` add up to it, and so do those of `charges`."""
    charges: dict[str, float] = {}
    """The cost of `cache_read`, `miss` and `output`."""
    parts: dict[Kind, Share] = {}
    items: list[Item] = []
    """The dearest first."""
    files: dict[tuple[str, str], Share] = {}
    """Calls and results by their session's folder and their file."""
    repeats: dict[tuple[str, str], Share] = {}
    """Results that had been fetched before, by their session's folder and their call."""
    schemas: dict[str, Share] = {}
    called: set[str] = set()
    breaks: list[CacheBreak] = []
    peak_premium: float = 0
    peak_calls: int = 0
    pro_premium: float = 0
    """What DeepSeek's pro cost beyond the same tokens on its flash."""
    is_routed_to_pro: bool = False
    """A tier of ours, and not the user's pick, sent some calls there."""
    calls_by_route: dict[str, int] = {}
    unpriced_by_route: dict[str, int] = {}
    estimated_calls: int = 0
    """Requests whose logged prompt did not give the sizes of their new items."""
    counts_reasoning: bool = False
    """Some reasoning was measured by its text, as the provider did not report it."""
    steps: list[Step] = []
    """Only for one session, as are the fields below."""
    openings: dict[int, Item] = {}
    """The first message of each turn."""
    context: dict[Kind, Share] = {}
    """What its next request would carry."""

    def priced(self, cost: float) -> float | None:
        """Return the cost of a part; None if it is 0 only because its calls have no price."""
        return None if self.totals.unpriced and not cost else cost

    def weight(self, part: Share | Item) -> float:
        """Return what ranks a part: its cost, or its tokens if most calls have no price."""
        return part.billed_tokens if self.is_by_tokens else part.cost

    @property
    def is_by_tokens(self) -> bool:
        return 2 * self.totals.unpriced > self.totals.calls or not self.totals.spent

    def fraction(self, part: Share | Item) -> float:
        return self.weight(part) / (self.whole or 1)

    @property
    def whole(self) -> float:
        """The weight of all parts together."""
        return self.totals.tokens if self.is_by_tokens else self.totals.spent

    def ranked(self, shares: dict[KeyT, Share]) -> list[tuple[KeyT, Share]]:
        return sorted(shares.items(), key=lambda pair: -self.weight(pair[1]))

    def copy(self) -> "Explanation":
        """Return the sums and the dearest items, which later additions leave as they are."""
        copied = Explanation(self.currency)
        copied.add(self)
        return copied

    def add(self, other: "Explanation") -> None:
        """Add the explanation of another session."""
        self.totals.add(other.totals)
        add_amounts(self.charges, other.charges)
        _add_shares(self.parts, other.parts)
        _add_shares(self.files, other.files)
        _add_shares(self.repeats, other.repeats)
        _add_shares(self.schemas, other.schemas)
        weight = attrgetter("billed_tokens" if self.is_by_tokens else "cost")
        self.items = sorted([*self.items, *other.items], key=weight, reverse=True)[:DEAREST_ITEMS]
        self.called |= other.called
        self.breaks += other.breaks
        self.peak_premium += other.peak_premium
        self.peak_calls += other.peak_calls
        self.pro_premium += other.pro_premium
        self.is_routed_to_pro |= other.is_routed_to_pro
        add_amounts(self.calls_by_route, other.calls_by_route)
        add_amounts(self.unpriced_by_route, other.unpriced_by_route)
        self.estimated_calls += other.estimated_calls
        self.counts_reasoning |= other.counts_reasoning


def shares_by(key: Callable[[Item], KeyT], items: Iterable[Item]) -> dict[KeyT, Share]:
    shares = defaultdict[KeyT, Share](Share)
    for item in items:
        shares[key(item)].add(item)
    return dict(shares)


def add_amounts(sums: dict[str, AmountT], more: dict[str, AmountT]) -> None:
    for name, amount in more.items():
        sums[name] = sums.get(name, 0) + amount


def _add_shares(sums: dict[KeyT, Share], more: dict[KeyT, Share]) -> None:
    for key, share in more.items():
        sums.setdefault(key, Share()).add(share)
