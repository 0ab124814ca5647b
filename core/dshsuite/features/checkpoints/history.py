"""What a session or one of its turns changed, file by file."""

import os
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from dshsuite.features.checkpoints.store import CheckpointStore, decode_version
from dshsuite.trees.versions import (
    PathEdit,
    Version,
    WhyUnsaved,
    ancestors,
    is_walked,
    why_unsaved,
)


class RecordedEdit(Struct, frozen=True, gc=False):
    step: int
    turn: int
    edit: PathEdit
    is_certain: bool
    is_taken_back: bool


class FileChange(Struct, frozen=True):
    path: str
    edits: tuple[PathEdit, ...]
    """One for each run of changes. There are several if somebody else changed the file between them."""
    first_step: int
    turns: tuple[int, ...] = ()
    is_certain: bool = True
    """False if another session, or the user, could equally have made it, or it may have been moved in."""
    is_taken_back: bool = False

    @property
    def before(self) -> Version | None:
        return self.edits[0].before

    @property
    def after(self) -> Version | None:
        return self.edits[-1].after

    @property
    def kind(self) -> Literal["added", "modified", "deleted"]:
        return "added" if self.before is None else "deleted" if self.after is None else "modified"

    @property
    def unsaved(self) -> WhyUnsaved | None:
        return why_unsaved(self.before) or why_unsaved(self.after)


def recorded_edits(store: CheckpointStore, session: str) -> list[RecordedEdit]:
    """Return the edits of all the session's turns, oldest first."""
    rows = store.db.execute(
        "SELECT id, turn, path, before, after, is_certain, taken_back_by FROM steps JOIN edits ON step = id"
        " WHERE session = ? AND turn IS NOT NULL ORDER BY id",
        session,
    )
    return [
        RecordedEdit(step, turn, _edit_of(path, before, after), bool(is_certain), restore is not None)
        for step, turn, path, before, after, is_certain, restore in rows
    ]


def edits_of_step(store: CheckpointStore, step: int) -> list[PathEdit]:
    rows = store.db.execute("SELECT path, before, after FROM edits WHERE step = ?", step)
    return sorted((_edit_of(*row) for row in rows), key=lambda edit: edit.path)


def _edit_of(path: bytes, before: bytes, after: bytes) -> PathEdit:
    return PathEdit(os.fsdecode(path), decode_version(before), decode_version(after))


def file_changes(recorded: Iterable[RecordedEdit], turn: int | None = None) -> list[FileChange]:
    """Return a turn's changes, by path. With no turn, those of the session that were not taken back."""
    by_path: dict[str, list[RecordedEdit]] = defaultdict(list)
    for each in recorded:
        if each.turn == turn or (turn is None and not each.is_taken_back):
            by_path[each.edit.path].append(each)
    changes = (_merged(path, by_path[path]) for path in sorted(by_path))
    return [change for change in changes if change.edits]


def without_implied_folders(changes: list[FileChange]) -> list[FileChange]:
    """Leave out each folder that came or went with the files that are listed in it."""
    implied = {folder for change in changes for folder in ancestors(change.path)}
    return [
        change
        for change in changes
        if change.path not in implied
        or change.kind == "modified"
        or not is_walked(change.before or change.after)
    ]


def _merged(path: str, recorded: list[RecordedEdit]) -> FileChange:
    chosen = [each for each in recorded if each.is_certain] or recorded
    chosen = [each for each in chosen if not each.is_taken_back] or chosen
    runs: list[PathEdit] = []
    for each in chosen:
        edit = each.edit
        if runs and runs[-1].after == edit.before:
            edit = PathEdit(path, runs.pop().before, edit.after)
        if edit.before != edit.after:
            runs.append(edit)
    if runs and runs[0].before is None and runs[-1].after is None:
        runs = []
    first, turns = chosen[0], tuple(dict.fromkeys(each.turn for each in chosen))
    return FileChange(path, tuple(runs), first.step, turns, first.is_certain, first.is_taken_back)
