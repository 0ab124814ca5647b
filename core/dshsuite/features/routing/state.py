"""What routing remembers of an agent, beside its settings."""

from typing import TYPE_CHECKING

from msgspec import Struct

from dshsuite.contracts.messages import Record
from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.questions import Decision

if TYPE_CHECKING:
    from dshsuite.features.routing.settings import EscalationSettings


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
        self.mode, self.errors = mode, ()
        self.wish = self.wish_for_children = self.effort = None
        self.escalated_until = self.effort_until = 0

    def count_error(self, rule: "EscalationSettings", now: float) -> bool:
        """Returns whether this error starts an escalation."""
        self.errors = (*(at for at in self.errors if now - at <= rule.window), now)
        if not 0 < rule.errors <= len(self.errors):
            return False
        self.errors, self.escalated_until = (), now + rule.ttl
        return True
