"""What DSH and the engine tell features about a host and its agents."""

from typing import Any, Literal

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.messages import Hook, Record
from dshsuite.contracts.models import Route, Usage
from dshsuite.store.side_calls import SideCall


class EngineStarted(Hook[None], frozen=True):
    """The engine is about to greet DSH. It concerns no agent, and host calls must go in `spawn`."""


class CatalogChanged(Hook[None], frozen=True):
    """DSH's providers or models may have changed. It concerns no agent."""


class AgentStarted(Hook[None], frozen=True):
    """An agent was created or resumed, or a restarted engine found it. Load its stored state here."""


class AgentStopped(Hook[None], frozen=True):
    """Free whatever is held in memory for the agent."""


class SettingsChanged(Hook[None], frozen=True):
    """A file that holds settings of the agent was saved."""


class SituationChanged(Hook[None], frozen=True):
    """The user picked a model, or plan mode flipped."""


class RouteRequest(Hook[Route], frozen=True):
    """A model request, or a retry of one, is about to go out. With no answer it takes its origin."""

    turn: int
    step: int


class UsageReported(Hook[None], frozen=True):
    """A model call for the agent has ended, and the provider has said what it used."""

    kind: Literal["reply", "attempt", "compaction", "side call"]
    """An attempt is a request that failed or was cut short. A side call is one of our own."""
    at: float
    route: Route
    usage: Usage
    origin: Origin
    """The agent's origin when the call ended."""
    persona: str | None = None
    only: tuple[str, ...] | None = None
    """This and `persona` are as in the step's `StepPlan`."""
    side_call: SideCall | None = None
    """The booking of a side call, which is in no session log."""


class NoteLogged(Hook[None], frozen=True):
    """A message of ours has entered the conversation. One that was only planned may never do so."""

    text: str
    label: str = ""


class ContextCompacted(Hook[None], frozen=True):
    """A summary has replaced the older part of the agent's context."""


class TurnStopping(Hook[str], frozen=True):
    """The model is done. An answer is sent to it and continues the turn; DSH sets no limit on that."""

    waits = True


class TurnEnded(Hook[None], frozen=True):
    reason: str
    """`completed`, `error`, `aborted`, `blocked` or `max-tokens`."""


class Tidy(Hook[None], frozen=True):
    """Asked now and then, with no agent: remove what has outgrown its limit."""


class WantsOriginals(Hook[bool], frozen=True):
    """Is the agent a reviewer, whose tool results must not be shortened?"""


class Denial(Record, frozen=True):
    reason: str


class ToolCall(Hook[Denial], frozen=True):
    """A tool is about to run."""

    waits = True
    name: str
    arguments: Any
    from_code: bool = False
    """Made by a program or by one of our tools, so that the model will not see the result."""
    cwd: str | None = None
    """The agent's working folder at this moment."""


class ToolFinished(Hook[None], frozen=True):
    """A call that the model made has its result."""

    name: str
    fingerprint: str
    """Equal for calls with the same tool, arguments and result."""
    is_error: bool = False
    """The call ended in an error or was denied."""
    exit_code: int | None = None
    has_stderr: bool = False
    excerpt: str | None = None
    """The start of a failed call and the end of its result."""
    path: str | None = None
    """The file that the tool read or wrote."""
    awaited_job: bool = False
    """The call, or one nested in it, waited for a background job that is still running."""

    @property
    def failed(self) -> bool:
        return self.is_error or bool(self.exit_code)

    @property
    def trouble(self) -> str | None:
        """The excerpt of a failed call. Status 1 with no stderr is a plain "no", as from `grep`: None."""
        return None if self.exit_code == 1 and not self.has_stderr else self.excerpt
