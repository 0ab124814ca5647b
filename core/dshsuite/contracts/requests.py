"""Requests that every engine takes, whatever its features."""

from dshsuite.contracts.messages import Request


class Send(Request[str], frozen=True):
    """Run one of our slash commands in a session, or give its agent any other text as a message."""

    waits = True
    resumes = True
    text: str


class Rename(Request[str], frozen=True):
    """Set a session's title, and return it as DSH has stored it."""

    resumes = True
    title: str


class StartSession(Request[str], frozen=True):
    """Create a session and send it `text`. A step that was done before is not done again."""

    waits = True
    session: str
    folder: str
    text: str
    isolate: bool = False
    title: str | None = None


class ForkSession(Request[str], frozen=True):
    """Create `session` from the history of `source`, to the end of a turn or of the last finished one."""

    waits = True
    source: str
    session: str
    turn: int | None
    title: str


class IsWorking(Request[bool], frozen=True):
    """Write the session's log to disk, and return whether it or one of its subagents is in a turn."""


class CatchUp(Request[None], frozen=True):
    """Do nothing. An engine writes in order, so its earlier records can be read once it has answered."""


class EndBackground(Request[bool], frozen=True):
    """End the background DSH, and return whether it is ending."""

    if_unused: bool = False
