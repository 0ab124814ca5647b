"""What happens when a model request fails: a retry, the next route of the chain, or an escalation."""

from dataclasses import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.hooks import UsageReported
from dshsuite.contracts.models import Route
from dshsuite.features.routing.decide import Facts, decide
from dshsuite.features.routing.failures import (
    Cause,
    Hop,
    cause_of,
    deserves_retry,
    is_outage,
    label_of,
    name_hops,
)
from dshsuite.features.routing.messages import Recovery, RequestFailed
from dshsuite.features.routing.router import Part
from dshsuite.features.routing.status import countdown
from dshsuite.i18n import phrase
from dshsuite.store.journal import Journal


class Recoveries(Part):
    @on(RequestFailed)
    async def recover(self, agent: Agent, failed: RequestFailed) -> Recovery | None:
        memory = self.router.memory(agent)
        used, attempt = memory.state.used, memory.attempt
        sent = agent.situation.last
        if not (used and used.tier and sent and sent.target == used.route.target):
            return None
        hop, now = Hop(used.route, failed.failure), self.services.clock()
        facts = replace(await self.router.facts(agent), hops=(*attempt.hops, hop))
        if is_outage(hop.failure):
            self.router.health.note(hop, now)
            following = self._next_route(agent, facts, hop, failed.is_final)
            if following or failed.is_final:
                self.router.health.cool(agent.id, hop, facts.tiers.fallback_ttl, now)
                self.bus.spawn(self.router.preview_all())
            if following:
                attempt.hops = facts.hops
                journal_hop(self.journal, agent, hop, following)
                return Recovery(retry=True)
            attempt.retried.add(hop.route.target)
        if not failed.is_final:
            return None
        if used.tier == "cheap" and cause_of(hop.failure) is not Cause.BLAMELESS:
            await self._count_error(agent, facts)
        if not attempt.hops:
            return None
        self.journal.record(agent.id, "fallback", name_hops(facts.hops), "error")
        return Recovery(error=str(name_hops(facts.hops)))

    @on(UsageReported)
    async def end_cooldown(self, agent: Agent, report: UsageReported) -> None:
        """A route that has answered is well."""
        memory = self.router.memory(agent)
        if memory.is_probing and memory.state.used and memory.state.used.route.target == report.route.target:
            memory.is_probing = False
            self.router.health.clear(report.route)

    def _next_route(self, agent: Agent, facts: Facts, hop: Hop, is_final: bool) -> Route | None:
        """Where to go at once, if anywhere."""
        following = decide(facts)
        if following.tier is None or facts.has_given_up(following.route):
            return None
        if is_final or not deserves_retry(hop.failure):
            return following.route
        # DSH's own retries are a better bet than a route that is known to be down.
        was_retried = hop.route.target in self.router.memory(agent).attempt.retried
        return following.route if was_retried and not facts.cooldown(following.route) else None

    async def _count_error(self, agent: Agent, facts: Facts) -> None:
        if decide(replace(facts, escalated=True)).tier != "strong":
            return
        rule = facts.tiers.escalation
        if self.router.state(agent).count_error(rule, self.services.clock()):
            text = phrase(
                "{errors} errors on cheap → strong for {time}", errors=rule.errors, time=countdown(rule.ttl)
            )
            self.journal.record(agent.id, "escalation", text, "warning")
        await self.router.commit(agent)


def journal_hop(journal: Journal, agent: Agent, hop: Hop, following: Route) -> None:
    text = phrase(
        "{model} failed ({failure}) → {fallback}",
        model=hop.route.model,
        failure=label_of(hop.failure),
        fallback=following,
    )
    journal.record(agent.id, "fallback", text, "warning", failed=hop.route, route=following)
