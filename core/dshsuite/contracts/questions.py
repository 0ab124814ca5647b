"""The hooks by which features ask each other. They are here because no feature imports another."""

from contextlib import AbstractAsyncContextManager

from dshsuite.contracts.calls import ChildResult, ChildTask, Reply
from dshsuite.contracts.messages import Hook, Record
from dshsuite.contracts.models import Route, Tier
from dshsuite.i18n import Phrase


class Decision(Record, frozen=True):
    """Where a request goes, and why."""

    mode: str
    tier: Tier | None
    """None for a request that we leave on its origin."""
    route: Route
    reason: Phrase
    notes: tuple[Phrase, ...] = ()
    """Routes that were skipped, and efforts that were changed."""
    fallback_until: float | None = None
    """If the route is a fallback: when the one that failed will be tried again."""
    own: Route | None = None
    """The route that the session would use without us."""


class NextDecision(Hook[Decision], frozen=True):
    """Where would the agent's next request go?"""


class LacksKeys(Hook[bool], frozen=True):
    """Is every provider without its key? It concerns no agent."""

    waits = True


class ReachableProviders(Hook[frozenset[str]], frozen=True):
    """Which providers could get the agent's context, by a tier, a fallback or its own route?"""


class LastReplyWasCheap(Hook[bool], frozen=True):
    """Is the agent routed, and was its latest reply, with its tool calls, from anything less than strong?"""


class WhyPlanning(Hook[Phrase], frozen=True):
    """Why does the agent count as planning, outside DSH's plan mode? None if it does not."""


class WhyCheapOnly(Hook[Phrase], frozen=True):
    """Why must the agent stay on the cheap tier, whatever else holds? None if it need not."""


class WhyNotStrong(Hook[Phrase], frozen=True):
    """Why may the strong tier not be called in unasked? A budget, a pin or no routing. None if it may."""

    waits = True


class BudgetGate(Hook[AbstractAsyncContextManager[None]], frozen=True):
    """Return a context for a side call, which refuses if a budget forbids it. None if no budget could."""

    is_strong: bool


class WouldGuardObject(Hook[bool], frozen=True):
    """Might the guard stop this shell command on the cheap tier? Asking is not counted as a stop."""

    command: str


class GuardDenied(Hook[None], frozen=True):
    """The guard refused a call of the agent."""

    rule: str


class Consult(Hook[Reply], frozen=True):
    """Make one text-only call on a tier's chain, ending in the session's own route. The agent pays for it.

    The reply has text, and its `finish` is `stop` or `max-tokens`. Anything else is a `Refusal`: every
    route failed, the session is not routed, or a budget forbids it.
    """

    waits = True
    refusable = True
    tier: Tier
    purpose: str
    system: str
    prompt: str
    max_tokens: int | None = None
    effort: str | None = None
    """In place of the tier's own. Reasoning counts against `max_tokens`."""
    allows_stand_in: bool = True
    """Whether a model from outside the tier's own routes may answer."""


class Delegate(Hook[ChildResult], frozen=True):
    """Run a child of the agent that stays on a tier; where the session is not routed, on its own model."""

    waits = True
    refusable = True
    tier: Tier
    task: ChildTask
