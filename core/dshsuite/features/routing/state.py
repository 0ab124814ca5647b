"""What routing remembers of an agent, beside its settings."""

from typing import TYPE_CHECKING

from msgspec import Struct

from dshsuite.contracts.agent import Situation
from dshsuite.contracts.messages import Record
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision
from dshsuite.pricing.cache_lifetimes import least_cache_seconds

if TYPE_CHECKING:
    from dshsuite.features.routing.settings import EscalationSettings


class Warmth(Struct, frozen=True):
    """How much of the context a route had when it last answered."""

    route: Route
    tokens: int
    at: float

    def has_cooled(self, now: float) -> bool:
        return now - self.at > least_cache_seconds(self.route.provider)


class Arrangement(Struct, frozen=True):
    """A model's own order for a tier's routes. It holds only while the user's chain is still `basis`."""

    basis: tuple[Route, ...]
    routes: tuple[Route, ...]


class SubagentRights(Record, frozen=True):
    """What DSH lets a conversation's subagents use. It is fixed when the conversation begins."""

    routes: tuple[Route, ...] = ()
    can_select: bool = False
    """Its `subagent` tool takes a provider and a model."""


class AgentState(Struct, omit_defaults=True):
    mode: str = ""
    """The mode in which the passing state below arose."""
    used: Decision | None = None
    """The decision of its latest request."""
    warm: tuple[Warmth, ...] = ()
    """The routes that have answered, the latest last."""
    situation: Situation | None = None
    """Without what changes at every step. From it a panel works out the price of a switch."""

    assigned: Tier | None = None
    """The tier that a worker was given for life."""
    asked: Route | None = None
    """The exact route that its parent asked for."""

    wish: Tier | None = None
    """The tier that the model asked for, until its turn ends."""
    wish_for_children: Tier | None = None
    arranged: dict[Tier, Arrangement] = {}

    errors: tuple[float, ...] = ()
    """When its recent turns failed."""
    escalated_until: float = 0
    effort: str | None = None
    effort_until: float = 0

    rights: SubagentRights | None = None
    told: str = ""
    """The note on task preferences that its context holds."""

    def enter_mode(self, mode: str) -> None:
        """The user's new choice ends whatever arose under the old one."""
        self.mode, self.errors, self.arranged = mode, (), {}
        self.wish = self.wish_for_children = self.effort = None
        self.escalated_until = self.effort_until = 0

    def note_warmth(self, route: Route, tokens: int, now: float) -> bool:
        """Returns whether another route had answered before, or none."""
        is_switch = not self.warm or self.warm[-1].route != route
        others = (warmth for warmth in self.warm if warmth.route != route and not warmth.has_cooled(now))
        self.warm = (*others, Warmth(route, tokens, now))
        return is_switch

    def still_warm(self, now: float) -> tuple[Warmth, ...]:
        """The latest route always counts, so that no doubt about its cache leads to a switch."""
        return (*(warmth for warmth in self.warm[:-1] if not warmth.has_cooled(now)), *self.warm[-1:])

    def count_error(self, rule: "EscalationSettings", now: float) -> bool:
        """Returns whether this error starts an escalation."""
        self.errors = (*(at for at in self.errors if now - at <= rule.window), now)
        if not 0 < rule.errors <= len(self.errors):
            return False
        self.errors, self.escalated_until = (), now + rule.ttl
        return True
