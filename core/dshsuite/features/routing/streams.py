"""Requests that yield nothing, and the requests that DSH makes by itself for summaries and titles."""

from dataclasses import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.messages import Hook, Record
from dshsuite.contracts.models import Failure, Route
from dshsuite.contracts.step import Step, StepPlan
from dshsuite.features.routing.decide import decide
from dshsuite.features.routing.facts import Facts
from dshsuite.features.routing.failures import STALLED, Hop, moves_on
from dshsuite.features.routing.router import Part
from dshsuite.features.routing.settings import TierSettings

STALL = Failure(STALLED, "")


class RequestStalled(Hook[bool], frozen=True):
    """A step's request has yielded nothing for the `stall_timeout` of its plan. True gives it up."""


class HostAttempt(Record, frozen=True):
    route: Route
    effort: str | None
    """What to send in place of the route's own."""
    stall_timeout: float | None = None


class HostRequest(Hook[HostAttempt], frozen=True):
    """DSH is about to send the model of its last header a request of its own, or that request has failed.

    With no answer to a failure, DSH gets that failure.
    """

    purpose: str
    """`compaction` or `session-title`."""
    route: Route
    """Where DSH would send it."""
    hops: tuple[Hop, ...] = ()
    """The attempts that have failed, oldest first."""


class Streams(Part):
    @on(Step)
    async def watch_step(self, agent: Agent, _step: Step) -> StepPlan | None:
        """Watching costs DSH a copy of each request, so it is left out where no fallback is configured."""
        tiers = self.services.config.section(TierSettings, agent.scope)
        if tiers.strong.fallback or tiers.cheap.fallback:
            return StepPlan(stall_timeout=tiers.stall_timeout)
        return None

    @on(RequestStalled)
    async def give_up(self, agent: Agent, _hook: RequestStalled) -> bool:
        used = self.router.state(agent).used
        return bool(used and stall_timeout_for(await self.router.facts(agent), used.route))

    @on(HostRequest)
    async def route_host_request(self, agent: Agent, request: HostRequest) -> HostAttempt | None:
        facts = await self.router.facts(agent)
        for hop in request.hops:
            facts = _after(facts, hop.route, hop.failure)
        route = decide(facts).route
        if request.hops and (not moves_on(request.hops[-1].failure) or facts.has_given_up(route)):
            return None
        return HostAttempt(route, _effort_for(request, route, facts), stall_timeout_for(facts, route))


def stall_timeout_for(facts: Facts, route: Route) -> float | None:
    """How long `route` may yield nothing, or None if its tier has no fallback or no other model is left."""
    tier = decide(facts).tier
    if tier is None or not facts.tiers.of(tier).fallback:
        return None
    if any(hop.route.target == route.target and hop.failure.code == STALL.code for hop in facts.hops):
        return None
    stalled = _after(facts, route, STALL)
    following = decide(stalled)
    if following.route.target == route.target or stalled.has_given_up(following.route):
        return None
    return facts.tiers.stall_timeout


def _after(facts: Facts, route: Route, failure: Failure) -> Facts:
    return replace(facts, hops=(*facts.hops, Hop(facts.as_sent(route), failure)))


def _effort_for(request: HostRequest, route: Route, facts: Facts) -> str | None:
    if request.purpose == "compaction":
        # It repeats the context, which is cached under the route's effort. DSH itself names none.
        return None if route == facts.situation.origin.route else route.effort
    if route.target == request.route.target:
        return request.route.effort
    info = facts.models.get(route.target)
    return info.efforts[0] if info and info.efforts else None
