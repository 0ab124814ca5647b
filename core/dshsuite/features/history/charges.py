"""Splits each request's logged cost among the items that it carried and wrote."""

from collections.abc import Callable
from itertools import accumulate

from msgspec import Struct

from dshsuite.features.history.context import Context
from dshsuite.features.history.items import Item
from dshsuite.features.history.requests import Request
from dshsuite.features.history.rulers import Ruler, rulers_for
from dshsuite.logs.meter import Call
from dshsuite.pricing.rates import Rates

MILLION = 1_000_000
UNPRICED = Rates(0, 0, 0, 0)
HIDDEN_REASONING_FACTOR = 2
"""Output that is this many times its logged text includes reasoning that was logged only as a summary."""


class Charged(Struct, gc=False):
    """A request, and what splitting its cost has shown."""

    request: Request
    is_counted: bool
    rates: Rates | None
    is_measured: bool
    kept: float
    """The tokens before its first difference from the request before."""
    fresh: float


class Charges(Struct):
    requests: list[Charged]
    items: list[Item]
    """Those that a counted request carried or wrote."""
    context: list[Item]
    """Those that the next request would carry."""


def miss_cost(call: Call, rates: Rates) -> float:
    return rates.cost(call.input, 0, call.cache_write, 0)


def charge(
    requests: list[Request],
    ending: list[Item],
    rates_of: Callable[[Call], Rates | None],
    is_counted: Callable[[Request], bool],
) -> Charges:
    """Charge the counted requests to their items. `ending` is the context after the last of them."""
    context, rulers = Context(), rulers_for(requests)
    charged: list[Charged] = []
    items: dict[Item, None] = {}
    carrying: list[tuple[float, float, int]] = []
    for request in requests:
        call, ruler = request.call, rulers[request.route]
        is_measured = context.advance(request, ruler)
        written = _split_output(request, ruler)
        context.note_output(written)
        counts, rates = is_counted(request), rates_of(call)
        charged.append(Charged(request, counts, rates, is_measured, context.kept, context.fresh))
        if not counts:
            carrying.append((0, 0, 0))
            continue
        for item, tokens in written.items():
            item.output += tokens * (rates or UNPRICED).output / MILLION
            item.billed_tokens += tokens
            items[item] = None
        if context.tokens >= 1:
            carrying.append(
                (_charge_prompt(context, call, rates or UNPRICED), call.prompt / context.tokens, 1)
            )
        else:
            carrying.append((0, 0, 0))
            items[_whole_prompt(request, rates or UNPRICED)] = None
    # Running sums price an item's stay in one subtraction, however many requests it lasted.
    money, billed, count = ([0, *accumulate(each[column] for each in carrying)] for column in range(3))
    for item, first, end in context.spans():
        if count[end] > count[first]:
            item.cache_read += item.tokens * (money[end] - money[first])
            item.billed_tokens += item.tokens * (billed[end] - billed[first])
            item.requests += int(count[end] - count[first])
            items[item] = None
    held = context.sized(ending, rulers[requests[-1].route]) if requests else []
    for item in items:
        item.tokens = item.tokens or item.billed_tokens  # Output that was never sent back.
    return Charges(charged, list(items), held)


def _charge_prompt(context: Context, call: Call, rates: Rates) -> float:
    """Charge the misses to the end of the prompt, and return what each token before that cost to read."""
    missed: float = call.input + call.cache_write
    if missed > context.tokens / 2 or not call.cache_read:
        missed = context.tokens * missed / (call.prompt or 1)
    per_read = rates.cost(0, call.cache_read, 0, 0) / (context.tokens - missed) if call.cache_read else 0
    per_miss, left = miss_cost(call, rates) / (missed or 1), missed
    for item in context.newest_first():
        if left <= 0:
            break
        tokens = min(item.tokens, left)
        item.miss += tokens * per_miss
        item.cache_read -= tokens * per_read  # It is charged for reading all of its tokens later.
        left -= tokens
    return per_read


def _whole_prompt(request: Request, rates: Rates) -> Item:
    """Return an item for a prompt of which the log shows nothing."""
    call = request.call
    item = Item("unlogged", "", turn=request.turn, seq=request.seq, at=call.at, requests=1)
    item.tokens = item.billed_tokens = call.prompt
    item.miss, item.cache_read = miss_cost(call, rates), rates.cost(0, call.cache_read, 0, 0)
    return item


def _split_output(request: Request, ruler: Ruler) -> dict[Item, float]:
    """Share out a reply's tokens. Reasoning gets what the provider reports, or what its text suggests."""
    call = request.call
    thoughts = {item: ruler.written(item) for item in request.reply if item.kind == "reasoning"}
    others = {item: ruler.written(item) for item in request.reply if item.kind != "reasoning"}
    thought, said = sum(thoughts.values()), sum(others.values())
    if call.reasoning:
        reasoning: float = min(call.reasoning, call.output)
    elif thought and call.output > HIDDEN_REASONING_FACTOR * (thought + said):
        reasoning = call.output - said
    else:
        reasoning = call.output * thought / (thought + said)
    thoughts = thoughts or {Item("reasoning", "", turn=request.turn, seq=request.seq, at=call.at): 1}
    reasoning = reasoning if others else call.output
    return _shared(reasoning, thoughts) | _shared(call.output - reasoning, others)


def _shared(tokens: float, weights: dict[Item, float]) -> dict[Item, float]:
    total = sum(weights.values())
    return {item: tokens * weight / total for item, weight in weights.items()} if tokens else {}
