"""The note that each adapter keeps about its DSH process. It is written even when no engine runs."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.locks import is_held

START_TOLERANCE = 60
"""Node and the kernel disagree a little on when a process began."""


class TooOld(Struct, frozen=True):
    version: str
    oldest: str
    """The oldest version that works."""


class HostNote(Struct, frozen=True, rename="camel"):
    pid: int
    """Only for display, as containers that share a home can have the same pid."""
    profile: str
    started_at: float
    id: int = 0
    """Unique among the running hosts of a home, and the name of the note's file."""
    is_background: bool = False
    """Whether dshsuite started it."""
    has_lock: bool = False
    """False where DSH or the file system offers no locks."""
    is_running: bool = False
    """Whether the process was running when the note was read."""
    engine_pid: int | None = None
    """Absent while there is no working engine."""
    fault: str | None = None
    """Why the engine last stopped or failed to start."""
    fault_at: float = 0
    is_late: bool = False
    """DSH has stopped waiting for an engine that is still starting."""
    too_old: TooOld | None = None
    """Set if this DSH is too old, in which case the adapter does nothing."""
    missing: dict[str, str] = {}
    """Parts of the adapter that this DSH cannot support, with the reason."""


def read_notes(home: Home) -> list[HostNote]:
    """Return the notes of running hosts and those that killed hosts left behind, oldest first."""
    notes = []
    for path in home.hosts.glob("*.json"):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            notes.append(_read_note(path))
    return sorted(notes, key=lambda note: note.started_at)


def forget_ended(home: Home) -> None:
    """Delete the notes and locks of hosts that no longer run."""
    for note in read_notes(home):
        if not note.is_running:
            with suppress(OSError):
                for suffix in ("json", "lock"):  # The lock goes last, as its absence frees the id.
                    (home.hosts / f"{note.id}.{suffix}").unlink(missing_ok=True)


def _read_note(path: Path) -> HostNote:
    note = msgspec.json.decode(path.read_bytes(), type=HostNote)
    is_running = is_held(path.with_suffix(".lock")) if note.has_lock else _has_process(note)
    return msgspec.structs.replace(note, id=int(path.stem), is_running=is_running)


def _has_process(note: HostNote) -> bool:
    import psutil  # Slow to import, and rarely needed.

    with suppress(psutil.Error):
        process = psutil.Process(note.pid)
        reused = process.create_time() > note.started_at + START_TOLERANCE
        return not reused and process.status() != psutil.STATUS_ZOMBIE
    return False
