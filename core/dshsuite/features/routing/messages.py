"""What routing and its bridges in the adapter say to each other."""

from typing import Any

from dshsuite.contracts.messages import Hook, HostCall, Record, Request
from dshsuite.contracts.models import Failure, Route
from dshsuite.features.routing.state import SubagentRights


class Recovery(Record, frozen=True):
    retry: bool = False
    """Repeat the request now, on whichever route is then decided."""
    error: str | None = None
    """End the turn with this message, in place of the last failure's own."""


class RequestFailed(Hook[Recovery], frozen=True):
    """A model request failed. With no answer, DSH does as it always does."""

    failure: Failure
    is_final: bool = False
    """DSH has been asked, and will not retry."""


class IsOurModelChange(Hook[bool], frozen=True):
    """DSH is about to tell the model that the user changed the model. Was it routing that did?"""

    was_rerouted: bool
    """Some request of the session has left its own route."""


class ChildRouteAsked(Hook[None], frozen=True):
    """The call that created this child named a route, which DSH authorised."""

    route: Route


class RefreshRoutes(Request[None], frozen=True):
    """A cooldown was cleared, so that what the panel shows of idle sessions is out of date."""


class StartPlanMode(HostCall[str], frozen=True):
    """Answers `committed`, `queued`, `cancelled`, `noop` or `unavailable`."""


class ReadSubagentRights(HostCall[SubagentRights], frozen=True):
    pass


class FindMissingTools(HostCall[list[str]], frozen=True):
    """Those of the named tools that the agent does not have."""

    names: tuple[str, ...]


class PastCall(Record, frozen=True):
    name: str
    arguments: dict[str, Any]


class ListPastCalls(HostCall[list[PastCall]], frozen=True):
    """The calls of the named tools that ran for the agent and its children, oldest first."""

    names: tuple[str, ...]
