"""What routing and its bridge in the adapter say to each other."""

from typing import Any

from dshsuite.contracts.messages import Hook, HostCall, Record, Request
from dshsuite.contracts.models import Failure, Route
from dshsuite.features.routing.failures import Hop
from dshsuite.features.routing.state import SubagentRights


class Recovery(Record, frozen=True):
    """What the adapter is to do about a failed request."""

    retry: bool = False
    """Repeat the request now, on whichever route is then decided."""
    error: str | None = None
    """End the turn with this message, in place of the last failure's own."""


class RequestFailed(Hook[Recovery], frozen=True):
    """A model request failed. With no answer, DSH does as it always does."""

    failure: Failure
    is_final: bool = False
    """DSH has been asked, and will not retry."""


class RequestStalled(Hook[bool], frozen=True):
    """A step's request has been silent for its `stall_timeout`. The answer True gives it up."""


class HostAttempt(Record, frozen=True):
    """Where to send a request that DSH makes by itself."""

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


class IsOurModelChange(Hook[bool], frozen=True):
    """DSH is about to tell the model that the user changed the model. Was it routing that did?"""

    was_rerouted: bool
    """Some request of the session has left its own route."""


class ChildRouteAsked(Hook[None], frozen=True):
    """The call that created this child named a route, which DSH authorised."""

    route: Route


class RefreshRoutes(Request[None], frozen=True):
    """Update what panels show of idle sessions, as a cooldown was cleared."""


class StartPlanMode(HostCall[str], frozen=True):
    """Enter plan mode. The answer is `committed`, `queued`, `cancelled`, `noop` or `unavailable`."""


class ReadSubagentRights(HostCall[SubagentRights], frozen=True):
    """Ask which routes DSH authorises for the conversation's subagents."""


class FindMissingTools(HostCall[list[str]], frozen=True):
    """Ask which of the named tools the agent does not have."""

    names: tuple[str, ...]


class PastCall(Record, frozen=True):
    name: str
    arguments: dict[str, Any]


class ListPastCalls(HostCall[list[PastCall]], frozen=True):
    """Ask for the calls of the named tools that ran for the agent and its children, oldest first."""

    names: tuple[str, ...]
