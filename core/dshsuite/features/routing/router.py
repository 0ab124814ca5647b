"""Gathers the facts for each decision, and keeps what follows from it. The parts of routing share one."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from dshsuite.config.edit import UNSET
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.questions import CheapOnly, Decision, IsPlanning
from dshsuite.features.routing.decide import Facts, decide, is_pick
from dshsuite.features.routing.failures import Hop, Target
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.health import RouteHealth
from dshsuite.features.routing.modes import MODE_KEY
from dshsuite.features.routing.settings import SubagentSettings, TierSettings
from dshsuite.features.routing.state import AgentState
from dshsuite.features.routing.status import RoutingStatus, summarise


@dataclass
class Pass:
    """One step's way along a chain."""

    turn: int = 0
    step: int = 0
    hops: tuple[Hop, ...] = ()
    retried: set[Target] = field(default_factory=set)


@dataclass
class Memory:
    state: AgentState
    attempt: Pass = field(default_factory=Pass)
    planned: tuple[Facts, Decision] | None = None
    """As of the start of the current step."""
    is_probing: bool = False
    """Its latest request went to a route that is resting, for want of another."""
    failed_calls: int = 0
    shown: Decision | None = None
    expiry: asyncio.TimerHandle | None = None


class Router:
    def __init__(self, services: Services) -> None:
        self.status = RoutingStatus(services.db)
        self.health = RouteHealth(services.db)
        self._services = services
        self._memory: dict[str, Memory] = {}
        self._expected: dict[str, AgentState] = {}

    def open(self, agent: Agent) -> None:
        expected = self._expected.get(agent.started_as or agent.id)
        if expected and agent.started_as:
            self.status.drop_state(agent.started_as)
            self.status.save_state(agent.id, expected)
        self._memory[agent.id] = Memory(expected or self.status.state_of(agent.id))

    @contextmanager
    def expecting(self, child: str, state: AgentState) -> Iterator[None]:
        """A child that opens meanwhile starts with `state`, even on a full disk."""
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
        if expiry := self._memory.pop(agent.id).expiry:
            expiry.cancel()

    def memory(self, agent: Agent) -> Memory:
        """An agent may close while a handler waits, which then works on what was stored."""
        return self._memory.get(agent.id) or Memory(self.status.state_of(agent.id))

    def state(self, agent: Agent) -> AgentState:
        return self.memory(agent).state

    def root_of(self, agent: Agent) -> Agent:
        return self._services.bus.agents.get(agent.root, agent)

    def save(self, agent: Agent) -> None:
        self.status.save_state(agent.id, self.state(agent))

    async def decide(self, agent: Agent) -> Decision:
        return decide(await self.facts(agent))

    async def facts(self, agent: Agent) -> Facts:
        config, bus, now = self._services.config, self._services.bus, self._services.clock()
        root, situation = self.root_of(agent), agent.situation
        self._yield_to_pick(root)
        tiers, memory = config.section(TierSettings, agent.scope), self.memory(agent)
        state, root_state, origin = memory.state, self.state(root), root.situation.origin
        if state.mode != tiers.mode:
            self.enter_mode(agent, tiers.mode)
        if situation.origin.kind == "asked" and not state.assigned:
            state.asked = state.asked or situation.origin.route
        routes = [*chain_for(tiers.strong, origin.route), *chain_for(tiers.cheap, origin.route)]
        return Facts(
            tiers,
            replace(situation, origin=origin),
            await self._services.catalog.describe(routes),
            chosen=self._has_own_mode(agent),
            is_child=agent.is_child,
            planning=await bus.ask(IsPlanning(), agent),
            cheap_only=await bus.ask(CheapOnly(), agent),
            assigned=state.assigned,
            asked=state.asked,
            policy=config.section(SubagentSettings, agent.scope).policy if agent.is_child else "inherit",
            escalated=now < state.escalated_until,
            wish=state.wish or (root_state.wish_for_children if agent.is_child else None),
            raised_effort=state.effort if now < state.effort_until else None,
            arranged=root_state.arranged,
            cooling=self.health.cooling(agent.id, now),
            hops=memory.attempt.hops,
        )

    async def preview(self, agent: Agent) -> Decision:
        """Let panels know where the agent's next request would go."""
        decision = await self.decide(agent)
        self._show(agent, decision)
        return decision

    async def preview_all(self) -> None:
        for agent in list(self._services.bus.agents.values()):
            await self.preview(agent)

    async def commit(self, agent: Agent) -> Decision:
        """Keep a change to the agent's state, and show what follows from it."""
        self.save(agent)
        return await self.preview(agent)

    async def record(self, agent: Agent, before: Decision | None, decision: Decision) -> None:
        """Runs once the answer is on its way, so that a request never waits for the disk."""
        memory, journal = self.memory(agent), self._services.journal
        if decision != before:
            self.save(agent)
            if before and before.fallback_until and before.tier != decision.tier:
                self.health.release(agent.id)
        journal.tally(agent.id, "route", summarise(decision), tier=decision.tier, route=decision.route)
        if decision != memory.shown:  # Decided anew, as a setting may have been saved since the request left.
            await self.preview(agent)

    def _show(self, agent: Agent, decision: Decision) -> None:
        if (memory := self._memory.get(agent.id)) is None:
            return
        if memory.shown != decision:
            with self.status.db.if_possible():
                self.status.save(agent.id, decision)
                memory.shown = decision
        if memory.expiry:
            memory.expiry.cancel()
        # What is shown of an idle session changes when something runs out.
        now, bus = self._services.clock(), self._services.bus
        ends = (decision.fallback_until or 0, memory.state.escalated_until, memory.state.effort_until)
        if wait := min((end - now for end in ends if end > now), default=None):
            loop = asyncio.get_running_loop()
            memory.expiry = loop.call_later(wait, lambda: bus.spawn(self.preview(agent)))

    def enter_mode(self, agent: Agent, mode: str) -> None:
        """End the agent's fallback, escalation and raised effort."""
        state = self.state(agent)
        is_change = bool(state.mode)
        state.enter_mode(mode)
        if is_change:
            with self.health.db.if_possible():
                self.health.forget(agent.id)
            self.save(agent)

    def _has_own_mode(self, agent: Agent) -> bool:
        return self._services.config.source(MODE_KEY, agent.scope) == "session"

    def _yield_to_pick(self, agent: Agent) -> None:
        """A model picked in DSH ends a tier that was chosen before it."""
        origin, config = agent.situation.origin, self._services.config
        if (
            is_pick(origin)
            and self._has_own_mode(agent)
            and config.section(TierSettings, agent.scope).mode not in ("off", "delegated")
            and not config.file(agent.root).problem
            and config.file(agent.root).path.stat().st_mtime < origin.at
        ):
            config.set(MODE_KEY, UNSET, agent.scope)


class Part(Feature):
    """Some of routing's hooks, commands and tools."""

    def __init__(self, services: Services, router: Router) -> None:
        super().__init__(services)
        self.router = router
