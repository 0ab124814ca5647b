"""All that bears on the route of a request."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.catalog import Models
from dshsuite.contracts.models import Route, Tier
from dshsuite.features.routing.failures import Cooldown, Hop, Target, targets_of
from dshsuite.features.routing.fit import chain_for
from dshsuite.features.routing.settings import Policy, TierSettings
from dshsuite.features.routing.state import Arrangement, Warmth
from dshsuite.i18n import Phrase
from dshsuite.pricing.rates import Rates


@dataclass(frozen=True, slots=True)
class Lapsed:
    """The facts as they would be if nothing had run out since this turn began."""

    escalated: bool
    raised_effort: str | None
    cooling: Mapping[Target, Cooldown]


@dataclass(slots=True)
class Facts:
    tiers: TierSettings
    situation: Situation
    """Its origin is the session's: a route that a child was asked to use is in `asked`."""
    models: Models
    chosen: bool = False
    """The user set the mode for this very session."""
    is_child: bool = False
    planning: Phrase | None = None
    cheap_only: Phrase | None = None
    assigned: Tier | None = None
    asked: Route | None = None
    policy: Policy = "inherit"
    escalated: bool = False
    wish: Tier | None = None
    raised_effort: str | None = None
    arranged: Mapping[Tier, Arrangement] = field(default_factory=dict)
    cooling: Mapping[Target, Cooldown] = field(default_factory=dict)
    hops: tuple[Hop, ...] = ()
    """The routes that this very request has already given up."""
    warm: tuple[Warmth, ...] = ()
    """The routes whose cache holds a part of the context. The last is the one that answered last."""
    lapsed: Lapsed | None = None
    rates_of: Callable[[Route, int], Rates | None] = lambda _route, _tokens: None
    """A route's prices for a prompt of so many tokens."""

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
        """The route with the effort that it has on the wire."""
        info = self.models.get(route.target)
        return Route(*route.target, info.default_effort) if info and not route.effort else route

    def uncached_tokens(self, route: Route) -> int:
        """How much of the context a request on `route` would pay for again."""
        route = self.as_sent(route)
        if self.current in (None, route):
            return 0
        cached = next((warmth.tokens for warmth in self.warm if warmth.route == route), 0)
        return max(0, self.context_tokens - cached)

    def chain(self, tier: Tier) -> tuple[Route, ...]:
        """A tier's routes. The model's own order counts unless the user's mode or a budget fixes the tier."""
        chain = chain_for(self.tiers.of(tier), self.own)
        arrangement = None if self.tiers.mode == tier or self.cheap_only else self.arranged.get(tier)
        return arrangement.routes if arrangement and arrangement.basis == chain else chain

    def tier_of(self, route: Route) -> Tier | None:
        """A model that serves both tiers counts as cheap, so that the guard stays on."""
        tiers: tuple[Tier, ...] = ("cheap", "strong")
        return next((tier for tier in tiers if route.target in (r.target for r in self.chain(tier))), None)

    def cooldown(self, route: Route) -> Cooldown | None:
        """Another session's refusal is no reason to leave a route that is serving this one."""
        if not self.cooling:
            return None
        route = self.as_sent(route)
        found = (self.cooling[target] for target in targets_of(route) if target in self.cooling)
        binding = (cooldown for cooldown in found if not (cooldown.is_hearsay and route == self.current))
        return max(binding, key=lambda cooldown: cooldown.until, default=None)

    def has_given_up(self, route: Route) -> bool:
        """Whether this request has no more reason to try `route`.

        The session's own route is given up only once it has failed as it would have without us.
        """
        route = self.as_sent(route)
        if route != self.as_sent(self.own) or self.cheap_only:
            return self.hop_against(route) is not None
        tries = [hop for hop in self.hops if self.as_sent(hop.route) == route]
        if not tries:
            return False
        return len(tries) > 1 or tries[0] is self.hops[-1] or not tries[0].was_cut_short

    def hop_against(self, route: Route) -> Hop | None:
        """The latest failure of this request that speaks against `route`."""
        against = (hop for hop in reversed(self.hops) if hop.spoils in targets_of(self.as_sent(route)))
        return next(against, None)
