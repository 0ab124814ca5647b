"""What features ask of each other. None imports another, so the questions stand here."""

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
    """Set while the route stands in for one that failed: when that one will be tried again."""
    own: Route | None = None
    """The route that the session would use without us."""


class NextDecision(Hook[Decision], frozen=True):
    """Where would the agent's next request go?"""


class ReachableProviders(Hook[frozenset[str]], frozen=True):
    """Which providers could get the agent's context, by a tier, a fallback or its own route?"""


class LastReplyWasCheap(Hook[bool], frozen=True):
    """Is the agent routed, and was its latest reply, with its tool calls, from anything less than strong?"""


class WhyPlanning(Hook[Phrase], frozen=True):
    """Is the agent planning, though not in DSH's plan mode? The answer says in what way."""


class WhyCheapOnly(Hook[Phrase], frozen=True):
    """Must the agent stay on the cheap tier, whatever else holds? The answer says why."""


class BudgetGate(Hook[AbstractAsyncContextManager[None]], frozen=True):
    """Where a budget may restrain the agent: a context for a call of our own, which refuses once it does."""

    is_strong: bool


class WhyNotStrong(Hook[Phrase], frozen=True):
    """Could the agent move itself to the strong tier, with `tier_route`? The answer says why not."""


class GuardDenied(Hook[None], frozen=True):
    """The guard refused a call of the agent."""

    rule: str


class Consult(Hook[Reply], frozen=True):
    """One text-only call on a tier's chain, which ends in the session's own route. It is booked to the agent.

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
