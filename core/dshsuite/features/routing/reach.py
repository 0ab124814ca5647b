"""Tells other features which providers a session's context may go to."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.questions import ReachableProviders
from dshsuite.features.routing.decide import why_closed
from dshsuite.features.routing.router import Part


class ProviderReach(Part):
    @on(ReachableProviders)
    async def providers(self, agent: Agent, _question: ReachableProviders) -> frozenset[str]:
        facts = await self.router.facts(agent)
        tiers = () if why_closed(facts) else (*facts.chain("cheap"), *facts.chain("strong"))
        return frozenset(route.provider for route in (facts.situation.origin.route, *tiers))
