"""What the start of an isolated session asks for."""

from dshsuite.contracts.messages import Hook


class MakeCopy(Hook[str], frozen=True):
    """Copy a project for a session that does not exist yet, and return the folder in which it is to work.

    Asked again for the same session, it returns the same copy.
    """

    waits = True
    refusable = True
    session: str
    project: str


class SetUpCopy(Hook[None], frozen=True):
    """Run the user's set-up command in the agent's new copy. The agent is told if it fails."""

    waits = True
