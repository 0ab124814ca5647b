"""Tells whether a model may have written to a plugin, from the notes that the adapters keep.

A command can keep running after its turn and its DSH have ended. So a note counts until the machine
restarts.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from dshsuite.home import Home
from dshsuite.home.files import read_json


class WriteAccess(Struct, frozen=True):
    """A note that a session's tool call could write to a file or folder."""

    place: str
    session: str
    at: float


def boot_time() -> float:
    import psutil  # Slow to import.

    return psutil.boot_time()


def possible_writer(home: Home, places: Iterable[str], since: float) -> str | None:
    """Return a session that could write to any of the places since that time, or None."""
    code = [Path(place) for place in places]
    for _file, note in _notes(home):
        writable = Path(note.place)
        overlaps = any(path.is_relative_to(writable) or writable.is_relative_to(path) for path in code)
        if note.at >= since and overlaps:
            return note.session
    return None


def forget_write_access(home: Home, before: float) -> None:
    for file, note in _notes(home):
        if note.at < before:
            with suppress(OSError):
                file.unlink()


def _notes(home: Home) -> Iterator[tuple[Path, WriteAccess]]:
    for file in home.reach.glob("*.json"):
        note = read_json(file, WriteAccess)
        if note:
            yield file, note
