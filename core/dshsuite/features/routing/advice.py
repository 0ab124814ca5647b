"""Single calls on a tier: advice, reviews, and what other features ask."""

import asyncio
from dataclasses import replace

from pydantic import Field

from dshsuite.contracts.agent import Agent, Situation
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import CallModel, Reply
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.models import Failure, Route
from dshsuite.contracts.questions import Consult
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import Facts, decide, why_closed, why_foreign
from dshsuite.features.routing.failures import Hop, deserves_retry, is_outage, name_hops
from dshsuite.features.routing.fit import supported_effort
from dshsuite.features.routing.messages import ListPastCalls
from dshsuite.features.routing.recovery import journal_hop
from dshsuite.features.routing.review import RECORDED_TOOLS, record_of, verdict_of
from dshsuite.features.routing.router import Part
from dshsuite.features.routing.streams import stall_timeout_for
from dshsuite.features.routing.texts import TEXTS, text
from dshsuite.i18n import _, phrase
from dshsuite.text import one_line

RETRY_SECONDS = 0.5


class AdvisorArguments(Arguments):
    question: str = Field(pattern=r"\S")
    evidence: str = ""


class ReviewArguments(Arguments):
    focus: str = Field(pattern=r"\S")
    evidence: str = ""


class Advice(Part):
    @on(Consult)
    async def consult(self, agent: Agent, ask: Consult, *, by_user: bool = False) -> Reply:
        """Walks the tier's own chain, and never leaves it: no other model may pass for the one asked."""
        facts = await self._facts_for(agent, ask, by_user)
        while True:
            decision = decide(facts)
            if decision.tier != ask.tier:
                raise _unavailable(ask, decision.notes[0] if decision.notes else decision.reason)
            if facts.has_given_up(decision.route):
                raise Refusal(str(name_hops(facts.hops)))
            if facts.hops:
                journal_hop(self.journal, agent, facts.hops[-1], decision.route)
            reply = await self._call(agent, ask, decision.route, facts)
            if reply.finish in ("stop", "max-tokens") and reply.text.strip():
                if facts.cooldown(reply.route):
                    with self.services.db.if_possible():  # The reply is paid for.
                        self.router.health.clear(reply.route)
                return reply
            hop = Hop(reply.route, reply.failure or Failure("EMPTY_RESPONSE", reply.finish))
            facts = replace(facts, hops=(*facts.hops, hop))
            if not is_outage(hop.failure):
                raise Refusal(str(name_hops(facts.hops)))
            self.router.health.note(hop, self.services.clock())
            self.router.health.cool(agent.id, hop, facts.tiers.fallback_ttl, self.services.clock())

    @tool("tier_advisor", TEXTS["tier_advisor"], AdvisorArguments, concurrent=True)
    async def advise(self, agent: Agent, arguments: AdvisorArguments, *, by_user: bool = False) -> ToolReply:
        question, evidence = arguments.question, arguments.evidence
        prompt = text("question", question=question, evidence=evidence) if evidence else question
        reply = await self.consult(
            agent, Consult("strong", "advice", TEXTS["advisor"], prompt), by_user=by_user
        )
        entry = phrase(
            "{model} advised on: {question}", model=reply.route.model, question=one_line(question, 80)
        )
        self.journal.record(agent.id, "advice", entry)
        return ToolReply(_marked(reply), {"advice": _marked(reply), **_source(reply)})

    @tool("tier_review", TEXTS["tier_review"], ReviewArguments)
    async def review(self, agent: Agent, arguments: ReviewArguments, *, by_user: bool = False) -> ToolReply:
        calls = await self.host.call(ListPastCalls(RECORDED_TOOLS), agent)
        record = await asyncio.to_thread(record_of, calls)
        evidence = arguments.evidence or text("no_evidence")
        prompt = text("review", focus=arguments.focus, evidence=evidence, record=record)
        ask = Consult("strong", "review", TEXTS["reviewer"], prompt)
        try:
            reply = await self.consult(agent, ask, by_user=by_user)
        except Refusal as refusal:
            raise Refusal(text("review_failed", reason=refusal)) from None
        verdict, review = verdict_of(reply.text, is_cut=reply.finish == "max-tokens"), _marked(reply)
        if agent.situation.last and agent.situation.last.target == reply.route.target:
            review += f"\n{text('same_model')}"
        entry = phrase("review by {model}: {verdict}", model=reply.route.model, verdict=verdict)
        self.journal.record(agent.id, "review", entry, "info" if verdict == "APPROVE" else "warning")
        shown = text("review_reply", verdict=verdict, route=reply.route, review=review)
        return ToolReply(shown, {"verdict": verdict, "review": review, **_source(reply)})

    async def _facts_for(self, agent: Agent, ask: Consult, by_user: bool) -> Facts:
        """The call as a worker with no context. Neither `off` nor a pick holds back the user."""
        facts = await self.router.facts(agent)
        if (closed := why_closed(facts)) and (not by_user or why_foreign(facts)):
            raise _unavailable(ask, closed)
        return Facts(
            facts.tiers.model_copy(update={"mode": "auto"}),
            Situation(facts.situation.origin),
            facts.models,
            chosen=True,
            cheap_only=facts.cheap_only,
            assigned=ask.tier,
            cooling=facts.cooling,
        )

    async def _call(self, agent: Agent, ask: Consult, route: Route, facts: Facts) -> Reply:
        if ask.effort and (info := facts.models[route.target]):
            route = Route(*route.target, supported_effort(ask.effort, info))
        call = CallModel(
            route, ask.system, ask.prompt, ask.max_tokens, stall_timeout_for(facts, route, ask.tier)
        )
        reply = await self.call_model(agent, ask.purpose, call)
        if reply.failure and deserves_retry(reply.failure):
            await asyncio.sleep(reply.failure.retry_after or RETRY_SECONDS)
            return await self.call_model(agent, ask.purpose, call)
        return reply


def _unavailable(ask: Consult, reason: object) -> Refusal:
    return Refusal(_("The {tier} tier cannot be asked: {reason}.", tier=ask.tier, reason=reason))


def _marked(reply: Reply) -> str:
    return f"{reply.text.strip()}\n{text('cut')}" if reply.finish == "max-tokens" else reply.text.strip()


def _source(reply: Reply) -> dict[str, object]:
    return {"ok": True, "tier": "strong", "provider": reply.route.provider, "model": reply.route.model}
