"""Which misses of the prefix cache are ours: those that stock DSH would not have had."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.models import Route, Usage
from dshsuite.pricing.cache_lifetimes import most_cache_seconds

SMALLEST_LOSS = 256
"""Providers cache in blocks, so every request misses a few tokens of the one before."""
PERSONA = "persona"


@dataclass(frozen=True)
class SentRequest:
    """The facts of a request that decide whether its prefix stays cached."""

    started_at: float
    ended_at: float
    route: Route
    own: Origin
    """What stock DSH would have used."""
    usage: Usage
    tools: frozenset[str]
    persona: str | None = None
    only: tuple[str, ...] | None = None
    system_change: Literal["appended", "replaced"] | None = None

    @property
    def prompt(self) -> int:
        return self.usage.input + self.usage.cache_read + self.usage.cache_write


@dataclass(frozen=True)
class CacheLoss:
    tokens: int = 0
    is_switch: bool = False
    """The model or the effort changed, which loses the cache whatever else did."""
    causes: tuple[str, ...] = ()
    """If it was no switch, the tools that changed, and `PERSONA` if that did."""


def cache_loss(before: SentRequest | None, now: SentRequest, our_tools: Collection[str]) -> CacheLoss:
    """Return the tokens of the request `before` that `now` paid for again because of dshsuite."""
    if before is None:
        return CacheLoss()
    tokens = min(before.prompt, now.prompt) - now.usage.cache_read
    changed = before.tools ^ now.tools
    causes = changed if before.only != now.only else changed.intersection(our_tools)
    if now.persona != before.persona and now.system_change == "replaced":
        causes |= {PERSONA}
    if tokens < SMALLEST_LOSS or _stock_loses_too(before, now, causes):
        return CacheLoss()
    if now.route != before.route:
        return CacheLoss(tokens, is_switch=True)
    return CacheLoss(tokens, causes=tuple(sorted(causes))) if causes else CacheLoss()


def _stock_loses_too(before: SentRequest, now: SentRequest, our_causes: frozenset[str]) -> bool:
    own = now.own.route
    # Without a pick, an effort differs only in whether the model's default is spelt out.
    is_picked = now.own.at != before.own.at and own != before.own.route
    if is_picked or own.target != before.own.route.target:
        return True
    has_expired = now.started_at - before.ended_at > most_cache_seconds(own.model)
    has_lost_a_tool = bool(before.tools - now.tools - our_causes)
    own_model_rewrites = now.system_change == "replaced" and now.route.target == own.target
    return has_expired or has_lost_a_tool or (own_model_rewrites and not our_causes)
