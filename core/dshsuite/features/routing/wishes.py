"""The tools by which a model changes its own route. They use only configured routes, and save nothing."""

from dataclasses import replace
from typing import Literal

from pydantic.json_schema import SkipJsonSchema

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, tool
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import MODEL_ASKED, decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for, is_above, one_per_model, with_effort
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.settings import Effort, Policy
from dshsuite.features.routing.state import RouteOrder
from dshsuite.features.routing.switching import LONG_CONTEXT
from dshsuite.features.routing.texts import TEXTS
from dshsuite.i18n import Phrase, phrase

# Arguments that the schema hides are for the user alone. A model that sends one is told so.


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


class RouteTools(RoutingPart):
    @tool("tier_route", TEXTS["tier_route"], RouteArguments)
    async def route(self, agent: Agent, arguments: RouteArguments) -> ToolReply:
        if arguments.tier in ("delegated", "off"):
            applied, message = False, TEXTS.fill("route_for_user", mode=arguments.tier)
        else:
            applied, message = await self._request_tier(
                agent, None if arguments.tier == "auto" else arguments.tier
            )
        if arguments.persist:
            message += f" {TEXTS['not_saved']}"
        return ToolReply(message, {"applied": applied, "message": message})

    @tool("tier_configure", TEXTS["tier_configure"], ConfigureArguments)
    async def configure(self, agent: Agent, arguments: ConfigureArguments) -> ToolReply:
        if agent.is_child:
            raise Refusal(TEXTS["configure_child"])
        facts, state, tier = await self.router.facts(agent), self.router.state(agent), arguments.tier
        configured = chain_for(facts.tiers.of(tier), facts.own)
        routes = rearrange(configured, facts.chain(tier), arguments, facts.own)
        _check_not_weaker(facts, tier, configured, routes)
        arranged = {**state.arranged, tier: RouteOrder(configured, routes)}
        if _is_too_expensive(facts, decide(replace(facts, arranged=arranged))):
            raise Refusal(TEXTS["too_expensive"])
        state.arranged = arranged
        listed = ", ".join(map(with_effort, routes))
        lines = [TEXTS.fill("configured", tier=tier, routes=listed)]
        policy = arguments.subagent_policy
        if policy:
            state.wish_for_children = None if policy == "inherit" else policy
            lines.append(TEXTS.fill("configured_children", policy=policy))
        if arguments.persist or not arguments.session_only:
            lines.append(TEXTS["not_saved"])
        entry = phrase("the model set {tier} to {routes}", tier=phrase(tier), routes=listed)
        self.journal.record(agent.id, "configure", entry)
        await self.router.commit(agent)
        message = " ".join(lines)
        return ToolReply(message, {"ok": True, "message": message})

    async def _request_tier(self, agent: Agent, tier: Tier | None) -> tuple[bool, str]:
        """Grant the model a tier for this turn, or release it. Return whether that held, and the reply."""
        facts = await self.router.facts(agent)
        decision = decide(replace(facts, wish=tier))
        if tier and decision.tier != tier:
            kept = await self.router.decide(agent)
            refusal = TEXTS.fill("route_refused", reason=_why_refused(decision), model=kept.route.model)
            return False, f"{refusal} {TEXTS['route_hand_back']}" if agent.is_child else refusal
        if tier and _is_too_expensive(facts, decision):
            return False, TEXTS["too_expensive"]
        self.router.state(agent).wish = tier
        await self.router.commit(agent)
        key = "route_applied" if tier else "route_released"
        return True, TEXTS.fill(key, tier=tier, model=decision.route.model)


def rearrange(
    configured: tuple[Route, ...], current: tuple[Route, ...], wanted: ConfigureArguments, origin: Route
) -> tuple[Route, ...]:
    """Return one tier's routes in the wanted order. Refuse any other, which could undo a pin or the guard."""

    def find(provider: str | None, model: str | None, effort: str | None) -> Route:
        among = one_per_model(*current, *configured)
        for route in among:
            if provider in (None, route.provider) and model in (None, route.model):
                return Route(*route.target, effort or route.effort)
        name = "/".join(filter(None, (provider, model)))
        known = ", ".join(map(str, configured))
        raise Refusal(TEXTS.fill("configure_unknown", route=name, tier=wanted.tier, routes=known))

    provider, model = origin.target if wanted.follow_session else (wanted.provider, wanted.model)
    first = find(provider, model, wanted.reasoning_effort)
    named = (find(each.provider, each.model, each.reasoning_effort) for each in wanted.fallback or ())
    return one_per_model(first, *named, *current)


def _check_not_weaker(
    facts: Facts, tier: Tier, configured: tuple[Route, ...], routes: tuple[Route, ...]
) -> None:
    """Refuse a change to a tier that the user has fixed, and an effort below the user's."""
    if routes != configured and (facts.tiers.mode == tier or facts.cheap_only):
        raise Refusal(TEXTS.fill("configure_fixed", tier=tier))
    efforts = {route.target: facts.as_sent(route).effort for route in routes}
    for route in map(facts.as_sent, configured):
        if is_above(route.effort, efforts[route.target]):
            raise Refusal(TEXTS.fill("configure_weaker", route=route, effort=route.effort))


def _is_too_expensive(facts: Facts, wished: Decision) -> bool:
    """Return whether the model's request itself would re-bill a long context."""
    return wished.route != decide(facts).route and facts.uncached_tokens(wished.route) >= LONG_CONTEXT


def _why_refused(decision: Decision) -> Phrase:
    """Return why a requested tier was not given: another rule won, or no route of it can take the context."""
    return decision.notes[0] if decision.reason == MODEL_ASKED and decision.notes else decision.reason
