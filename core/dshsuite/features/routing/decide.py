"""The one function that picks every route."""

from dataclasses import replace

import msgspec

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.models import Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.chain import pick_from_chain
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for, is_stock, providers_of, route_for
from dshsuite.features.routing.switching import is_switch_cheaper
from dshsuite.i18n import Phrase, phrase

MODEL_ASKED = phrase("the model asked for it")
_PARENT_ASKED = phrase("its parent asked for this model")


def decide(facts: Facts) -> Decision:
    """Return the route for a request, with the reason.

    If a fallback, an escalation or a raised effort has run out in mid-turn, the agent stays where it is
    until going back is the cheaper course.
    """
    decision, before = _decide_now(facts), facts.before_expiry
    if before is None or facts.as_sent(decision.route) == facts.current:
        return decision
    held = _decide_now(
        replace(facts, escalated=before.escalated, raised_effort=before.raised_effort, cooling=before.cooling)
    )
    can_stay = facts.as_sent(held.route) == facts.current and not facts.hop_blaming(held.route)
    if not can_stay or is_switch_cheaper(facts, decision.route):
        return decision
    note = phrase("returns with the next turn, to keep the cache")
    return msgspec.structs.replace(held, notes=(*held.notes, note))


def _decide_now(facts: Facts) -> Decision:
    """Return the decision for the facts as they are, whatever a switch would cost."""
    reason = _why_unrouted(facts)
    if reason:
        return Decision(facts.tiers.mode, None, facts.asked or facts.own, reason, own=facts.own)
    return pick_from_chain(facts, *_tier_for(facts))


def strong_fell_to_cheap(facts: Facts, decision: Decision) -> bool:
    """Return whether strong has fallen back to a model of the cheap tier. The guard then stays on."""
    first = route_for(facts.tiers.strong, facts.own)
    cheap = {route.target for route in chain_for(facts.tiers.cheap, facts.own)}
    return decision.tier == "strong" and decision.route.target in cheap - {first.target}


def is_pick(origin: Origin) -> bool:
    """Return whether the user chose the session's model, in DSH's picker or at its launch."""
    return origin.kind == "pick" or (origin.kind == "launch" and not is_stock(origin.route))


def is_routed(facts: Facts) -> bool:
    return _why_unrouted(facts) is None


def why_tiers_disabled(facts: Facts) -> Phrase | None:
    """Return why nothing of this session may go to a tier, not even a subagent or a call for advice."""
    origin = facts.situation.origin
    if facts.tiers.mode == "off":
        return phrase("routing is off")
    if facts.chosen:
        return None
    excluded = why_provider_excluded(facts)
    if excluded:
        return excluded
    if is_pick(origin) and facts.tiers.mode != "delegated":
        return phrase("picked in DSH") if origin.kind == "pick" else phrase("DSH was started on this model")
    return None


def why_provider_excluded(facts: Facts) -> Phrase | None:
    """Return a reason if the session is on no tier's provider, as its text must then stay there."""
    own = facts.own
    strong, cheap = facts.tiers.strong, facts.tiers.cheap
    tiers = (cheap,) if strong.follows_session else (cheap, strong)
    if is_stock(own) or any(own.provider in providers_of(tier) for tier in tiers):
        return None
    return phrase("{provider} is not a tier's provider; pick a tier to route it", provider=own.provider)


def _why_unrouted(facts: Facts) -> Phrase | None:
    if facts.tiers.mode == "delegated" and not facts.is_child:
        return phrase("only subagents are routed")
    disabled = why_tiers_disabled(facts)
    return _PARENT_ASKED if disabled and facts.asked else disabled


def _tier_for(facts: Facts) -> tuple[Tier | None, Phrase]:
    """Return the tier and the reason: a budget, a parent's choice, or else `_by_precedence`."""
    if facts.cheap_only:
        return "cheap", facts.cheap_only
    if facts.assigned:
        return facts.assigned, phrase("a worker on this tier")
    if facts.asked:
        return facts.tier_of(facts.asked), _PARENT_ASKED
    return _by_precedence(facts)


def _by_precedence(facts: Facts) -> tuple[Tier, Phrase]:
    """Return the tier and the reason, from the first rule that applies."""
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
        return facts.wish, MODEL_ASKED
    if fixed:
        return fixed, phrase("the default mode")
    if facts.situation.plan_mode:
        return "strong", phrase("plan mode")
    if facts.planning:
        return "strong", facts.planning
    return "cheap", phrase("everyday work")
