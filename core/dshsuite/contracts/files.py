"""What the guard asks about files that a call would destroy."""

from dshsuite.contracts.messages import Hook, Record


class FileHistory(Record, frozen=True):
    """What the checkpoints know about one file."""

    is_saved: bool
    """A checkpoint holds its present content, or will before the call runs. Otherwise it is unrecoverable."""
    is_made_by_session: bool = False
    """The session or one of its subagents created it, and nobody else has changed it since."""
    before_session: bytes | None = None
    """If only the session has changed it since: its content before the session's first change."""


class FileHistories(Hook[dict[str, FileHistory]], frozen=True):
    """What do the checkpoints know about these files? A file that the answer leaves out is not saved."""

    paths: tuple[str, ...]
    """Absolute, with forward slashes, and with no link among their folders."""
