"""Helps a stuck model: with a higher effort where that is nearly free, and with advice otherwise."""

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
from dshsuite.features.routing.decide import MODEL_ASKED, decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.fit import next_effort
from dshsuite.features.routing.router import Router, RoutingPart
from dshsuite.features.routing.settings import TierSettings
from dshsuite.features.routing.switching import LONG_CONTEXT, is_nearly_free
from dshsuite.features.routing.texts import TEXTS
from dshsuite.i18n import Phrase, phrase

TASK_CHARACTERS = 4_000
CALLS_IN_BRIEF = 4
ADVICE_CHARACTERS = 2_000
ADVICE_TOKENS = 8_192
ADVICE_EFFORT = "high"
"""Reasoning counts against `ADVICE_TOKENS`, and at `max` it could use them all."""


@dataclass
class TurnProgress:
    """The task of an agent's current turn, and its latest failures."""

    task: str = ""
    failures: list[str] = field(default_factory=list)
    """Excerpts of the calls that have failed in a row."""
    asking: asyncio.Task[object] | None = None
    """The turn's one call for advice."""
    advice: str = ""
    """Advice that has arrived, and that the model has not yet been shown."""


class StuckModelHelp(RoutingPart):
    def __init__(self, services: Services, router: Router) -> None:
        super().__init__(services, router)
        self._progress: dict[str, TurnProgress] = defaultdict(TurnProgress)

    @tool("tier_escalate_effort", TEXTS["tier_escalate_effort"], Arguments)
    async def raise_on_request(self, agent: Agent, _arguments: Arguments) -> ToolReply:
        facts = await self.router.facts(agent)
        raised, effort = _next_effort_route(facts), None
        if raised is None:
            message = TEXTS["effort_stays"]
        elif facts.uncached_tokens(raised) >= LONG_CONTEXT:
            message = TEXTS["too_expensive"]
        else:
            await self._raise_effort(agent, raised, MODEL_ASKED)
            effort, message = raised.effort, TEXTS.fill("effort_raised", effort=raised.effort)
        return ToolReply(message, {"ok": effort is not None, "effort": effort, "message": message})

    @on(GuardDenied)
    async def after_denial(self, agent: Agent, _denial: GuardDenied) -> None:
        facts = await self.router.facts(agent)
        raised = _next_effort_route(facts)
        if raised and is_nearly_free(facts, raised):
            await self._raise_effort(agent, raised, phrase("the guard denied a call"))

    @on(ToolFinished)
    async def after_call(self, agent: Agent, call: ToolFinished) -> None:
        """Count the tool calls that fail in a row, and help the model once there are enough."""
        progress, limit = self._progress[agent.id], self.settings(TierSettings, agent).effort_failures
        if not call.failed:
            progress.failures.clear()
        elif call.trouble and limit:
            progress.failures.append(call.trouble)
            if len(progress.failures) >= limit:
                failures, progress.failures = progress.failures, []
                await self._help(agent, progress, failures)

    @on(Step)
    async def pass_advice(self, agent: Agent, step: Step) -> StepPlan | None:
        """Remember the user's latest message, and hand the model any advice that has arrived."""
        progress = self._progress[agent.id]
        if step.user_texts:
            progress.task = "\n".join(step.user_texts)[:TASK_CHARACTERS]
        advice, progress.advice = progress.advice, ""
        return StepPlan((Note("advice", TEXTS.fill("unasked_advice", advice=advice)),)) if advice else None

    @on(TurnEnded, AgentStopped)
    async def forget(self, agent: Agent, _hook: Hook[None]) -> None:
        progress = self._progress.pop(agent.id, None)
        if progress and progress.asking:
            progress.asking.cancel()

    async def _help(self, agent: Agent, progress: TurnProgress, failures: list[str]) -> None:
        """Raise the effort if that is nearly free. Else ask for advice, once a turn: it keeps the cache."""
        facts = await self.router.facts(agent)
        raised = _next_effort_route(facts)
        reason = phrase("{count} tool calls failed in a row", count=len(failures))
        if raised and is_nearly_free(facts, raised):
            await self._raise_effort(agent, raised, reason)
        elif not progress.asking and _may_use_strong(facts):
            brief = TEXTS.fill("stuck", task=progress.task, calls="\n\n".join(failures[-CALLS_IN_BRIEF:]))
            progress.asking = asyncio.create_task(self._ask_advice(agent, progress, brief, reason))

    async def _ask_advice(self, agent: Agent, progress: TurnProgress, brief: str, reason: Phrase) -> None:
        """Ask the strong tier about the failed calls, while the agent works on."""
        question = Consult("strong", "advice", TEXTS["advisor"], brief, ADVICE_TOKENS, ADVICE_EFFORT)
        with suppress(Refusal):  # No route answered, or a budget has been reached.
            reply = await self.bus.ask(question, agent)
            if reply:
                progress.advice = reply.text.strip()[:ADVICE_CHARACTERS]
                entry = phrase("{model} advised on: {question}", model=reply.route.model, question=reason)
                self.journal.record(agent.id, "advice", entry)

    async def _raise_effort(self, agent: Agent, route: Route, reason: Phrase) -> None:
        state, ttl = self.router.state(agent), self.settings(TierSettings, agent).effort_ttl
        state.effort, state.effort_until = route.effort, self.services.clock() + ttl
        entry = phrase("effort → {effort}: {reason}", effort=route.effort, reason=reason)
        self.journal.record(agent.id, "effort", entry)
        await self.router.commit(agent)


def _next_effort_route(facts: Facts) -> Route | None:
    """Return the cheap route at its next effort; None at the top, on strong, or under a budget's hold."""
    decision = decide(facts)
    info = facts.models.get(decision.route.target)
    if decision.tier != "cheap" or facts.cheap_only or info is None:
        return None
    effort = next_effort(decision.route.effort, info)
    raised = Route(*decision.route.target, effort)
    return raised if effort and not facts.cooldown(raised) else None


def _may_use_strong(facts: Facts) -> bool:
    """Return whether the agent is on cheap, and neither the user nor a budget holds it there."""
    return decide(facts).tier == "cheap" and decide(replace(facts, escalated=True)).tier == "strong"
