"""The one function that picks every route."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.catalog import Models
from dshsuite.contracts.models import ModelInfo, Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.failures import Cooldown, Hop, Target, label_of, targets_of
from dshsuite.features.routing.fit import (
    chain_for,
    distinct,
    is_above,
    is_stock,
    providers_of,
    route_for,
    supported_effort,
    why_unfit,
)
from dshsuite.features.routing.settings import Policy, TierSettings
from dshsuite.features.routing.state import Arrangement
from dshsuite.i18n import Phrase, phrase

WISHED = phrase("the model asked for it")
_ASKED = phrase("its parent asked for this model")


@dataclass(slots=True)
class Facts:
    tiers: TierSettings
    situation: Situation
    """Its origin is the session's: a route that a child was asked to use is in `asked`."""
    models: Models
    chosen: bool = False
    """The user set the mode for this very session."""
    is_child: bool = False
    planning: Phrase | None = None
    cheap_only: Phrase | None = None
    assigned: Tier | None = None
    asked: Route | None = None
    policy: Policy = "inherit"
    escalated: bool = False
    wish: Tier | None = None
    raised_effort: str | None = None
    arranged: Mapping[Tier, Arrangement] = field(default_factory=dict)
    cooling: Mapping[Target, Cooldown] = field(default_factory=dict)
    hops: tuple[Hop, ...] = ()
    """The routes that this very request has already given up."""

    def chain(self, tier: Tier) -> tuple[Route, ...]:
        chain = chain_for(self.tiers.of(tier), self.situation.origin.route)
        arrangement = self.arranged.get(tier)
        return arrangement.routes if arrangement and arrangement.basis == chain else chain

    def tier_of(self, route: Route) -> Tier | None:
        """A model that serves both tiers counts as cheap, so that the guard stays on."""
        tiers: tuple[Tier, ...] = ("cheap", "strong")
        return next((tier for tier in tiers if route.target in (r.target for r in self.chain(tier))), None)

    def cooldown(self, route: Route) -> Cooldown | None:
        found = (self.cooling[target] for target in targets_of(route) if target in self.cooling)
        return max(found, key=lambda cooldown: cooldown.until, default=None)

    def has_given_up(self, route: Route) -> bool:
        return any(hop.spoils in targets_of(route) for hop in self.hops)


def decide(facts: Facts) -> Decision:
    tier, reason = _tier_for(facts)
    own = facts.situation.origin.route
    notes: tuple[Phrase, ...] = ()
    # Strong may give way to cheap, but cheap never becomes the dearer model unasked.
    candidates: tuple[Tier, ...] = () if tier is None else (tier, "cheap") if tier == "strong" else (tier,)
    for candidate in candidates:
        route, skipped, fallback_until = _route_in(facts, candidate)
        notes += skipped
        if route:
            return Decision(facts.tiers.mode, candidate, route, reason, notes, fallback_until, own)
    return Decision(facts.tiers.mode, None, facts.asked or own, reason, notes, own=own)


def is_strong_in_name(facts: Facts, decision: Decision) -> bool:
    """Whether strong has fallen back to a model of the cheap tier, which must not lift the guard."""
    first = route_for(facts.tiers.strong, facts.situation.origin.route)
    cheap = {route.target for route in chain_for(facts.tiers.cheap, facts.situation.origin.route)}
    return decision.tier == "strong" and decision.route.target in cheap - {first.target}


def is_pick(origin: Origin) -> bool:
    return origin.kind == "pick" or (origin.kind == "launch" and not is_stock(origin.route))


def is_routed(facts: Facts) -> bool:
    return _why_unrouted(facts) is None


def why_closed(facts: Facts) -> Phrase | None:
    """Why nothing of this session may go to a tier: no subagent and no advice either."""
    origin = facts.situation.origin
    if facts.tiers.mode == "off":
        return phrase("routing is off")
    if facts.chosen:
        return None
    if foreign := why_foreign(facts):
        return foreign
    if is_pick(origin) and facts.tiers.mode != "delegated":
        return phrase("picked in DSH") if origin.kind == "pick" else phrase("DSH was started on this model")
    return None


