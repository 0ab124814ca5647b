"""The facts from which the route of a request is decided."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.catalog import Models
from dshsuite.contracts.models import Route, Tier
from dshsuite.features.routing.failures import Cooldown, Hop, Target, targets_of
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.settings import Policy, TierSettings
from dshsuite.features.routing.state import CachedContext, RouteOrder
from dshsuite.i18n import Phrase
from dshsuite.pricing.rates import Rates


@dataclass(frozen=True, slots=True)
class BeforeExpiry:
    """The facts that have run out since this turn began, as they were before."""

    escalated: bool
    raised_effort: str | None
    cooling: Mapping[Target, Cooldown]


@dataclass(slots=True)
class Facts:
    """Everything that `decide` looks at."""

    tiers: TierSettings
    situation: Situation
    """For a subagent too, its origin is the session's."""
    models: Models
    chosen: bool = False
    """The user set the mode for this very session."""
    is_child: bool = False
    planning: Phrase | None = None
    """Why the agent counts as planning, outside DSH's plan mode."""
    cheap_only: Phrase | None = None
    """Why a budget holds the agent on cheap."""
    assigned: Tier | None = None
    """The tier that a worker was given."""
    asked: Route | None = None
    """The exact route that a subagent was given."""
    policy: Policy = "inherit"
    escalated: bool = False
    wish: Tier | None = None
    """The tier that the model asked for."""
    raised_effort: str | None = None
    arranged: Mapping[Tier, RouteOrder] = field(default_factory=dict)
    cooling: Mapping[Target, Cooldown] = field(default_factory=dict)
    hops: tuple[Hop, ...] = ()
    """The routes that this very request has already given up."""
    warm: tuple[CachedContext, ...] = ()
    """The routes whose cache holds a part of the context. The last is the one that answered last."""
    before_expiry: BeforeExpiry | None = None
    rates_of: Callable[[Route, int], Rates | None] = lambda _route, _tokens: None
    """Gives a route's prices for a prompt of so many tokens."""

    @property
    def own(self) -> Route:
        """The route that the session would use without us."""
        return self.situation.origin.route

    @property
    def current(self) -> Route | None:
        """The route whose cache holds the whole context."""
        route = self.warm[-1].route if self.warm else self.situation.last
        return self.as_sent(route) if route else None

    @property
    def context_tokens(self) -> int:
        return self.situation.context_tokens or (self.warm[-1].tokens if self.warm else 0)

    def as_sent(self, route: Route) -> Route:
        """Return the route with the effort that it has on the wire."""
        info = self.models.get(route.target)
        return Route(*route.target, info.default_effort) if info and not route.effort else route

    def uncached_tokens(self, route: Route) -> int:
        """Return how much of the context a request on `route` would pay for again."""
        route = self.as_sent(route)
        if self.current in (None, route):
            return 0
        cached = next((each.tokens for each in self.warm if each.route == route), 0)
        return max(0, self.context_tokens - cached)

    def chain(self, tier: Tier) -> tuple[Route, ...]:
        """Return a tier's routes, in the model's order unless the mode or a budget fixes the tier."""
        chain = chain_for(self.tiers.of(tier), self.own)
        order = None if self.tiers.mode == tier or self.cheap_only else self.arranged.get(tier)
        return order.routes if order and order.basis == chain else chain

    def tier_of(self, route: Route) -> Tier | None:
        """Return the tier that has this model. One in both counts as cheap, so that the guard stays on."""
        tiers: tuple[Tier, ...] = ("cheap", "strong")
        return next((tier for tier in tiers if route.target in (r.target for r in self.chain(tier))), None)

    def cooldown(self, route: Route) -> Cooldown | None:
        """Return a route's longest cooldown. A refusal elsewhere does not count on the route in use."""
        route = self.as_sent(route)
        found = (self.cooling[target] for target in targets_of(route) if target in self.cooling)
        binding = (
            cooldown for cooldown in found if not (cooldown.is_refusal_elsewhere and route == self.current)
        )
        return max(binding, key=lambda cooldown: cooldown.until, default=None)

    def has_given_up(self, route: Route) -> bool:
        """Return whether this request has no more reason to try `route`.

        The session's own route is given up only once it has failed as it would have without us.
        """
        route = self.as_sent(route)
        if route != self.as_sent(self.own) or self.cheap_only:
            return self.hop_blaming(route) is not None
        tries = [hop for hop in self.hops if self.as_sent(hop.route) == route]
        if not tries:
            return False
        was_left_early = len(tries) == 1 and tries[0].was_cut_short and tries[0] is not self.hops[-1]
        return not was_left_early

    def hop_blaming(self, route: Route) -> Hop | None:
        """Return the latest failure of this request that `route` would meet too."""
        against = (hop for hop in reversed(self.hops) if hop.blames in targets_of(self.as_sent(route)))
        return next(against, None)
