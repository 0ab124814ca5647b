"""The host calls that any feature may make. A call that fails in DSH raises `HostError`."""

from typing import Any

from dshsuite.contracts.messages import HostCall, Record
from dshsuite.contracts.models import Failure, ModelInfo, Route, Usage
from dshsuite.errors import Refusal


class HostError(Refusal):
    """DSH could not do what was asked."""


class ListModels(HostCall[list[ModelInfo]], frozen=True):
    """Return every model that a registered provider lists."""


class DescribeModel(HostCall[ModelInfo | None], frozen=True):
    """Return a model's details, or None if DSH cannot serve it. A provider may serve unlisted models."""

    provider: str
    model: str


class Deliver(HostCall[None], frozen=True):
    """Give the agent a message at its next step, which starts a turn if it is idle."""

    text: str
    from_user: bool = False


class RecentPrompts(HostCall[list[str]], frozen=True):
    """Return the user's latest messages in the agent's root session, oldest first, compacted or not."""

    count: int


class ContinueTurn(HostCall[bool], frozen=True):
    """Wake an idle agent whose turn a crash cut short, or whose prompt still waits. False if neither."""

    even_if_ended: bool = False
    """Wake it too if its own turn had ended, as when it was waiting for subagents."""
    text: str = (
        "DSH was restarted, and whatever was running has stopped, subagents included. "
        "Check what has been done, then go on with the task."
    )


class Reply(Record, frozen=True):
    """The answer to a `CallModel`."""

    route: Route
    text: str
    finish: str
    """`stop`, `max-tokens`, `aborted` or `error`."""
    usage: Usage | None = None
    failure: Failure | None = None
    reasoning_chars: int = 0


class CallModel(HostCall[Reply], frozen=True):
    """Send one request with no tools, history or retry. Use `Feature.call_model`, which books its cost."""

    route: Route
    system: str
    prompt: str
    max_tokens: int | None = None
    stall_timeout: float | None = None
    """After this many seconds without output, it fails with the code `STALLED`."""


class ChildTask(Record, frozen=True):
    """What a subagent is to do, and with which persona and tools."""

    prompt: str
    label: str
    backend: str = "spawn"
    persona: str | None = None
    allow_tools: tuple[str, ...] | None = None
    deny_tools: tuple[str, ...] = ()
    output_schema: dict[str, Any] | None = None
    max_depth: int | None = None
    background: bool = False
    preset: str | None = None
    """A DSH preset in place of the parent's, where the profile has presets. Only for `spawn`."""


class ChildResult(Record, frozen=True):
    """How a subagent ended, and what it answered."""

    child: str
    stop_reason: str
    """DSH's reason, or `background` for a child that is still running."""
    output: str = ""
    structured: Any = None
    route: Route | None = None
    """The route of its last request."""


class ChildLimits(Record, frozen=True):
    """A subagent's limits. The adapter stores them, and applies them even with no engine and after a resume.

    The persona is the subagent's alone. The rest also applies to its own subagents.
    """

    refusal: str
    """The error for a call of a forbidden tool, with `{tool}` for its name."""
    persona: str | None = None
    allow_tools: tuple[str, ...] | None = None
    deny_tools: tuple[str, ...] = ()
    max_depth: int | None = None
    deny_at_max_depth: tuple[str, ...] = ()
    """Further tools that are forbidden to an agent at `max_depth` or deeper."""


class RunChild(HostCall[ChildResult], frozen=True):
    """Run a subagent of the agent. Cancelling the call ends it, unless it is in the background."""

    child: str
    """A fresh UUID, by which features know the child before its first request."""
    task: ChildTask
    route: Route | None = None
    limits: ChildLimits | None = None
