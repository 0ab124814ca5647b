"""The note that each adapter keeps about its DSH process. It works when no engine does."""

from contextlib import suppress

import msgspec
from msgspec import Struct

from dshsuite.home import Home

START_TOLERANCE = 60
"""Node and the kernel disagree a little on when a process began."""


class HostNote(Struct, frozen=True, rename="camel"):
    pid: int
    profile: str
    started_at: float
    engine_pid: int | None = None
    """Absent while there is no working engine."""
    fault: str | None = None
    """Why the engine last stopped or failed to start."""
    fault_at: float = 0
    missing: dict[str, str] = {}
    """Parts of the adapter that this DSH cannot support, with the reason."""

    def is_running(self) -> bool:
        import psutil  # Slow to import, and not needed where no DSH has left a note.

        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            reused = process.create_time() > self.started_at + START_TOLERANCE
            return not reused and process.status() != psutil.STATUS_ZOMBIE
        return False


def read_notes(home: Home) -> list[HostNote]:
    """Notes of running hosts, and of ended ones that had a fault or were killed; oldest first."""
    notes = []
    for path in home.hosts.glob("*.json"):
        with suppress(OSError, msgspec.DecodeError):
            notes.append(msgspec.json.decode(path.read_bytes(), type=HostNote))
    return sorted(notes, key=lambda note: note.started_at)


def forget_ended(home: Home) -> None:
    for note in read_notes(home):
        if not note.is_running():
            (home.hosts / f"{note.pid}.json").unlink(missing_ok=True)
