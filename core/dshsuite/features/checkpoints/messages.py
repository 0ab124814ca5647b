"""What the adapter tells checkpoints about turns, and about calls that may write."""

from dshsuite.contracts.messages import Hook


class ListReadingTools(Hook[list[str]], frozen=True):
    """Which tools write no file, so that their calls need not be reported? It concerns no agent."""


class TurnStarted(Hook[None], frozen=True):
    """A root session's turn has begun."""

    turn: int
    running: tuple[str, ...] = ()
    """The calls of the session and its subagents that may still be writing."""


class WriteStarting(Hook[None], frozen=True):
    """A call that may write has been allowed, and runs when this is answered."""

    waits = True
    call: str
    tool: str
    turn: int
    """The root's latest turn."""
    path: str | None = None
    command: str = ""
    cwd: str | None = None
    arguments: frozenset[str] = frozenset()
    """The names of all its arguments."""


class WriteDetached(Hook[None], frozen=True):
    """The call has its result, but a job that it started goes on. It is answered once that is saved."""

    waits = True
    call: str


class WriteFinished(Hook[None], frozen=True):
    """The call has its result, and any job that it started has ended. It is answered once that is saved."""

    waits = True
    call: str
