"""Handles requests that stall, and those that DSH makes by itself for summaries and titles."""

from dataclasses import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.models import Failure, Route
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import STALLED, Hop, moves_on
from dshsuite.features.routing.messages import HostAttempt, HostRequest, RequestStalled
from dshsuite.features.routing.router import RoutingPart
from dshsuite.features.routing.settings import TierSettings

STALL = Failure(STALLED, "")


class StreamHandlers(RoutingPart):
    @on(Step)
    async def watch_step(self, agent: Agent, _step: Step) -> StepPlan | None:
        """Have the step watched for a stall if a fallback is configured. Watching costs DSH a copy of it."""
        tiers = self.settings(TierSettings, agent)
        if tiers.strong.fallback or tiers.cheap.fallback:
            return StepPlan(stall_timeout=tiers.stall_timeout)
        return None

    @on(RequestStalled)
    async def give_up(self, agent: Agent, _hook: RequestStalled) -> bool:
        used = self.router.state(agent).used
        return bool(used and stall_timeout_for(await self.router.facts(agent), used.route))

    @on(HostRequest)
    async def route_host_request(self, agent: Agent, request: HostRequest) -> HostAttempt | None:
        """Send a summary or title where the session's next request would go, and on along the chain."""
        facts = await self.router.facts(agent)
        for hop in request.hops:
            facts = _with_failure(facts, hop.route, hop.failure)
        route = decide(facts).route
        if request.hops and (not moves_on(request.hops[-1].failure) or facts.has_given_up(route)):
            return None
        return HostAttempt(route, _effort_for(request, route, facts), stall_timeout_for(facts, route))


def stall_timeout_for(facts: Facts, route: Route) -> float | None:
    """Return how long `route` may stay silent; None if its chain has no fallback or no model is left."""
    tier = decide(facts).tier
    # Strong's chain continues with cheap's.
    if tier is None or not (facts.tiers.of(tier).fallback or facts.tiers.cheap.fallback):
        return None
    if any(hop.route.target == route.target and hop.failure.code == STALLED for hop in facts.hops):
        return None
    stalled = _with_failure(facts, route, STALL)
    following = decide(stalled)
    if following.route.target == route.target or stalled.has_given_up(following.route):
        return None
    return facts.tiers.stall_timeout


def _with_failure(facts: Facts, route: Route, failure: Failure) -> Facts:
    return replace(facts, hops=(*facts.hops, Hop(facts.as_sent(route), failure)))


def _effort_for(request: HostRequest, route: Route, facts: Facts) -> str | None:
    """Return the effort for a request of DSH's own: the route's for a summary, the lowest for a title."""
    if request.purpose == "compaction":
        # It repeats the context, which is cached under the route's effort. DSH itself names none.
        return None if route == facts.own else route.effort
    if route.target == request.route.target:
        return request.route.effort
    info = facts.models.get(route.target)
    return info.efforts[0] if info and info.efforts else None
