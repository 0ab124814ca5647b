"""The messages between graded runs and their JavaScript bridge."""

from typing import Any, Literal

from dshsuite.contracts.messages import Hook, HostCall, Record
from dshsuite.contracts.step import Note


class ShellReport(Record, frozen=True):
    """What DSH's shell tool reported about a command."""

    shell: Literal["bash", "pwsh"]
    is_persistent: bool
    output: str
    exit_code: int | None = None
    """Never set by a persistent shell, which puts it into the output."""
    timed_out: bool = False
    was_refused: bool = False
    """The call ended in an error, as after a denial."""


class RunCheck(HostCall[ShellReport], frozen=True):
    """Run a command from within the agent's current tool call, under its sandbox and approvals."""

    command: str
    timeout: float


class MessageQueued(Hook[None], frozen=True):
    """The user has just written a message. A later step takes it in."""

    id: str


class GuidesAfterCompaction(Hook[list[Note]], frozen=True):
    """DSH has compacted after the step was planned. Returns the notes that the step needs now."""


class AuditQuery(Hook[dict[str, Any]], frozen=True):
    """A request to the audit endpoint that DSH has authenticated. It concerns no agent."""

    view: Literal["state", "audit", "sessions"]
    sid: str | None = None
