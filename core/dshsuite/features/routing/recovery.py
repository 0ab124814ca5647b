"""What happens when a model request fails: a retry, the next route of the chain, or an escalation."""

from dataclasses import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.hooks import UsageReported
from dshsuite.contracts.models import Route
from dshsuite.features.routing.decide import decide, is_routed
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import (
    Hop,
    describe_hops,
    deserves_retry,
    is_outage,
    label_of,
    moves_on,
    targets_of,
)
from dshsuite.features.routing.messages import Recovery, RequestFailed
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.settings import TierSettings
from dshsuite.features.routing.status import countdown
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal


class FailureHandlers(RoutingPart):
    @on(RequestFailed)
    async def recover(self, agent: Agent, failed: RequestFailed) -> Recovery | None:
        """Move a failed request to the next route, leave it to DSH, or end it with every failure named."""
        memory, facts = self.router.memory(agent), await self.router.facts(agent)
        used, attempt, sent = memory.state.used, memory.attempt, agent.situation.last
        if not (used and sent and sent.target == used.route.target and is_routed(facts)):
            return None
        hop, now = Hop(facts.as_sent(used.route), failed.failure, failed.is_final), self.services.clock()
        facts = replace(facts, hops=(*attempt.hops, hop))
        if moves_on(hop.failure):
            following = _next_route(facts, was_retried=hop.route in attempt.retried)
            if is_outage(hop.failure):
                self.router.health.note(hop, now)
                if following or hop.is_final:
                    self.router.health.cool(agent.id, hop, facts.tiers.fallback_ttl, now)
                    self.bus.spawn(self.router.preview_all())
            if following:
                attempt.hops = facts.hops
                journal_hop(self.journal, agent, hop, following)
                return Recovery(retry=True)
            attempt.retried.add(hop.route)
        if not hop.is_final:
            return None
        if used.tier == "cheap" and _could_strong_help(facts):
            await self._count_error(agent, facts)
        if not attempt.hops or not moves_on(hop.failure):
            return None
        self.journal.record(agent.id, "fallback", describe_hops(facts.hops), "error")
        return Recovery(error=str(describe_hops(facts.hops)))

    @on(UsageReported)
    async def note_answer(self, agent: Agent, report: UsageReported) -> None:
        """Record that a route has answered: it is healthy, and has the context in its cache."""
        memory, now, usage = self.router.memory(agent), self.services.clock(), report.usage
        attempt, route = memory.attempt, memory.attempt.waiting_for
        if route is None or not attempt.is_answered_by(report):
            return
        attempt.waiting_for = None
        tokens = usage.input + usage.cache_read + usage.cache_write
        if memory.state.record_cached(route, tokens, now):
            self.router.save(agent)
        if attempt.hops or attempt.is_probing:
            ttl = self.settings(TierSettings, agent).fallback_ttl
            self.router.health.note_answer(agent.id, route, attempt.hops, ttl, now)
            attempt.hops = ()
            self.bus.spawn(self.router.preview_all())

    async def _count_error(self, agent: Agent, facts: Facts) -> None:
        """Count a turn that failed on cheap, and escalate if there have been enough."""
        rule = facts.tiers.escalation
        if self.router.state(agent).count_error(rule, self.services.clock()):
            time = countdown(rule.ttl)
            text = phrase("{errors} errors on cheap → strong for {time}", errors=rule.errors, time=time)
            self.journal.record(agent.id, "escalation", text, "warning")
        await self.router.commit(agent)


def _next_route(facts: Facts, *, was_retried: bool) -> Route | None:
    """Return where to go at once after the latest hop; None to leave the failure to DSH's retries."""
    hop, following = facts.hops[-1], decide(facts).route
    if facts.has_given_up(following) or facts.as_sent(following) == hop.route:
        return None
    if hop.is_final or not deserves_retry(hop.failure):
        return following
    # DSH's own retries are a better bet than a route that is known to be down.
    is_healthy = not (facts.cooldown(following) or facts.hop_blaming(following))
    return following if was_retried and is_healthy else None


def _could_strong_help(facts: Facts) -> bool:
    """Return whether an escalation would lead to a route that has not just failed in this turn."""
    strong = decide(replace(facts, escalated=True, hops=(), cooling={}))
    route = facts.as_sent(strong.route)
    is_down = any(hop.blames in targets_of(route) for hop in facts.hops)
    return moves_on(facts.hops[-1].failure) and strong.tier == "strong" and not is_down


def journal_hop(journal: Journal, agent: Agent, hop: Hop, following: Route) -> None:
    """Write in the journal that a route failed, and which one takes over."""
    is_same_model = hop.route.target == following.target
    text = phrase(
        "{model} failed ({failure}) → {fallback}",
        model=f"{hop.route.model} {hop.route.effort}" if is_same_model else hop.route.model,
        failure=label_of(hop.failure),
        fallback=following,
    )
    journal.record(agent.id, "fallback", text, "warning", failed=hop.route, route=following)