def why_foreign(facts: Facts) -> Phrase | None:
    """Why a tier would take the session's text to a provider that has not seen it."""
    own = facts.situation.origin.route
    strong, cheap = facts.tiers.strong, facts.tiers.cheap
    tiers = (cheap,) if strong.follows_session else (cheap, strong)
    if is_stock(own) or any(own.provider in providers_of(tier) for tier in tiers):
        return None
    return phrase("{provider} is not a tier's provider; pick a tier to route it", provider=own.provider)


def _why_unrouted(facts: Facts) -> Phrase | None:
    if facts.tiers.mode == "delegated" and not facts.is_child:
        return phrase("only subagents are routed")
    closed = why_closed(facts)
    return _ASKED if closed and facts.asked else closed


def _tier_for(facts: Facts) -> tuple[Tier | None, Phrase]:
    if unrouted := _why_unrouted(facts):
        return None, unrouted
    if facts.cheap_only:
        return "cheap", facts.cheap_only
    if facts.assigned:
        return facts.assigned, phrase("a worker on this tier")
    if facts.asked:
        return facts.tier_of(facts.asked), _ASKED
    return _by_precedence(facts)


def _by_precedence(facts: Facts) -> tuple[Tier, Phrase]:
    mode = facts.tiers.mode
    fixed: Tier | None = mode if mode in ("strong", "cheap") else None
    pinned = fixed if facts.chosen else None
    if facts.escalated and (facts.is_child or not pinned):
        return "strong", phrase("escalated after repeated errors")
    if facts.policy != "inherit":
        return facts.policy, phrase("the subagent policy")
    if pinned:
        return pinned, phrase("pinned for this session")
    if facts.wish:
        return facts.wish, WISHED
    if fixed:
        return fixed, phrase("the default mode")
    if facts.situation.plan_mode:
        return "strong", phrase("plan mode")
    if facts.planning:
        return "strong", facts.planning
    return "cheap", phrase("not planning")


def _route_in(facts: Facts, tier: Tier) -> tuple[Route | None, tuple[Phrase, ...], float | None]:
    """The tier's best route, notes on those before it, and until when it stands in for one that failed."""
    chain = facts.chain(tier)
    if facts.asked and facts.tier_of(facts.asked) == tier:
        chain = distinct(facts.asked, *chain)
    unfit = [why_unfit(route, facts.models.get(route.target), facts.situation) for route in chain]
    usable = [place for place, reason in enumerate(unfit) if reason is None]
    if not usable:
        return None, tuple(filter(None, unfit)), None
    best = usable[0]
    if facts.cooling or facts.hops:
        # A cooldown only orders routes: with all of them resting, one is tried all the same.
        best = min(usable, key=lambda at: (facts.has_given_up(chain[at]), bool(facts.cooldown(chain[at]))))
    notes = [unfit[place] or _failure_note(facts, chain[place]) for place in range(best)]
    route, info = chain[best], facts.models[chain[best].target]
    assert info is not None
    wanted = _effort_for(facts, tier, route, info)
    effort = supported_effort(wanted, info)
    if effort != wanted:
        notes.append(_effort_note(route, wanted, effort))
    elif effort and effort == facts.raised_effort and tier == "cheap":
        notes.append(phrase("effort raised to {effort}", effort=effort))
    resting = facts.cooldown(chain[usable[0]]) if best != usable[0] else None
    return Route(*route.target, effort), tuple(notes), resting.until if resting else None


def _effort_for(facts: Facts, tier: Tier, route: Route, info: ModelInfo) -> str | None:
    if tier == "strong":
        return route.effort
    effort = route.effort if route == facts.asked else facts.tiers.cheap_effort or route.effort
    return facts.raised_effort if is_above(facts.raised_effort, effort or info.default_effort) else effort


def _failure_note(facts: Facts, route: Route) -> Phrase:
    cooldown = facts.cooldown(route)
    label = cooldown.label if cooldown else label_of(facts.hops[-1].failure)
    return phrase("{model} failed ({failure})", model=route.model, failure=label)


def _effort_note(route: Route, asked: str | None, used: str | None) -> Phrase:
    if used is None:
        return phrase("{model} takes no effort setting", model=route.model)
    return phrase("{model} has no effort {asked}, so {used}", model=route.model, asked=asked, used=used)
