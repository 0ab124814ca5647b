"""Single calls on a tier: advice, reviews, and what other features ask."""

import asyncio
from dataclasses import replace

from pydantic import Field

from dshsuite.contracts.agent import Agent, Situation
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import CallModel, Reply
from dshsuite.contracts.declarations import ToolReply, on, tool
from dshsuite.contracts.models import Failure, Route, Tier
from dshsuite.contracts.questions import Consult, Decision
from dshsuite.errors import Refusal
from dshsuite.features.routing.decide import decide, why_closed, why_foreign
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import STALLED, Hop, deserves_retry, is_outage, moves_on, name_hops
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
    async def consult(self, agent: Agent, ask: Consult) -> Reply:
        reply, _tier = await self._walk(agent, ask)
        return reply

    @tool("tier_advisor", TEXTS["tier_advisor"], AdvisorArguments, concurrent=True)
    async def advise(self, agent: Agent, arguments: AdvisorArguments, *, by_user: bool = False) -> ToolReply:
        question, evidence = arguments.question, arguments.evidence
        prompt = text("question", question=question, evidence=evidence) if evidence else question
        reply, tier = await self._walk(
            agent, Consult("strong", "advice", TEXTS["advisor"], prompt), by_user=by_user
        )
        entry = phrase(
            "{model} advised on: {question}", model=reply.route.model, question=one_line(question, 80)
        )
        self.journal.record(agent.id, "advice", entry)
        return ToolReply(_marked(reply, tier), {"advice": _marked(reply, tier), **_source(reply, tier)})

    @tool("tier_review", TEXTS["tier_review"], ReviewArguments)
    async def review(self, agent: Agent, arguments: ReviewArguments, *, by_user: bool = False) -> ToolReply:
        calls = await self.host.call(ListPastCalls(RECORDED_TOOLS), agent)
        record = await asyncio.to_thread(record_of, calls)
        evidence = arguments.evidence or text("no_evidence")
        prompt = text("review", focus=arguments.focus, evidence=evidence, record=record)
        ask = Consult("strong", "review", TEXTS["reviewer"], prompt)
        try:
            reply, tier = await self._walk(agent, ask, by_user=by_user)
        except Refusal as refusal:
            raise Refusal(text("review_failed", reason=refusal)) from None
        verdict, review = verdict_of(reply.text, is_cut=reply.finish == "max-tokens"), _marked(reply, tier)
        if agent.situation.last and agent.situation.last.target == reply.route.target:
            review += f"\n{text('same_model')}"
        entry = phrase("review by {model}: {verdict}", model=reply.route.model, verdict=verdict)
        self.journal.record(agent.id, "review", entry, "info" if verdict == "APPROVE" else "warning")
        shown = text("review_reply", verdict=verdict, route=reply.route, review=review)
        return ToolReply(shown, {"verdict": verdict, "review": review, **_source(reply, tier)})

    async def _facts_for(self, agent: Agent, ask: Consult, by_user: bool) -> Facts:
        """Routing facts for a one-off call, without the history. The user may ask even in `off`."""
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

    async def _walk(self, agent: Agent, ask: Consult, *, by_user: bool = False) -> tuple[Reply, Tier | None]:
        """The first reply along the tier's chain, which ends in the session's own route, and its tier."""
        facts = await self._facts_for(agent, ask, by_user)
        if facts.cheap_only and ask.tier == "strong":
            raise _unavailable(ask, facts.cheap_only)
        health, ttl = self.router.health, facts.tiers.fallback_ttl
        while True:
            decision = decide(facts)
            route = facts.as_sent(decision.route)
            if facts.has_given_up(route):
                raise Refusal(str(name_hops(facts.hops)))
            if not ask.allows_stand_in and all(route.target != each.target for each in facts.chain(ask.tier)):
                raise _unavailable(ask, decision.notes[0])
            if facts.hops:
                journal_hop(self.journal, agent, facts.hops[-1], route)
            reply = await self._call(agent, ask, decision, facts)
            if reply.finish in ("stop", "max-tokens") and reply.text.strip():
                # A refusal of this prompt says nothing about the session's own requests.
                outages = [hop for hop in facts.hops if is_outage(hop.failure)]
                if outages or facts.cooldown(route):
                    health.note_answer(agent.id, route, outages, ttl, self.services.clock())
                return reply, decision.tier
            hop = Hop(
                route, reply.failure or Failure("NO_TEXT", reply.finish), is_final=not _has_stalled(reply)
            )
            facts = replace(facts, hops=(*facts.hops, hop))
            if reply.finish in ("max-tokens", "aborted") or not moves_on(hop.failure):
                raise Refusal(str(name_hops(facts.hops)))
            health.note(hop, self.services.clock())
            if is_outage(hop.failure):
                health.cool(agent.id, hop, ttl, self.services.clock())

    async def _call(self, agent: Agent, ask: Consult, decision: Decision, facts: Facts) -> Reply:
        route, info = decision.route, facts.models.get(decision.route.target)
        stall_timeout = stall_timeout_for(facts, route)
        has_refused_effort = any(hop.route.target == route.target for hop in facts.hops)
        if ask.effort and info and not has_refused_effort:
            route = Route(*route.target, supported_effort(ask.effort, info))
        call = CallModel(route, ask.system, ask.prompt, ask.max_tokens, stall_timeout)
        is_strong = ask.tier == "strong"
        reply = await self.call_model(agent, ask.purpose, call, is_strong=is_strong)
        if reply.failure and deserves_retry(reply.failure):
            await asyncio.sleep(reply.failure.retry_after or RETRY_SECONDS)
            return await self.call_model(agent, ask.purpose, call, is_strong=is_strong)
        return reply


def _unavailable(ask: Consult, reason: object) -> Refusal:
    return Refusal(_("The {tier} tier cannot be asked: {reason}.", tier=ask.tier, reason=reason))


def _has_stalled(reply: Reply) -> bool:
    return reply.failure is not None and reply.failure.code == STALLED


def _marked(reply: Reply, tier: Tier | None) -> str:
    """The reply's text, with a remark if it was cut off or is not from the strong tier."""
    lines = [reply.text.strip()]
    if reply.finish == "max-tokens":
        lines.append(text("cut"))
    if tier != "strong":
        lines.append(text("stand_in", route=reply.route))
    return "\n".join(lines)


def _source(reply: Reply, tier: Tier | None) -> dict[str, object]:
    return {"ok": True, "tier": tier, "provider": reply.route.provider, "model": reply.route.model}
