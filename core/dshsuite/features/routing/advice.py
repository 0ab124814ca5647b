"""One-off calls on a tier: advice, reviews, and the questions of other features."""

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
from dshsuite.features.routing.decide import decide, why_provider_excluded, why_tiers_disabled
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import (
    STALLED,
    Hop,
    describe_hops,
    deserves_retry,
    is_outage,
    moves_on,
)
from dshsuite.features.routing.fit import supported_effort
from dshsuite.features.routing.messages import ListPastCalls
from dshsuite.features.routing.recovery import journal_hop
from dshsuite.features.routing.review import RECORDED_TOOLS, verdict_of, work_record
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.streams import stall_timeout_for
from dshsuite.features.routing.texts import TEXTS
from dshsuite.i18n import _, phrase
from dshsuite.text import one_line

RETRY_SECONDS = 0.5


class AdvisorArguments(Arguments):
    question: str = Field(pattern=r"\S")
    evidence: str = ""


class ReviewArguments(Arguments):
    focus: str = Field(pattern=r"\S")
    evidence: str = ""


class AdviceCalls(RoutingPart):
    @on(Consult)
    async def consult(self, agent: Agent, ask: Consult) -> Reply:
        reply, _tier = await self._ask_chain(agent, ask)
        return reply

    @tool("tier_advisor", TEXTS["tier_advisor"], AdvisorArguments, concurrent=True)
    async def advise(self, agent: Agent, arguments: AdvisorArguments, *, by_user: bool = False) -> ToolReply:
        question, evidence = arguments.question, arguments.evidence
        prompt = TEXTS.fill("question", question=question, evidence=evidence) if evidence else question
        ask = Consult("strong", "advice", TEXTS["advisor"], prompt)
        reply, tier = await self._ask_chain(agent, ask, by_user=by_user)
        advice, subject = _with_remarks(reply, tier), one_line(question, 80)
        entry = phrase("{model} advised on: {question}", model=reply.route.model, question=subject)
        self.journal.record(agent.id, "advice", entry)
        return ToolReply(advice, {"advice": advice, **_source(reply, tier)})

    @tool("tier_review", TEXTS["tier_review"], ReviewArguments)
    async def review(self, agent: Agent, arguments: ReviewArguments, *, by_user: bool = False) -> ToolReply:
        calls = await self.host.call(ListPastCalls(RECORDED_TOOLS), agent)
        record = await asyncio.to_thread(work_record, calls)
        evidence = arguments.evidence or TEXTS["no_evidence"]
        prompt = TEXTS.fill("review", focus=arguments.focus, evidence=evidence, record=record)
        ask = Consult("strong", "review", TEXTS["reviewer"], prompt)
        try:
            reply, tier = await self._ask_chain(agent, ask, by_user=by_user)
        except Refusal as refusal:
            raise Refusal(TEXTS.fill("review_failed", reason=refusal)) from None
        verdict = verdict_of(reply.text, is_cut=reply.finish == "max-tokens")
        review = _with_remarks(reply, tier)
        if agent.situation.last and agent.situation.last.target == reply.route.target:
            review += f"\n{TEXTS['same_model']}"
        entry = phrase("review by {model}: {verdict}", model=reply.route.model, verdict=verdict)
        self.journal.record(agent.id, "review", entry, "info" if verdict == "APPROVE" else "warning")
        shown = TEXTS.fill("review_reply", verdict=verdict, route=reply.route, review=review)
        return ToolReply(shown, {"verdict": verdict, "review": review, **_source(reply, tier)})

    async def _facts_for_call(self, agent: Agent, ask: Consult, by_user: bool) -> Facts:
        """Return routing facts for a one-off call, ignoring the history. The user may ask even in `off`."""
        facts = await self.router.facts(agent)
        disabled = why_tiers_disabled(facts)
        if disabled and (not by_user or why_provider_excluded(facts)):
            raise _unavailable(ask, disabled)
        return Facts(
            facts.tiers.model_copy(update={"mode": "auto"}),
            Situation(facts.situation.origin),
            facts.models,
            chosen=True,
            cheap_only=facts.cheap_only,
            assigned=ask.tier,
            cooling=facts.cooling,
        )

    async def _ask_chain(
        self, agent: Agent, ask: Consult, *, by_user: bool = False
    ) -> tuple[Reply, Tier | None]:
        """Try each route of the tier's chain. Return the first reply, and the tier that gave it."""
        facts = await self._facts_for_call(agent, ask, by_user)
        if facts.cheap_only and ask.tier == "strong":
            raise _unavailable(ask, facts.cheap_only)
        health, ttl = self.router.health, facts.tiers.fallback_ttl
        while True:
            decision = decide(facts)
            route = facts.as_sent(decision.route)
            if facts.has_given_up(route):
                raise Refusal(str(describe_hops(facts.hops)))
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
            failure = reply.failure or Failure("NO_TEXT", reply.finish)
            hop = Hop(route, failure, is_final=failure.code != STALLED)
            facts = replace(facts, hops=(*facts.hops, hop))
            if reply.finish in ("max-tokens", "aborted") or not moves_on(failure):
                raise Refusal(str(describe_hops(facts.hops)))
            health.note(hop, self.services.clock())
            if is_outage(failure):
                health.cool(agent.id, hop, ttl, self.services.clock())

    async def _call(self, agent: Agent, ask: Consult, decision: Decision, facts: Facts) -> Reply:
        """Make the call on one route, with one retry after a temporary failure."""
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


def _with_remarks(reply: Reply, tier: Tier | None) -> str:
    """Return the reply's text, with a remark if it was cut off or is not from the strong tier."""
    lines = [reply.text.strip()]
    if reply.finish == "max-tokens":
        lines.append(TEXTS["cut"])
    if tier != "strong":
        lines.append(TEXTS.fill("stand_in", route=reply.route))
    return "\n".join(lines)


def _source(reply: Reply, tier: Tier | None) -> dict[str, object]:
    return {"ok": True, "tier": tier, "provider": reply.route.provider, "model": reply.route.model}
