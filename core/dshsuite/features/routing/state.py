"""What routing stores about an agent, beside its settings."""

from typing import TYPE_CHECKING

from msgspec import Struct

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.messages import Record
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.pricing.cache_lifetimes import least_cache_seconds

if TYPE_CHECKING:  # The panel reads this state before it loads pydantic.
    from dshsuite.features.routing.settings import EscalationSettings


class CachedContext(Struct, frozen=True):
    """How many tokens of the context a route had when it last answered."""

    route: Route
    tokens: int
    at: float

    def has_expired(self, now: float) -> bool:
        return now - self.at > least_cache_seconds(self.route.provider)


class RouteOrder(Struct, frozen=True):
    """The order that a model chose for a tier's routes. It holds while the user's chain equals `basis`."""

    basis: tuple[Route, ...]
    routes: tuple[Route, ...]


class SubagentRights(Record, frozen=True):
    """What DSH lets a conversation's subagents use. It is fixed when the conversation begins."""

    routes: tuple[Route, ...] = ()
    can_select: bool = False
    """Whether its `subagent` tool takes a provider and a model."""


class AgentState(Struct, omit_defaults=True):
    """The part of an agent's routing that outlasts a restart of the engine."""

    mode: str = ""
    """The mode when the temporary fields were set; a change resets them."""
    used: Decision | None = None
    """The decision of its latest request."""
    warm: tuple[CachedContext, ...] = ()
    """The routes that have answered, the latest last."""
    situation: Situation | None = None
    """The situation without what changes at every step. A panel prices a switch from it."""

    assigned: Tier | None = None
    """The tier that a worker was given for life."""
    asked: Route | None = None
    """The exact route that its parent asked for."""

    wish: Tier | None = None
    """The tier that the model asked for, until its turn ends."""
    wish_for_children: Tier | None = None
    arranged: dict[Tier, RouteOrder] = {}

    errors: tuple[float, ...] = ()
    """When its recent turns failed."""
    escalated_until: float = 0
    effort: str | None = None
    effort_until: float = 0

    rights: SubagentRights | None = None
    told: str = ""
    """The note on task preferences that the model was last given."""

    def enter_mode(self, mode: str) -> None:
        """Start a new mode: drop the model's requests, the escalation and the raised effort."""
        self.mode, self.errors, self.arranged = mode, (), {}
        self.wish = self.wish_for_children = self.effort = None
        self.escalated_until = self.effort_until = 0

    def record_cached(self, route: Route, tokens: int, now: float) -> bool:
        """Record that `route` has answered. Return whether it differs from the route that answered before."""
        is_switch = not self.warm or self.warm[-1].route != route
        others = (cached for cached in self.warm if cached.route != route and not cached.has_expired(now))
        self.warm = (*others, CachedContext(route, tokens, now))
        return is_switch

    def still_warm(self, now: float) -> tuple[CachedContext, ...]:
        """Return the caches that have not expired. The latest always counts, to avoid a needless switch."""
        return (*(cached for cached in self.warm[:-1] if not cached.has_expired(now)), *self.warm[-1:])

    def count_error(self, rule: "EscalationSettings", now: float) -> bool:
        """Count a failed turn. Return whether it starts an escalation."""
        self.errors = (*(at for at in self.errors if now - at <= rule.window), now)
        if not 0 < rule.errors <= len(self.errors):
            return False
        self.errors, self.escalated_until = (), now + rule.ttl
        return True
