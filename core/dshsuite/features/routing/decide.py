"""The one function that picks every route."""

from dataclasses import replace

import msgspec

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.models import Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.chain import walk
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for, is_stock, providers_of, route_for
from dshsuite.features.routing.switching import is_cheaper_course
from dshsuite.i18n import Phrase, phrase

WISHED = phrase("the model asked for it")
_ASKED = phrase("its parent asked for this model")


def decide(facts: Facts) -> Decision:
    """When a fallback, an escalation or a raised effort runs out in mid-turn, the way back must pay."""
    decision, lapsed = _decide_afresh(facts), facts.lapsed
    if lapsed is None or facts.as_sent(decision.route) == facts.current:
        return decision
    held = _decide_afresh(
        replace(facts, escalated=lapsed.escalated, raised_effort=lapsed.raised_effort, cooling=lapsed.cooling)
    )
    can_stay = facts.as_sent(held.route) == facts.current and not facts.hop_against(held.route)
    if not can_stay or is_cheaper_course(facts, decision.route):
        return decision
    return msgspec.structs.replace(
        held, notes=(*held.notes, phrase("returns with the next turn, to keep the cache"))
    )


def _decide_afresh(facts: Facts) -> Decision:
    if unrouted := _why_unrouted(facts):
        return Decision(facts.tiers.mode, None, facts.asked or facts.own, unrouted, own=facts.own)
    return walk(facts, *_tier_for(facts))


def is_strong_in_name(facts: Facts, decision: Decision) -> bool:
    """Whether strong has fallen back to a model of the cheap tier, which must not lift the guard."""
    first = route_for(facts.tiers.strong, facts.own)
    cheap = {route.target for route in chain_for(facts.tiers.cheap, facts.own)}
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
    own = facts.own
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
    return "cheap", phrase("everyday work")
