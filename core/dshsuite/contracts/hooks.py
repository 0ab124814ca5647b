"""The hooks about a host and its agents that any feature may handle."""

import re
from typing import Any, Literal

from dshsuite.contracts.agent import Origin
from dshsuite.contracts.messages import Hook, Record
from dshsuite.contracts.models import Route, Usage
from dshsuite.store.side_calls import SideCall

_GIVING_UP = re.compile(r"^[*_# ]*BLOCKED[*_]*[:：][*_\s]*(\S.*)", re.MULTILINE)
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)


class EngineStarted(Hook[None], frozen=True):
    """The engine is about to greet DSH. It concerns no agent, and host calls must go in `spawn`."""


class CatalogChanged(Hook[None], frozen=True):
    """DSH's providers or models may have changed. It concerns no agent."""


class AgentStarted(Hook[None], frozen=True):
    """An agent was created or resumed, or a restarted engine found it. Load its stored state here."""


class AgentStopped(Hook[None], frozen=True):
    """An agent has closed. Free whatever is held in memory for it."""


class SettingsChanged(Hook[None], frozen=True):
    """A file that holds settings of the agent was saved."""


class SituationChanged(Hook[None], frozen=True):
    """The user picked a model, or plan mode was switched."""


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
    """The model has finished. A handler's answer is sent to it and continues the turn, with no limit."""

    waits = True
    reply: str = ""
    """The text of its last message."""

    @property
    def blocked(self) -> str | None:
        """The reason, if the model gave up with a line that starts `BLOCKED:`, outside any code block."""
        found = _GIVING_UP.search(_CODE_BLOCK.sub("", self.reply))
        return found[1].strip("*_ \r") if found else None


class TurnEnded(Hook[None], frozen=True):
    """A turn of the agent has ended."""

    reason: str
    """`completed`, `error`, `aborted`, `blocked` or `max-tokens`."""


class Tidy(Hook[None], frozen=True):
    """Sent every few minutes, with no agent. Remove stored data that is past its limit."""


class SessionsDeleted(Hook[None], frozen=True):
    """DSH's logs of these sessions are gone, so remove their files. After a `Refusal` it is asked again."""

    waits = True
    refusable = True
    sessions: tuple[str, ...]


class WantsOriginals(Hook[bool], frozen=True):
    """Is the agent a reviewer, whose tool results must not be shortened?"""


class Denial(Record, frozen=True):
    reason: str


class ToolCall(Hook[Denial], frozen=True):
    """A tool is about to run. A `Denial` stops it."""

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
