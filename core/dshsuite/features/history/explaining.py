"""Explains one session's bill, from its log and from what dshsuite has booked for it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache

from msgspec.structs import replace

from dshsuite.features.history.breaks import CacheBreak, find_breaks
from dshsuite.features.history.charges import UNPRICED, Charged, charge
from dshsuite.features.history.explanation import Explanation, Selection, Step, add_amounts, shares_by
from dshsuite.features.history.items import Item, Kind, shown
from dshsuite.features.history.requests import Request, read_requests
from dshsuite.logs.follow import Log
from dshsuite.logs.meter import Call
from dshsuite.logs.slices import Slice, SliceKey, slice_key
from dshsuite.pricing import deepseek
from dshsuite.pricing.bills import add_calls, slice_of
from dshsuite.pricing.bookings import Bookings
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.rates import Rates

FLASH, PRO = "deepseek-flash", "deepseek-v4-pro"
_COUNTS = ("calls", "input", "cache_read", "cache_write", "output")


@dataclass(frozen=True)
class Explainer:
    prices: Prices
    bookings: Bookings
    selection: Selection
    rebilled_by_us: Callable[[str], Collection[int]]
    """Returns the tokens that each change of our tools or prompt has cost a session."""

    def explain(self, session: str, log: Log | None) -> Explanation:
        requests, ending = read_requests(log) if log else ([], [])
        rates_at = cache(self._rates)
        charges = charge(requests, ending, lambda call: rates_at(_key_of(call)), self._is_counted)
        counted = [each for each in charges.requests if each.is_counted]
        found = Explanation(self.prices.currency)
        own = self.bookings.own_slices(session, log)
        side = [(slice_of(call), call.purpose) for call in self.bookings.side(session)]
        for calls in (*own, *(calls for calls, _purpose in side)):
            if self._includes(calls):
                self._add_to_bill(found, calls)
        items = [
            *charges.items,
            *(self._item_for("side", purpose, calls) for calls, purpose in side if self._includes(calls)),
            *(self._item_for("unlogged", "", calls) for calls in self._missing(own, counted)),
        ]
        _group(found, session, [item for item in items if item.billed_tokens], log)
        found.context = shares_by(lambda item: item.kind, charges.context)
        found.breaks = list(self._breaks(session, charges.requests))
        found.steps = _steps(counted, found.breaks)
        found.estimated_calls = sum(not each.is_measured for each in counted)
        found.counts_reasoning = any(_has_unreported_reasoning(each.request) for each in counted)
        found.is_routed_to_pro = any(s.model == PRO != s.own_model for s in self.bookings.served(session))
        found.called = {item.tool for each in requests for item in each.reply if item.kind == "call"}
        said = (item for request in reversed(requests) for item in reversed(request.added))
        found.openings = {item.turn: item for item in said if item.kind == "user"}
        return found

    def _rates(self, key: SliceKey) -> Rates | None:
        at, provider, model, prompt = key
        return self.prices.rates(provider, model, at, prompt)

    def _includes(self, calls: Slice | Call) -> bool:
        return self.selection.includes(date.fromtimestamp(calls.at), calls.provider, calls.model)

    def _is_counted(self, request: Request) -> bool:
        return not request.is_inherited and self._includes(request.call)

    def _add_to_bill(self, found: Explanation, calls: Slice) -> None:
        cost, route = add_calls(found.totals, calls, self.prices), f"{calls.provider}/{calls.model}"
        add_amounts(found.calls_by_route, {route: calls.calls})
        if cost is None:
            add_amounts(found.unpriced_by_route, {route: calls.calls})
            return
        premium = cost * self.prices.peak_share(calls.provider, calls.model, calls.at)
        found.peak_premium += premium
        found.peak_calls += calls.calls if premium else 0
        if calls.provider in deepseek.PROVIDERS and calls.model == PRO:
            found.pro_premium += cost - (self.prices.cost_of(replace(calls, model=FLASH)) or cost)

    def _item_for(self, kind: Kind, subject: str, calls: Slice) -> Item:
        """Return one item for calls whose texts are not in the log."""
        rates = self._rates((calls.at, calls.provider, calls.model, calls.prompt)) or UNPRICED
        item = Item(kind, subject, at=calls.at, requests=calls.calls)
        item.tokens = item.billed_tokens = calls.tokens
        item.miss = rates.cost(calls.input, 0, calls.cache_write, 0)
        item.cache_read, item.output = (
            rates.cost(0, calls.cache_read, 0, 0),
            rates.cost(0, 0, 0, calls.output),
        )
        return item

    def _missing(self, billed: list[Slice], read: list[Charged]) -> Iterator[Slice]:
        """Yield the calls that are on the bill, but in a part of the log that is lost or damaged."""
        logged = defaultdict[SliceKey, list[Call]](list)
        for each in read:
            logged[_key_of(each.request.call)].append(each.request.call)
        for calls in filter(self._includes, billed):
            known = logged[calls.at, calls.provider, calls.model, calls.prompt]
            if len(known) < calls.calls:
                rest = {name: getattr(calls, name) - sum(getattr(c, name) for c in known) for name in _COUNTS}
                yield replace(calls, **rest)

    def _breaks(self, session: str, requests: list[Charged]) -> Iterator[CacheBreak]:
        for found, before, request in find_breaks(session, requests):
            if self._is_ours(found, before, request):
                found.cause = "ours"
            yield found

    def _is_ours(self, found: CacheBreak, before: Request, request: Request) -> bool:
        """Return whether an engine booked this loss as one that stock DSH would not have had."""
        lost = min(before.call.prompt, request.call.prompt) - request.call.cache_read
        served = self.bookings.served(found.session)
        if found.change in ("tools", "prompt"):
            return bool(served) and lost in self.rebilled_by_us(found.session)
        if found.change not in ("model", "effort") or request.follows_pick:
            return False
        key = _key_of(request.call)
        return any(s.cache_lost >= lost for s in served if (s.at, s.provider, s.model, s.prompt) == key)


def _key_of(call: Call) -> SliceKey:
    return slice_key(call.at, call.provider, call.model, call.prompt)


def _group(found: Explanation, session: str, items: list[Item], log: Log | None) -> None:
    folder = (log.summary.header.cwd if log else None) or ""
    for item in items:
        item.session = session
        item.cache_read = max(0, item.cache_read)  # A difference of sums may be a hair below 0.
    found.items = sorted(items, key=found.weight, reverse=True)
    names = "cache_read", "miss", "output"
    found.charges = {name: sum(getattr(item, name) for item in items) for name in names}
    found.parts = shares_by(lambda item: item.kind, items)
    found.files = shares_by(lambda item: (folder, item.path), (item for item in items if item.path))
    found.repeats = shares_by(
        lambda item: (folder, shown(item.subject)), (item for item in items if item.is_repeat)
    )
    found.schemas = shares_by(lambda item: item.tool, (item for item in items if item.kind == "tools"))


def _steps(requests: list[Charged], breaks: list[CacheBreak]) -> list[Step]:
    broken, steps = {found.seq for found in breaks}, []
    for each in requests:
        request, call = each.request, each.request.call
        tokens = call.input, call.cache_read, call.cache_write, call.output
        cost = each.rates.cost(*tokens) if each.rates else None
        steps.append(
            Step(call.at, request.turn, request.seq, call.prompt, call.output, cost, request.seq in broken)
        )
    return steps


def _has_unreported_reasoning(request: Request) -> bool:
    return not request.call.reasoning and any(item.kind == "reasoning" for item in request.reply)
