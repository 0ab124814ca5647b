"""Tells whether a model may have written to a plugin, from the notes that the adapters keep.

A command can outlive its turn and its DSH, but not the machine's run. So what a model could write to
at any time since the boot, it may still be writing to.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from dshsuite.home import Home


class Reach(Struct, frozen=True):
    """A file or folder that a session's tool call was about to be able to write to."""

    place: str
    session: str
    at: float


def boot_time() -> float:
    import psutil  # Slow to import.

    return psutil.boot_time()


def writer_to(home: Home, places: Iterable[str], since: float) -> str | None:
    """A session that has been able to write in any of these places since that time."""
    code = [*map(Path, places)]
    for _file, note in _notes(home):
        reach = Path(note.place)
        if note.at >= since and any(
            path.is_relative_to(reach) or reach.is_relative_to(path) for path in code
        ):
            return note.session
    return None


def forget_reach(home: Home, before: float) -> None:
    for file, note in _notes(home):
        if note.at < before:
            with suppress(OSError):
                file.unlink()


def _notes(home: Home) -> Iterator[tuple[Path, Reach]]:
    for file in home.reach.glob("*.json"):
        with suppress(OSError, msgspec.DecodeError):
            yield file, msgspec.json.decode(file.read_bytes(), type=Reach)
