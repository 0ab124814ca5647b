"""Picks the route of a tier's chain that takes a request, and its effort."""

from collections.abc import Iterator
from typing import NamedTuple

from dshsuite.contracts.models import ModelInfo, Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import label_of
from dshsuite.features.routing.fit import is_above, one_per_model, supported_effort, why_unfit
from dshsuite.i18n import Phrase, phrase


class Candidate(NamedTuple):
    """A route of the chain, at the effort that it would be sent."""

    tier: Tier | None
    route: Route
    unfit: Phrase | None = None
    """Why it cannot take this request."""
    note: Phrase | None = None
    """Why its effort is not the configured one."""


def pick_from_chain(facts: Facts, tier: Tier | None, reason: Phrase) -> Decision:
    """Return the best route for `tier`, with a note on each one that was passed over."""
    candidates = list(_candidates(facts, tier))
    fit = [each for each in candidates if not each.unfit]
    # A failure only moves a route back. With all of them down, one is tried all the same.
    first, best = fit[0], min(fit, key=lambda each: _trouble_rank(facts, each.route))
    skipped = candidates[: candidates.index(best)]
    notes = [*(each.unfit or _failure_note(facts, each.route, best.route) for each in skipped), best.note]
    resting = facts.cooldown(first.route) if best != first else None
    until = resting.until if resting else None
    unique = tuple(note for place, note in enumerate(notes) if note and note not in notes[:place])
    return Decision(facts.tiers.mode, best.tier, best.route, reason, unique, until, facts.own)


def _candidates(facts: Facts, tier: Tier | None) -> Iterator[Candidate]:
    """Yield the tier's chain, then cheap's, then the session's own route. At least one of them is fit."""
    if tier is None and facts.asked:
        yield Candidate(None, facts.asked)
    tiers: tuple[Tier, ...] = () if tier is None else (tier, "cheap") if tier == "strong" else (tier,)
    has_route = False
    for each in tiers:
        chain = facts.chain(each)
        if facts.asked and facts.tier_of(facts.asked) == each:
            chain = one_per_model(facts.asked, *chain)
        for route in chain:
            candidate = _fitted(facts, each, route)
            has_route |= not candidate.unfit
            yield candidate
    if not (facts.cheap_only and has_route):
        yield Candidate(None, facts.own)


def _fitted(facts: Facts, tier: Tier, route: Route) -> Candidate:
    """Return a route as a candidate, at an effort that its model has."""
    info = facts.models.get(route.target)
    unfit = why_unfit(route, info, facts.situation)
    if unfit or info is None:
        return Candidate(tier, route, unfit)
    wanted = _effort_for(facts, tier, route, info)
    effort, note = supported_effort(wanted, info), None
    if effort != wanted:
        note = _effort_note(route, wanted, effort)
    elif effort and effort == facts.raised_effort and tier == "cheap":
        note = phrase("effort raised to {effort}", effort=effort)
    return Candidate(tier, Route(*route.target, effort), note=note)


def _trouble_rank(facts: Facts, route: Route) -> tuple[bool, bool, bool]:
    """Return a sort key that puts routes with no known trouble first."""
    return facts.has_given_up(route), bool(facts.hop_blaming(route)), bool(facts.cooldown(route))


def _effort_for(facts: Facts, tier: Tier, route: Route, info: ModelInfo) -> str | None:
    """Return the effort that is wanted on a route. Only the cheap tier's can be replaced or raised."""
    if tier == "strong":
        return route.effort
    effort = route.effort if route == facts.asked else facts.tiers.cheap_effort or route.effort
    is_raised = not facts.cheap_only and is_above(facts.raised_effort, effort or info.default_effort)
    return facts.raised_effort if is_raised else effort


def _failure_note(facts: Facts, route: Route, chosen: Route) -> Phrase:
    cooldown, hop = facts.cooldown(route), facts.hop_blaming(route)
    label = cooldown.label if cooldown else label_of((hop or facts.hops[-1]).failure)
    name = f"{route.model} {route.effort}" if route.effort and route.target == chosen.target else route.model
    return phrase("{model} failed ({failure})", model=name, failure=label)


def _effort_note(route: Route, asked: str | None, used: str | None) -> Phrase:
    if used is None:
        return phrase("{model} takes no effort setting", model=route.model)
    return phrase("{model} has no effort {asked}, so {used}", model=route.model, asked=asked, used=used)
