"""What a model may ask for itself: only routes that the user configured, and nothing that is saved."""

from dataclasses import replace
from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision, WhyNotStrong
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import WISHED, decide, is_strong_in_name
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for, distinct, is_above
from dshsuite.features.routing.router import Part
from dshsuite.features.routing.settings import Effort, Policy
from dshsuite.features.routing.state import Arrangement
from dshsuite.features.routing.switching import LONG_CONTEXT
from dshsuite.features.routing.texts import TEXTS, text
from dshsuite.i18n import Phrase, phrase

_TOO_DEAR = phrase("a switch would bill this long context again")

# What is skipped in a schema belongs to the user. A model that sends it all the same is told so.


class RouteArguments(Arguments):
    tier: Literal["strong", "cheap", "auto"] | SkipJsonSchema[Literal["delegated", "off"]]
    persist: SkipJsonSchema[bool] = False


class NamedRoute(Arguments):
    provider: str | None = None
    model: str | None = None
    reasoning_effort: SkipJsonSchema[Effort | None] = None


class ConfigureArguments(Arguments):
    tier: Tier
    provider: str | None = None
    model: str | None = None
    reasoning_effort: Effort | None = None
    fallback: list[NamedRoute] | None = None
    subagent_policy: Policy | None = None
    follow_session: SkipJsonSchema[bool] = False
    session_only: SkipJsonSchema[bool] = True
    persist: SkipJsonSchema[bool] = False


class Wishes(Part):
    @on(WhyNotStrong)
    async def why_not_strong(self, agent: Agent, _question: WhyNotStrong) -> Phrase | None:
        facts = await self.router.facts(agent)
        decision = decide(replace(facts, wish="strong"))
        if is_strong_in_name(facts, decision):
            return phrase("strong has fallen back to the cheap tier's model")
        if decision.tier != "strong":
            return _obstacle(decision)
        return _TOO_DEAR if _is_too_dear(facts, decision) else None

    @tool("tier_route", TEXTS["tier_route"], RouteArguments)
    async def route(self, agent: Agent, arguments: RouteArguments) -> ToolReply:
        if arguments.tier in ("delegated", "off"):
            applied, message = False, text("route_for_user", mode=arguments.tier)
        else:
            applied, message = await self._wish(agent, None if arguments.tier == "auto" else arguments.tier)
        if arguments.persist:
            message += f" {text('not_saved')}"
        return ToolReply(message, {"applied": applied, "message": message})

    @tool("tier_configure", TEXTS["tier_configure"], ConfigureArguments)
    async def configure(self, agent: Agent, arguments: ConfigureArguments) -> ToolReply:
        if agent.is_child:
            raise Refusal(text("configure_child"))
        facts, state, tier = await self.router.facts(agent), self.router.state(agent), arguments.tier
        configured = chain_for(facts.tiers.of(tier), facts.own)
        routes = rearrange(configured, facts.chain(tier), arguments, facts.own)
        _check_not_weaker(facts, tier, configured, routes)
        arranged = {**state.arranged, tier: Arrangement(configured, routes)}
        if _is_too_dear(facts, decide(replace(facts, arranged=arranged))):
            raise Refusal(text("too_dear"))
        state.arranged = arranged
        listed = ", ".join(f"{route} {route.effort or ''}".rstrip() for route in routes)
        lines = [text("configured", tier=tier, routes=listed)]
        if policy := arguments.subagent_policy:
            state.wish_for_children = None if policy == "inherit" else policy
            lines.append(text("configured_children", policy=policy))
        if arguments.persist or not arguments.session_only:
            lines.append(text("not_saved"))
        entry = phrase("the model set {tier} to {routes}", tier=phrase(tier), routes=listed)
        self.journal.record(agent.id, "configure", entry)
        await self.router.commit(agent)
        message = " ".join(lines)
        return ToolReply(message, {"ok": True, "message": message})

    async def _wish(self, agent: Agent, tier: Tier | None) -> tuple[bool, str]:
        facts = await self.router.facts(agent)
        decision = decide(replace(facts, wish=tier))
        if tier and decision.tier != tier:
            kept = await self.router.decide(agent)
            refusal = text("route_refused", reason=_obstacle(decision), model=kept.route.model)
            return False, f"{refusal} {text('route_hand_back')}" if agent.is_child else refusal
        if tier and _is_too_dear(facts, decision):
            return False, text("too_dear")
        self.router.state(agent).wish = tier
        await self.router.commit(agent)
        return True, text(
            "route_applied" if tier else "route_released", tier=tier, model=decision.route.model
        )


def rearrange(
    configured: tuple[Route, ...], current: tuple[Route, ...], wanted: ConfigureArguments, origin: Route
) -> tuple[Route, ...]:
    """A new order for all of one tier's own routes. The other tier's would undo a pin or the guard."""

    def find(provider: str | None, model: str | None, effort: str | None) -> Route:
        among = distinct(*current, *configured)
        for route in among:
            if provider in (None, route.provider) and model in (None, route.model):
                return Route(*route.target, effort or route.effort)
        name = "/".join(filter(None, (provider, model)))
        known = ", ".join(map(str, configured))
        raise Refusal(text("configure_unknown", route=name, tier=wanted.tier, routes=known))

    provider, model = origin.target if wanted.follow_session else (wanted.provider, wanted.model)
    first = find(provider, model, wanted.reasoning_effort)
    named = (find(each.provider, each.model, each.reasoning_effort) for each in wanted.fallback or ())
    return distinct(first, *named, *current)


def _check_not_weaker(
    facts: Facts, tier: Tier, configured: tuple[Route, ...], routes: tuple[Route, ...]
) -> None:
    """Refuse a change to a tier that the user has fixed, and an effort below the user's."""
    if routes != configured and (facts.tiers.mode == tier or facts.cheap_only):
        raise Refusal(text("configure_fixed", tier=tier))
    efforts = {route.target: facts.as_sent(route).effort for route in routes}
    for route in map(facts.as_sent, configured):
        if is_above(route.effort, efforts[route.target]):
            raise Refusal(text("configure_weaker", route=route, effort=route.effort))


def _is_too_dear(facts: Facts, wished: Decision) -> bool:
    """Whether the wish itself would re-bill a long context."""
    return wished.route != decide(facts).route and facts.uncached_tokens(wished.route) >= LONG_CONTEXT


def _obstacle(decision: Decision) -> Phrase:
    """Why a wish did not hold: it lost to another rule, or it won and no route could take the context."""
    return decision.notes[0] if decision.reason == WISHED and decision.notes else decision.reason
