"""Gathers the facts for each decision, and stores what follows from it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from dshsuite.config.edit import UNSET
from dshsuite.config.layered import Config
from dshsuite.config.scope import Scope
from dshsuite.config.ui import UiSettings
from dshsuite.contracts.agent import Agent, Origin, Situation
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Decision, WhyCheapOnly, WhyPlanning
from dshsuite.features.routing.decide import decide, is_pick
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.memory import AgentMemory
from dshsuite.features.routing.modes import MODE_KEY
from dshsuite.features.routing.settings import SubagentSettings, TierSettings
from dshsuite.features.routing.state import AgentState
from dshsuite.features.routing.status import RoutingStatus, summarise
from dshsuite.features.routing.switching import quote_for
from dshsuite.i18n import Phrase, phrase
from dshsuite.pricing.prices import VendorLists
from dshsuite.pricing.rates import Rates
from dshsuite.pricing.settings import prices_in


class Router:
    """Holds each open agent's routing state. All parts of routing share one."""

    def __init__(self, services: Services) -> None:
        self.status = RoutingStatus(services.db)
        self.health = RouteHealth(services.db)
        self._services = services
        self._memory: dict[str, AgentMemory] = {}
        self._expected: dict[str, AgentState] = {}
        self._vendors: VendorLists = {}

    def open(self, agent: Agent) -> None:
        """Start to track an agent, with its stored state or the one that its parent prepared."""
        expected = self._expected.get(agent.started_as or agent.id)
        if expected and agent.started_as:
            self.status.drop_state(agent.started_as)
            self.status.save_state(agent.id, expected)
        self._memory[agent.id] = AgentMemory(expected or self.status.state_of(agent.id))

    @contextmanager
    def expecting(self, child: str, state: AgentState) -> Iterator[None]:
        """Give `state` to the child if it opens during the block, even when the disk is full."""
        self._expected[child] = state
        self.status.save_state(child, state)
        try:
            yield
        except HostError:
            self.status.drop_state(child)
            raise
        finally:
            del self._expected[child]

    def close(self, agent: Agent) -> None:
        memory = self._memory.pop(agent.id)
        if memory.expiry:
            memory.expiry.cancel()

    def memory(self, agent: Agent) -> AgentMemory:
        """Return an agent's memory. If it closed while a handler waited, make one from its stored state."""
        return self._memory.get(agent.id) or AgentMemory(self.status.state_of(agent.id))

    def state(self, agent: Agent) -> AgentState:
        return self.memory(agent).state

    def root_of(self, agent: Agent) -> Agent:
        return self._services.bus.agents.get(agent.root, agent)

    def save(self, agent: Agent) -> None:
        self.status.save_state(agent.id, self.state(agent))

    async def decide(self, agent: Agent) -> Decision:
        return decide(await self.facts(agent))

    async def facts(self, agent: Agent) -> Facts:
        """Gather the facts for an agent's next request. If its mode has changed, enter the new one first."""
        config, bus, now = self._services.config, self._services.bus, self._services.clock()
        root, memory = self.root_of(agent), self.memory(agent)
        tiers, chosen = self._tiers_of(agent)
        state, root_state, origin = memory.state, self.state(root), root.situation.origin
        if state.mode != tiers.mode:
            self.enter_mode(agent, tiers.mode)
        if agent.situation.origin.kind == "asked" and not state.assigned:
            state.asked = state.asked or agent.situation.origin.route
        situation = replace(agent.situation, origin=origin)
        lasting = Situation(origin, None, situation.plan_mode, situation.has_images)
        if state.situation != lasting:
            state.situation = lasting
            self.save(agent)
        routes = [origin.route, *chain_for(tiers.strong, origin.route), *chain_for(tiers.cheap, origin.route)]
        facts = Facts(
            tiers,
            situation,
            await self._services.catalog.describe(routes),
            chosen=chosen,
            is_child=agent.is_child,
            planning=await bus.ask(WhyPlanning(), agent),
            cheap_only=await bus.ask(WhyCheapOnly(), agent),
            assigned=state.assigned,
            asked=state.asked,
            policy=config.section(SubagentSettings, agent.scope).policy if agent.is_child else "inherit",
            escalated=now < state.escalated_until,
            wish=state.wish or (root_state.wish_for_children if agent.is_child else None),
            raised_effort=state.effort if now < state.effort_until else None,
            arranged=root_state.arranged,
            cooling=self.health.cooling(agent.id, now),
            hops=memory.attempt.hops,
            warm=state.still_warm(now),
            rates_of=self._rates_of,
        )
        memory.avoid(facts.cooling, now)
        facts.before_expiry = memory.before_expiry(now)
        return facts

    def price_of(self, facts: Facts, route: Route) -> Phrase | None:
        """Return in words what a switch to `route` adds to the next request; None if nothing."""
        quote = quote_for(facts, route)
        return quote.describe(self._services.config.section(UiSettings).currency) if quote else None

    async def preview(self, agent: Agent) -> Decision:
        """Decide where the agent's next request would go, and store that for panels."""
        decision = await self.decide(agent)
        self._show(agent, decision)
        return decision

    async def preview_all(self) -> None:
        for agent in list(self._services.bus.agents.values()):
            await self.preview(agent)

    async def commit(self, agent: Agent) -> Decision:
        """Store a change to the agent's state, and update what panels show."""
        self.save(agent)
        return await self.preview(agent)

    async def record(self, agent: Agent, facts: Facts, before: Decision | None, decision: Decision) -> None:
        """Store and journal a request's decision. It runs after the answer, so that no request waits."""
        if decision != before:
            self.save(agent)
            if before and before.fallback_until and before.reason != decision.reason:
                self.health.release(agent.id)
        text, price = summarise(decision), self.price_of(facts, decision.route)
        self._services.journal.tally(
            agent.id,
            "route",
            phrase("{text}; {note}", text=text, note=price) if price else text,
            tier=decision.tier,
        )
        # Decide again, as a setting may have been saved since the request left.
        if decision != self.memory(agent).shown:
            await self.preview(agent)

    def _show(self, agent: Agent, decision: Decision) -> None:
        """Store a decision for panels, and set a timer for when it will be out of date."""
        memory = self._memory.get(agent.id)
        if memory is None:
            return
        if memory.shown != decision:
            self.status.save(agent.id, decision)
            memory.shown = decision
        if memory.expiry:
            memory.expiry.cancel()
        now, bus = self._services.clock(), self._services.bus
        ends = (decision.fallback_until or 0, memory.state.escalated_until, memory.state.effort_until)
        waits = [end - now for end in ends if end > now]
        if waits:
            loop = asyncio.get_running_loop()
            memory.expiry = loop.call_later(min(waits), lambda: bus.spawn(self.preview(agent)))

    def enter_mode(self, agent: Agent, mode: str) -> None:
        """End the agent's fallback, escalation and raised effort, and what its model asked for."""
        memory = self.memory(agent)
        is_change = bool(memory.state.mode)
        memory.state.enter_mode(mode)
        if is_change:
            memory.cooling = {}
            self.health.reset(agent.id)
            self.save(agent)

    def _tiers_of(self, agent: Agent) -> tuple[TierSettings, bool]:
        """Return the agent's settings, and whether the user set their mode for this very session."""
        config, root = self._services.config, self.root_of(agent)
        tiers = config.section(TierSettings, agent.scope)
        if config.source(MODE_KEY, agent.scope) != "session":
            return tiers, False
        if not _is_outdated_by_pick(config, agent.scope, root.situation.origin):
            return tiers, True
        if not self.memory(root).is_dropping_mode:
            self.memory(root).is_dropping_mode = True
            self._services.bus.spawn(self._drop_mode_for_pick(root))
        default = config.section(TierSettings, Scope(agent.project)).mode
        return tiers.model_copy(update={"mode": default}), False

    async def _drop_mode_for_pick(self, root: Agent) -> None:
        try:
            await self._services.config.edit(_drop_outdated_mode, root.scope, root.situation.origin)
        finally:
            self.memory(root).is_dropping_mode = False

    def _rates_of(self, route: Route, tokens: int) -> Rates | None:
        prices = prices_in(self._services.config, self._vendors)
        return prices.rates(*route.target, self._services.clock(), tokens)


def _is_outdated_by_pick(config: Config[Any], scope: Scope, origin: Origin) -> bool:
    """Return whether a model was picked in DSH after the session's tier was chosen."""
    file = config.file(scope.session)
    return (
        is_pick(origin)
        and config.section(TierSettings, scope).mode not in ("off", "delegated")
        and not file.problem
        and file.path.stat().st_mtime < origin.at
    )


def _drop_outdated_mode(config: Config[Any], scope: Scope, origin: Origin) -> None:
    if config.source(MODE_KEY, scope) == "session" and _is_outdated_by_pick(config, scope, origin):
        config.set(MODE_KEY, UNSET, scope)


class RoutingPart(Feature):
    """Base class for the groups of hooks, commands and tools that share the router."""

    def __init__(self, services: Services, router: Router) -> None:
        super().__init__(services)
        self.router = router
