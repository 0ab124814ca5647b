"""The one function that picks every route."""

from dataclasses import dataclass

from dshsuite.contracts.agent import Origin, Situation
from dshsuite.contracts.catalog import Models
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.fit import is_stock, route_for, supported_effort, why_unfit
from dshsuite.features.routing.settings import TierSettings
from dshsuite.i18n import Phrase, phrase


@dataclass(frozen=True)
class Facts:
    tiers: TierSettings
    situation: Situation
    models: Models
    chosen: bool = False
    """The user set the mode for this very session."""
    is_child: bool = False
    planning: Phrase | None = None
    cheap_only: Phrase | None = None
    assigned: Tier | None = None


def decide(facts: Facts) -> Decision:
    tier, reason = _tier_for(facts)
    mode, origin = facts.tiers.mode, facts.situation.origin.route
    notes: list[Phrase] = []
    # Strong may give way to cheap, but cheap never becomes the dearer model unasked.
    candidates: tuple[Tier, ...] = () if tier is None else (tier, "cheap") if tier == "strong" else (tier,)
    for candidate in candidates:
        route = route_for(facts.tiers.of(candidate), origin)
        info = facts.models.get(route.target)
        if unfit := why_unfit(route, info, facts.situation):
            notes.append(unfit)
        elif info:
            effort = supported_effort(route.effort, info)
            if effort != route.effort:
                notes.append(_effort_note(route, effort))
            return Decision(mode, candidate, Route(*route.target, effort), reason, tuple(notes))
    return Decision(mode, None, origin, reason, tuple(notes))


def is_pick(origin: Origin) -> bool:
    return origin.kind == "pick" or (origin.kind == "launch" and not is_stock(origin.route))


def _tier_for(facts: Facts) -> tuple[Tier | None, Phrase]:
    mode = facts.tiers.mode
    if exemption := _why_unrouted(facts):
        return None, exemption
    if facts.cheap_only:
        return "cheap", facts.cheap_only
    if facts.assigned:
        return facts.assigned, phrase("a worker on this tier")
    if mode in ("strong", "cheap"):
        return mode, phrase("pinned for this session") if facts.chosen else phrase("the default mode")
    if facts.situation.plan_mode:
        return "strong", phrase("plan mode")
    if facts.planning:
        return "strong", facts.planning
    return "cheap", phrase("not planning")


def _why_unrouted(facts: Facts) -> Phrase | None:
    mode, origin = facts.tiers.mode, facts.situation.origin
    if mode == "off":
        return phrase("routing is off")
    if mode == "delegated" and not facts.is_child:
        return phrase("only subagents are routed")
    if origin.kind == "asked" and not facts.assigned:
        return phrase("its parent asked for this model")
    if facts.chosen:
        return None
    providers = {route_for(tier, origin.route).provider for tier in (facts.tiers.strong, facts.tiers.cheap)}
    if origin.route.provider not in providers and not is_stock(origin.route):
        return phrase(
            "{provider} is not a tier's provider; pick a tier to route it", provider=origin.route.provider
        )
    if is_pick(origin) and mode != "delegated":
        return phrase("picked in DSH") if origin.kind == "pick" else phrase("DSH was started on this model")
    return None


def _effort_note(route: Route, effort: str | None) -> Phrase:
    if effort is None:
        return phrase("{model} takes no effort setting", model=route.model)
    return phrase(
        "{model} has no effort {asked}, so {used}", model=route.model, asked=route.effort, used=effort
    )
