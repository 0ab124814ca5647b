"""An agent that is open in this DSH process."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.contracts.messages import Record
from dshsuite.contracts.models import Route


class Origin(Record, frozen=True):
    """The route that DSH would use if we were not there."""

    route: Route
    kind: Literal["default", "launch", "pick", "asked"]
    """Where it came from: the web profile's default, DSH's launch, the model picker or a parent's call."""
    at: float = 0
    """When it was chosen, or 0 if that was before we knew the session."""


class Situation(Record, frozen=True):
    """The facts about an agent that routing needs for its next request."""

    origin: Origin
    last: Route | None = None
    """The route of the latest request."""
    plan_mode: bool = False
    has_images: bool = False
    context_tokens: int = 0


class Agent(Struct, dict=True, eq=False, rename="camel"):
    """A session or a subagent, while DSH has it open."""

    id: str
    root: str
    """The session that the user started: this one, or the one at the top of its parents."""
    situation: Situation
    """As of the latest message from the adapter."""
    cwd: str | None = None
    parent: str | None = None
    """Set for a subagent."""
    forked_from: str | None = None
    """Set for a session that the user forked, which is a root."""
    is_new: bool = False
    """It was created just now, not resumed or found by a restarted engine."""
    project: str | None = None
    """The folder of the root."""
    started_as: str | None = None
    """The id that `RunChild` asked for, if DSH chose another."""

    @property
    def is_child(self) -> bool:
        return self.parent is not None

    @cached_property
    def scope(self) -> Scope:
        """Whose settings apply to the agent: those of its root."""
        return Scope(self.project, self.root)
