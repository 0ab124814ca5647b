"""The effort ladder: the cheap tier thinks harder for a while before anything dearer is tried."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.hooks import ToolFinished
from dshsuite.contracts.questions import GuardDenied
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.fit import next_effort
from dshsuite.features.routing.router import Part
from dshsuite.features.routing.settings import TierSettings
from dshsuite.features.routing.texts import TEXTS, text
from dshsuite.i18n import Phrase, phrase


class EffortLadder(Part):
    @tool("tier_escalate_effort", TEXTS["tier_escalate_effort"], Arguments)
    async def on_request(self, agent: Agent, _arguments: Arguments) -> ToolReply:
        effort = await self._raise(agent, phrase("the model asked for it"))
        message = text("effort_raised", effort=effort) if effort else text("effort_stays")
        return ToolReply(message, {"ok": effort is not None, "effort": effort, "message": message})

    @on(GuardDenied)
    async def after_denial(self, agent: Agent, _denial: GuardDenied) -> None:
        await self._raise(agent, phrase("the guard denied a call"))

    @on(ToolFinished)
    async def after_failures(self, agent: Agent, call: ToolFinished) -> None:
        memory = self.router.memory(agent)
        memory.failed_calls = memory.failed_calls + 1 if call.failed else 0
        if call.failed and memory.failed_calls == self.settings(TierSettings, agent).effort_failures:
            count, memory.failed_calls = memory.failed_calls, 0
            await self._raise(agent, phrase("{count} tool calls failed in a row", count=count))

    async def _raise(self, agent: Agent, reason: Phrase) -> str | None:
        facts = await self.router.facts(agent)
        decision = decide(facts)
        info = facts.models.get(decision.route.target) if decision.tier == "cheap" else None
        effort = next_effort(decision.route.effort, info) if info else None
        if effort:
            state = self.router.state(agent)
            state.effort, state.effort_until = effort, self.services.clock() + facts.tiers.effort_ttl
            self.journal.record(
                agent.id, "effort", phrase("effort → {effort}: {reason}", effort=effort, reason=reason)
            )
            await self.router.commit(agent)
        return effort
