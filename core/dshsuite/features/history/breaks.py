"""Finds the requests that lost the prefix cache, and the cause that the log gives for each."""

from typing import Literal

from msgspec import Struct

from dshsuite.features.history.charges import Charged, miss_cost
from dshsuite.features.history.prompt import Change
from dshsuite.features.history.requests import Request
from dshsuite.pricing.cache_lifetimes import USUAL_SECONDS
from dshsuite.text import short_duration

Cause = Literal["model", "effort", "tools", "prompt", "compaction", "pause", "ours", "unexplained"]

LEAST_HIT, LEAST_SHORTFALL = 0.8, 1_024
"""A request breaks the cache if it reads less than this share of the prompt before, by this many tokens."""
_CHANGES: tuple[Change, ...] = ("compaction", "tools", "prompt")
"""Each of these may bring the later ones with it."""


class CacheBreak(Struct, gc=False):
    at: float
    cause: Cause
    cost: float | None
    """What the tokens cost beyond reading them from the cache."""
    tokens: int
    """Tokens that had been sent before, and were billed as new."""
    change: Cause
    """The cause in the log, also where it was dshsuite that made the change."""
    detail: str
    route: str
    session: str
    turn: int
    seq: int | None


def find_breaks(session: str, requests: list[Charged]) -> list[tuple[CacheBreak, Request, Request]]:
    """Return each break, with the request before it and the one that broke."""
    breaks: list[tuple[CacheBreak, Request, Request]] = []
    before: Request | None = None
    last_used, changes = 0.0, set[Change]()
    for charged in requests:
        request, call = charged.request, charged.request.call
        changes |= request.changes
        if not call.prompt:
            continue
        if before and charged.is_counted and _is_break(before, request):
            cause, detail = _cause(before, charged, changes, request.started_at - last_used)
            tokens = max(0, round(min(before.call.prompt, call.prompt - charged.fresh)) - call.cache_read)
            place = "/".join(request.route), session, request.turn, request.seq
            found = CacheBreak(call.at, cause, _extra_cost(charged, tokens), tokens, cause, detail, *place)
            if breaks and breaks[-1][1] is before and breaks[-1][0].cause == cause == "compaction":
                _merge(breaks.pop()[0], found)
            breaks.append((found, before, request))
        last_used = call.at
        if not request.is_compaction:  # The next step follows on from the last, not from a summary's request.
            before, changes = request, set()
    return breaks


def _merge(summary: CacheBreak, found: CacheBreak) -> None:
    """Count a compaction as one break, even if the request for its summary missed the cache too."""
    found.tokens += summary.tokens
    if summary.cost is not None:
        found.cost = (found.cost or 0) + summary.cost


def _is_break(before: Request, request: Request) -> bool:
    expected, read = before.call.prompt, request.call.cache_read
    if request.is_compaction:  # It is sent only the part that it sums up.
        expected = min(expected, request.call.prompt)
    return read < LEAST_HIT * expected and expected - read > LEAST_SHORTFALL


def _cause(before: Request, charged: Charged, changes: set[Change], pause: float) -> tuple[Cause, str]:
    request = charged.request
    if request.is_compaction:  # Its model and effort are DSH's choice.
        is_expired = pause > USUAL_SECONDS and request.route == before.route
        return ("pause", short_duration(pause)) if is_expired else ("compaction", "")
    if request.route != before.route:
        is_same_provider = request.call.provider == before.call.provider
        old, new = (
            each.call.model if is_same_provider else "/".join(each.route) for each in (before, request)
        )
        return "model", f"{old} → {new}"
    if request.effort != before.effort:
        return "effort", f"{before.effort or '-'} → {request.effort or '-'}"
    # A change near the end of a prompt does not explain the loss of all that precedes it.
    after_change = before.call.prompt - charged.kept
    if changes and 2 * after_change >= before.call.prompt - request.call.cache_read:
        return next(change for change in _CHANGES if change in changes), ""
    return ("pause", short_duration(pause)) if pause > USUAL_SECONDS else ("unexplained", "")


def _extra_cost(charged: Charged, tokens: int) -> float | None:
    call, rates = charged.request.call, charged.rates
    if rates is None:
        return None
    per_miss = miss_cost(call, rates) / (call.input + call.cache_write or 1)
    return max(0, tokens * per_miss - rates.cost(0, tokens, 0, 0))
