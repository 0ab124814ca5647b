"""Tells the user's work from what a session has made itself."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from dshsuite.contracts.files import FileHistory
from dshsuite.contracts.messages import Record
from dshsuite.features.guard.acts import LostFile
from dshsuite.features.guard.state.repository import matches_blob

CLOCK_SLACK = 0.05
"""A file system's clock may lag this many seconds behind ours."""


@dataclass
class SessionFiles:
    """The paths that a session's calls have created. It stands in where the checkpoints know nothing."""

    _created: dict[str, float] = field(default_factory=dict)
    _pauses: list[tuple[float, float]] = field(default_factory=list)
    """The times between turns, in which only the user changes files."""
    _paused_at: float | None = None

    def add(self, paths: Iterable[str], now: float) -> None:
        self._created |= dict.fromkeys(paths, now)

    def pause(self, now: float) -> None:
        self._paused_at = self._paused_at or now

    def resume(self, now: float) -> None:
        if self._paused_at:
            self._pauses.append((self._paused_at, now - CLOCK_SLACK))
        self._paused_at = None

    def has_made(self, file: LostFile) -> bool:
        """A file that was moved into a new folder is older than that folder, and so does not count."""
        path = file.path
        while path and path not in self._created:
            path = path.rpartition("/")[0]
        if not path or file.modified_at < self._created[path] - CLOCK_SLACK:
            return False
        is_since_last_turn = self._paused_at is not None and file.modified_at > self._paused_at
        return not (is_since_last_turn or any(start < file.modified_at < end for start, end in self._pauses))


class Ownership(Record, frozen=True):
    """What is known about the files that one call would destroy."""

    made: frozenset[str]
    """The files that hold no work but the session's own."""
    saved: frozenset[str]
    """The files that a checkpoint holds."""


def ownership_of(
    files: Iterable[LostFile], histories: dict[str, FileHistory], session: SessionFiles
) -> Ownership:
    def is_made(file: LostFile) -> bool:
        history = histories.get(file.path, FileHistory(is_saved=False))
        if history.before_session is not None:
            return matches_blob(history.before_session, file.blobs)
        return history.is_made_by_session or (not history.is_saved and session.has_made(file))

    return Ownership(
        made=frozenset(file.path for file in files if is_made(file)),
        saved=frozenset(path for path, history in histories.items() if history.is_saved),
    )
