"""Wires routing into DSH."""

import uuid
from dataclasses import dataclass, replace

from dshsuite.config.edit import UNSET
from dshsuite.contracts.agent import Agent, Situation
from dshsuite.contracts.calls import CallModel, ChildResult, Reply, RunChild
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStarted,
    AgentStopped,
    RouteRequest,
    SettingsChanged,
    SituationChanged,
)
from dshsuite.contracts.messages import Hook
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import (
    CheapOnly,
    Consult,
    Decision,
    Delegate,
    IsPlanning,
    LastDecision,
    NextDecision,
    StrongTakeover,
)
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import Facts, decide, is_pick
from dshsuite.features.routing.fit import route_for
from dshsuite.features.routing.modes import MODE_KEY, describe_mode, parse_mode, set_mode
from dshsuite.features.routing.settings import TierSettings
from dshsuite.features.routing.status import RoutingStatus, summarise
from dshsuite.i18n import Phrase, _, phrase


@dataclass
class Memory:
    shown: Decision | None = None
    used: Decision | None = None
    journal_entry: int = 0


class Routing(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._status = RoutingStatus(services.db)
        self._memory: dict[str, Memory] = {}
        self._assigned: dict[str, Tier] = {}

    @on(AgentStarted)
    async def start(self, agent: Agent, hook: AgentStarted) -> None:
        self._memory[agent.id] = Memory(used=self._status.of(agent.id))
        self.bus.spawn(self.preview(agent, hook))

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        del self._memory[agent.id]

    @on(SettingsChanged, SituationChanged)
    async def preview(self, agent: Agent, _hook: Hook[None]) -> None:
        self._show(agent, await self._decide(agent))

    @on(Step)
    async def claim_step(self, agent: Agent, _step: Step) -> StepPlan:
        return StepPlan(routed=(await self._decide(agent)).tier is not None)

    @on(RouteRequest)
    async def route(self, agent: Agent, _request: RouteRequest) -> Route | None:
        decision = await self._decide(agent)
        self.bus.spawn(self._record(agent, decision))
        return decision.route if decision.tier else None

    @on(NextDecision)
    async def next_decision(self, agent: Agent, _question: NextDecision) -> Decision:
        return await self._decide(agent)

    @on(LastDecision)
    async def last_decision(self, agent: Agent, _question: LastDecision) -> Decision | None:
        return self._memory[agent.id].used

    @on(Consult)
    async def consult(self, agent: Agent, ask: Consult) -> Reply:
        facts = await self._facts(agent)
        situation = Situation(agent.situation.origin)
        decision = decide(replace(facts, situation=situation, is_child=True, assigned=ask.tier))
        if decision.tier != ask.tier:
            raise Refusal(str(summarise(decision)))
        call = CallModel(decision.route, ask.system, ask.prompt, ask.max_tokens)
        reply = await self.call_model(agent, ask.purpose, call)
        if reply.failure or not reply.text.strip():
            raise Refusal(f"{reply.route}: {reply.failure.message if reply.failure else reply.finish}")
        return reply

    @on(Delegate)
    async def delegate(self, agent: Agent, ask: Delegate) -> ChildResult:
        child = str(uuid.uuid4())
        self._assigned[child] = ask.tier
        return await self.host.call(RunChild(child, ask.task), agent)

    @on(StrongTakeover)
    async def takeover(self, agent: Agent, _question: StrongTakeover) -> Phrase | None:
        facts = await self._facts(agent)
        decision = decide(replace(facts, planning=phrase("the model asked for it")))
        return None if decision.tier == "strong" else (*decision.notes, decision.reason)[0]

    @command("tier", "Show or set this session's model tier", "status|auto|strong|cheap|delegated|off")
    async def tier_command(self, agent: Agent, text: str) -> str:
        if text.lower() not in ("", "status"):
            set_mode(
                self.services.config, agent.scope, parse_mode(text), await self.services.catalog.refresh()
            )
        mode = self.settings(TierSettings, agent).mode
        return _(
            "Mode {mode}: {meaning}.\nNext request: {decision}.",
            mode=mode,
            meaning=describe_mode(mode),
            decision=summarise(await self._decide(agent)),
        )

    async def _decide(self, agent: Agent) -> Decision:
        return decide(await self._facts(agent))

    async def _facts(self, agent: Agent) -> Facts:
        self._yield_to_pick(agent)
        tiers = self.settings(TierSettings, agent)
        routes = [route_for(tier, agent.situation.origin.route) for tier in (tiers.strong, tiers.cheap)]
        return Facts(
            tiers,
            agent.situation,
            chosen=self._has_own_mode(agent),
            is_child=agent.is_child,
            assigned=self._assigned.get(agent.id),
            models=await self.services.catalog.describe(routes),
            planning=await self.bus.ask(IsPlanning(), agent),
            cheap_only=await self.bus.ask(CheapOnly(), agent),
        )

    def _has_own_mode(self, agent: Agent) -> bool:
        return self.services.config.source(MODE_KEY, agent.scope) == "session"

    def _yield_to_pick(self, agent: Agent) -> None:
        """A model picked in DSH ends a tier that was chosen before it."""
        origin, config = agent.situation.origin, self.services.config
        if (
            is_pick(origin)
            and self._has_own_mode(agent)
            and self.settings(TierSettings, agent).mode not in ("off", "delegated")
            and not config.file(agent.root).problem
            and config.file(agent.root).path.stat().st_mtime < origin.at
        ):
            config.set(MODE_KEY, UNSET, agent.scope)

    def _show(self, agent: Agent, decision: Decision) -> None:
        if (memory := self._memory.get(agent.id)) and memory.shown != decision:
            self._status.save(agent.id, decision)
            memory.shown = decision

    async def _record(self, agent: Agent, decision: Decision) -> None:
        """Runs once the answer is on its way, so that a request never waits for the disk."""
        memory = self._memory[agent.id]
        before, memory.used = memory.used, decision
        self._show(agent, decision)
        if decision != before or not self.journal.repeat(memory.journal_entry):
            memory.journal_entry = self.journal.record(
                agent.id, "route", summarise(decision), tier=decision.tier, route=decision.route
            )
