"""A session's changed files with their line counts, kept up to date cheaply for a view that asks often."""

from msgspec import Struct

from dshsuite.features.checkpoints.caveats import Caveat
from dshsuite.features.checkpoints.history import FileChange
from dshsuite.features.checkpoints.record import SessionChanges, SessionRecord
from dshsuite.trees.diffs import LineCounts
from dshsuite.trees.versions import PathEdit

COUNTED_FILES = 500
"""Lines are counted in no more files than this, as each needs a diff."""


class ChangedFile(Struct, frozen=True):
    change: FileChange
    counts: LineCounts | None


class ChangeOverview(Struct, frozen=True):
    turn: int | None = None
    files: list[ChangedFile] = []
    caveats: list[Caveat] = []
    turns: list[int] = []
    can_undo: bool = False

    @property
    def total(self) -> LineCounts | None:
        """None if some files were not counted."""
        counts = [file.counts for file in self.files if file.counts]
        if len(counts) < len(self.files):
            return None
        return LineCounts(sum(each.added for each in counts), sum(each.removed for each in counts), "text")


class ChangeFollower:
    """For one thread at a time."""

    def __init__(self, record: SessionRecord) -> None:
        self.record = record
        self._revision: object = None
        self._changes = SessionChanges()
        self._overview: ChangeOverview | None = None
        self._counts: dict[tuple[PathEdit, ...], LineCounts] = {}

    def overview(self, turn: int | None = None) -> ChangeOverview:
        """Returns the same object until something has changed."""
        revision = self.record.revision()
        if revision != self._revision:
            self._changes, self._revision, self._overview = self.record.changes(), revision, None
        if self._overview is None or self._overview.turn != turn:
            changes = self._changes
            files = changes.files(turn)
            uncounted = [change for change in files[:COUNTED_FILES] if change.edits not in self._counts]
            for change, diffs in zip(uncounted, self.record.diffs(uncounted), strict=True):
                self._counts[change.edits] = LineCounts.of(diffs)
            rows = [ChangedFile(change, self._counts.get(change.edits)) for change in files]
            self._overview = ChangeOverview(
                turn, rows, changes.caveats_on(turn), changes.turns, changes.can_undo
            )
        return self._overview
