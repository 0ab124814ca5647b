"""Help for a stuck model: a higher effort where that is nearly free, or in a long context advice."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.feature import Services
from dshsuite.contracts.hooks import AgentStopped, ToolFinished, TurnEnded
from dshsuite.contracts.messages import Hook
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import Consult, GuardDenied
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import next_effort
from dshsuite.features.routing.router import Part, Router
from dshsuite.features.routing.settings import TierSettings
from dshsuite.features.routing.switching import LONG_CONTEXT, is_nearly_free
from dshsuite.features.routing.texts import TEXTS, text
from dshsuite.i18n import Phrase, phrase

TASK_CHARACTERS = 4_000
CALLS_IN_BRIEF = 4
ADVICE_CHARACTERS = 2_000
ADVICE_TOKENS = 8_192
ADVICE_EFFORT = "high"
"""Reasoning counts against `ADVICE_TOKENS`, and at `max` it could use them all."""


@dataclass
class Struggle:
    """How an agent's current turn is going."""

    task: str = ""
    failures: list[str] = field(default_factory=list)
    """Excerpts of the calls that have failed in a row."""
    asking: asyncio.Task[object] | None = None
    """The turn's one call for advice."""
    advice: str = ""
    """Received, and not yet shown to the model."""


class EffortLadder(Part):
    def __init__(self, services: Services, router: Router) -> None:
        super().__init__(services, router)
        self._struggles: dict[str, Struggle] = defaultdict(Struggle)

    @tool("tier_escalate_effort", TEXTS["tier_escalate_effort"], Arguments)
    async def on_request(self, agent: Agent, _arguments: Arguments) -> ToolReply:
        facts = await self.router.facts(agent)
        harder, effort = _harder_route(facts), None
        if harder is None:
            message = text("effort_stays")
        elif facts.uncached_tokens(harder) >= LONG_CONTEXT:
            message = text("too_dear")
        else:
            await self._raise(agent, harder, phrase("the model asked for it"))
            effort, message = harder.effort, text("effort_raised", effort=harder.effort)
        return ToolReply(message, {"ok": effort is not None, "effort": effort, "message": message})

    @on(GuardDenied)
    async def after_denial(self, agent: Agent, _denial: GuardDenied) -> None:
        facts = await self.router.facts(agent)
        harder = _harder_route(facts)
        if harder and is_nearly_free(facts, harder):
            await self._raise(agent, harder, phrase("the guard denied a call"))

    @on(ToolFinished)
    async def after_call(self, agent: Agent, call: ToolFinished) -> None:
        struggle = self._struggles[agent.id]
        if not call.failed:
            struggle.failures.clear()
        elif call.trouble and (limit := self.settings(TierSettings, agent).effort_failures):
            struggle.failures.append(call.trouble)
            if len(struggle.failures) >= limit:
                failures, struggle.failures = struggle.failures, []
                await self._help(agent, struggle, failures)

    @on(Step)
    async def pass_advice(self, agent: Agent, step: Step) -> StepPlan | None:
        struggle = self._struggles[agent.id]
        if step.user_texts:
            struggle.task = "\n".join(step.user_texts)[:TASK_CHARACTERS]
        advice, struggle.advice = struggle.advice, ""
        return StepPlan((Note("advice", text("unasked_advice", advice=advice)),)) if advice else None

    @on(TurnEnded, AgentStopped)
    async def forget(self, agent: Agent, _hook: Hook[None]) -> None:
        struggle = self._struggles.pop(agent.id, None)
        if struggle and struggle.asking:
            struggle.asking.cancel()

    async def _help(self, agent: Agent, struggle: Struggle, failures: list[str]) -> None:
        facts = await self.router.facts(agent)
        harder, reason = (
            _harder_route(facts),
            phrase("{count} tool calls failed in a row", count=len(failures)),
        )
        if harder and is_nearly_free(facts, harder):
            await self._raise(agent, harder, reason)
        elif facts.context_tokens >= LONG_CONTEXT and not struggle.asking and _may_use_strong(facts):
            brief = text("stuck", task=struggle.task, calls="\n\n".join(failures[-CALLS_IN_BRIEF:]))
            struggle.asking = asyncio.create_task(self._ask_advice(agent, struggle, brief, reason))

    async def _ask_advice(self, agent: Agent, struggle: Struggle, brief: str, reason: Phrase) -> None:
        """The agent works on meanwhile."""
        question = Consult("strong", "advice", TEXTS["advisor"], brief, ADVICE_TOKENS, ADVICE_EFFORT)
        with suppress(Refusal):  # No route answered, or a budget has been reached.
            if reply := await self.bus.ask(question, agent):
                struggle.advice = reply.text.strip()[:ADVICE_CHARACTERS]
                entry = phrase("{model} advised on: {question}", model=reply.route.model, question=reason)
                self.journal.record(agent.id, "advice", entry)

    async def _raise(self, agent: Agent, route: Route, reason: Phrase) -> None:
        state, ttl = self.router.state(agent), self.settings(TierSettings, agent).effort_ttl
        state.effort, state.effort_until = route.effort, self.services.clock() + ttl
        entry = phrase("effort → {effort}: {reason}", effort=route.effort, reason=reason)
        self.journal.record(agent.id, "effort", entry)
        await self.router.commit(agent)


def _harder_route(facts: Facts) -> Route | None:
    """The cheap route at its next effort; None at the top, on another tier, or under a budget's hold."""
    decision = decide(facts)
    info = facts.models.get(decision.route.target)
    if decision.tier != "cheap" or facts.cheap_only or info is None:
        return None
    effort = next_effort(decision.route.effort, info)
    harder = Route(*decision.route.target, effort)
    return harder if effort and not facts.cooldown(harder) else None


def _may_use_strong(facts: Facts) -> bool:
    """Whether the agent is on cheap, and neither the user nor a budget holds it there."""
    return decide(facts).tier == "cheap" and decide(replace(facts, escalated=True)).tier == "strong"
