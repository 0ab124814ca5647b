"""The messages between checks and their JavaScript bridge."""

from typing import Literal

from dshsuite.contracts.messages import HostCall, Record


class ShellReport(Record, frozen=True):
    """What DSH's shell tool reported about a command."""

    shell: Literal["bash", "pwsh"]
    is_persistent: bool
    output: str
    errors: str = ""
    """What it printed on stderr, where the shell keeps that apart."""
    exit_code: int | None = None
    """Never set by a persistent shell, which puts it into the output."""
    timed_out: bool = False
    was_refused: bool = False
    """The call ended in an error, as after a denial."""


class CallShell(HostCall[ShellReport], frozen=True):
    """Call the agent's shell tool, as part of our running tool if there is one."""

    command: str
    timeout: float
    description: str
    folder: str | None


class ReadGoal(HostCall[str | None], frozen=True):
    """Return the objective of the session's DSH goal, unless that is complete."""


class HaltGoal(HostCall[None], frozen=True):
    """Keep DSH from starting the next round of the session's goal, until the user resumes it."""
