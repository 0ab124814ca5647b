"""Answers DSH's question where each request goes, and other features' questions about routing."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStarted,
    AgentStopped,
    CatalogChanged,
    ContextCompacted,
    RouteRequest,
    SettingsChanged,
    SituationChanged,
    TurnEnded,
)
from dshsuite.contracts.messages import Hook
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Decision, LastReplyWasCheap, NextDecision, ReachableProviders
from dshsuite.contracts.step import Step
from dshsuite.features.routing.advice import AdviceCalls
from dshsuite.features.routing.chip import RouteChip
from dshsuite.features.routing.commands import TierCommands
from dshsuite.features.routing.decide import decide, is_routed, strong_fell_to_cheap, why_tiers_disabled
from dshsuite.features.routing.effort import StuckModelHelp
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.memory import StepAttempt
from dshsuite.features.routing.messages import IsOurModelChange, RefreshRoutes
from dshsuite.features.routing.recovery import FailureHandlers
from dshsuite.features.routing.router import Router
from dshsuite.features.routing.streams import StreamHandlers
from dshsuite.features.routing.texts import TEXTS
from dshsuite.features.routing.wishes import RouteTools
from dshsuite.features.routing.workers import Workers


class Routing(Feature):
    prompt = TEXTS["prompt"]

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._router = Router(services)

    def parts(self) -> list[Feature]:
        kinds = (
            FailureHandlers,
            StreamHandlers,
            StuckModelHelp,
            RouteTools,
            AdviceCalls,
            Workers,
            TierCommands,
            RouteChip,
        )
        return [kind(self.services, self._router) for kind in kinds]

    @on(AgentStarted)
    async def start(self, agent: Agent, _hook: AgentStarted) -> None:
        self._router.open(agent)
        self.bus.spawn(self._router.preview(agent))

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._router.close(agent)

    @on(SettingsChanged, SituationChanged)
    async def preview(self, agent: Agent, _hook: Hook[None]) -> None:
        await self._router.preview(agent)

    @on(RefreshRoutes, CatalogChanged)
    async def preview_all(self, _hook: Hook[None]) -> None:
        self.bus.spawn(self._router.preview_all())

    @on(Step)
    async def start_step(self, agent: Agent, _step: Step) -> None:
        self._router.memory(agent).attempt = StepAttempt()

    @on(IsOurModelChange)
    async def is_our_model_change(self, agent: Agent, question: IsOurModelChange) -> bool:
        if question.was_rerouted and agent.situation.origin.kind == "default":
            return True
        decision = await self._router.decide(agent)
        return bool(decision.tier or decision.notes)

    @on(RouteRequest)
    async def route(self, agent: Agent, request: RouteRequest) -> Route | None:
        """Decide a request's route, and remember it for when the request fails or is answered."""
        memory = self._router.memory(agent)
        if (memory.attempt.turn, memory.attempt.step) != (request.turn, request.step):
            memory.attempt = StepAttempt(request.turn, request.step)
        if request.step == 1:  # The end of the last turn may have found no engine.
            self._drop_asked_tiers(agent)
        facts = await self._router.facts(agent)
        decision = decide(facts)
        before, memory.state.used = memory.state.used, decision
        memory.attempt.waiting_for = facts.as_sent(decision.route)
        memory.attempt.is_probing = facts.cooldown(decision.route) is not None
        if request.step == 1 or memory.turn_started is None:
            memory.turn_started, memory.cooling = self.services.clock(), facts.cooling
        self.bus.spawn(self._router.record(agent, facts, before, decision))
        return _route_to_send(agent, facts, decision)

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        memory = self._router.memory(agent)
        memory.attempt, memory.turn_started = StepAttempt(), None
        self._drop_asked_tiers(agent)
        self.bus.spawn(self._router.preview(agent))

    @on(ContextCompacted)
    async def forget_other_caches(self, agent: Agent, _hook: ContextCompacted) -> None:
        """Forget the caches of routes that were left, as they no longer hold the start of the context."""
        state = self._router.state(agent)
        state.warm = state.warm[-1:]
        self._router.save(agent)

    @on(NextDecision)
    async def next_decision(self, agent: Agent, _question: NextDecision) -> Decision:
        return await self._router.decide(agent)

    @on(ReachableProviders)
    async def reachable_providers(self, agent: Agent, _question: ReachableProviders) -> frozenset[str]:
        facts = await self._router.facts(agent)
        routes = () if why_tiers_disabled(facts) else (*facts.chain("cheap"), *facts.chain("strong"))
        return frozenset(route.provider for route in (facts.own, *routes))

    @on(LastReplyWasCheap)
    async def last_reply_was_cheap(self, agent: Agent, _question: LastReplyWasCheap) -> bool:
        facts = await self._router.facts(agent)
        used, sent = self._router.state(agent).used or decide(facts), agent.situation.last
        if sent and facts.as_sent(sent) != facts.as_sent(used.route):  # It went out while no engine ran.
            return is_routed(facts) and facts.tier_of(sent) != "strong"
        if used.tier is None:  # A subagent's exact route, or the origin where no route of a tier fits.
            return is_routed(facts)
        return used.tier == "cheap" or strong_fell_to_cheap(facts, used)

    def _drop_asked_tiers(self, agent: Agent) -> None:
        """Forget the tiers that the model asked for, which last for one turn."""
        state = self._router.state(agent)
        if state.wish or state.wish_for_children:
            state.wish = state.wish_for_children = None
            self._router.save(agent)


def _route_to_send(agent: Agent, facts: Facts, decision: Decision) -> Route | None:
    """Return the route to impose; None to leave the request as DSH made it."""
    if decision.route == agent.situation.origin.route:
        return None
    return decision.route if decision.tier or facts.asked else None
