"""What a restore would do. Making a plan changes nothing."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.features.checkpoints.history import FileChange, edits_of_step, without_implied_folders
from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.i18n import Phrase, phrase
from dshsuite.trees.disk import digest_of, read_path
from dshsuite.trees.names import DRAFT_NAME
from dshsuite.trees.versions import (
    WHY_UNSAVED,
    Version,
    ancestors,
    is_folder,
    is_within,
    join,
    split,
    why_unsaved,
)


class Reversal(Struct, frozen=True):
    """The taking back of one path's change."""

    change: FileChange
    present: Version | None
    obstacle: Phrase | None = None
    """Why the path is left as it is."""

    @property
    def path(self) -> str:
        return self.change.path

    @property
    def target(self) -> Version | None:
        return self.change.before

    @property
    def action(self) -> Literal["delete", "recreate", "revert"]:
        return "delete" if self.target is None else "recreate" if self.present is None else "revert"

    @property
    def has_changed_since(self) -> bool:
        """Whether the restore also takes back a change that is not among the chosen ones."""
        if is_folder(self.present) and is_folder(self.change.after):
            return False
        return self.present != self.change.after or len(self.change.edits) > 1


class RestorePlan(Struct, frozen=True):
    session: str
    reversals: tuple[Reversal, ...]
    """By path. Those that are already as they should be are in `settled` instead."""
    settled: tuple[FileChange, ...] = ()
    turn: int | None = None
    undoes: int | None = None
    """For an undo: the step of the restore that it takes back."""
    completes: int | None = None
    """The step of an earlier restore that was cut short."""

    @property
    def possible(self) -> list[Reversal]:
        return [reversal for reversal in self.reversals if not reversal.obstacle]

    @property
    def is_needed(self) -> bool:
        """Whether there is a file to change, or else an earlier restore to close or to clear away."""
        return bool(self.possible or self.completes or (self.undoes and not self.reversals))


def worth_listing(reversals: Collection[Reversal]) -> list[Reversal]:
    """Leave out each folder that comes or goes with the files in it."""
    listed = {change.path for change in without_implied_folders([each.change for each in reversals])}
    return [reversal for reversal in reversals if reversal.path in listed or reversal.obstacle]


def plan_restore(
    store: CheckpointStore, root: str, session: str, changes: list[FileChange], paths: Collection[str] = ()
) -> RestorePlan:
    """Plan to take back the changes; with `paths`, only those at or beneath them."""
    chosen = [change for change in changes if not paths or _is_chosen(change, paths)]
    names_in = cache(lambda folder: _names_in(root, folder))
    reversals, settled = {}, []
    for change in chosen:
        folder, name = split(change.path)
        # Where letter case does not matter, a file would also be found under a name that it no longer has.
        names = names_in(folder)
        present = read_path(root, change.path, digest_of) if names is None or name in names else None
        if _is_restored(present, change.before):
            settled.append(change)
        else:
            reversal = Reversal(change, present)
            obstacle = _obstacle(store, reversal, is_named=_is_named(change.path, paths))
            reversals[change.path] = replace(reversal, obstacle=obstacle)
    for path in sorted(reversals, reverse=True):  # A folder comes after what is in it.
        obstacle = reversals[path].obstacle or _left_inside(path, reversals, names_in(path))
        reversals[path] = replace(reversals[path], obstacle=obstacle)
    for path, reversal in reversals.items():
        reversals[path] = replace(reversal, obstacle=reversal.obstacle or _in_the_way(root, path, reversals))
    # A folder that only leads to a named path is worth no mention if it stays.
    wanted = (
        each for each in reversals.values() if not (each.obstacle and paths) or _is_named(each.path, paths)
    )
    return RestorePlan(session, tuple(wanted), tuple(settled), completes=store.unfinished_restore(session))


def plan_undo(store: CheckpointStore, root: str, session: str) -> RestorePlan | None:
    """Plan to take back the session's latest restore. None if there is none."""
    step = store.latest_restore(session)
    if step is None:
        return None
    changes = [FileChange(edit.path, (edit,), step) for edit in edits_of_step(store, step)]
    return replace(plan_restore(store, root, session, changes), undoes=step, completes=None)


def _is_chosen(change: FileChange, paths: Collection[str]) -> bool:
    if _is_named(change.path, paths):
        return True
    came_or_went = change.kind != "modified" and is_folder(change.before or change.after)
    return came_or_went and any(is_within(path, change.path) for path in paths)


def _is_named(path: str, paths: Collection[str]) -> bool:
    return any(is_within(path, each) for each in paths)


def _is_restored(present: Version | None, target: Version | None) -> bool:
    if present and target and present.kind == target.kind == "folder" and not target.unsaved:
        return present.mode == target.mode
    return present == target


def _names_in(root: str, folder: str) -> set[str] | None:
    """None if the folder cannot be listed."""
    with suppress(OSError):
        return set(os.listdir(f"{root}/{folder}")) - {DRAFT_NAME}  # noqa: PTH208
    return None


def _obstacle(store: CheckpointStore, reversal: Reversal, *, is_named: bool) -> Phrase | None:
    change, present, target = reversal.change, reversal.present, reversal.target
    if target and target.unsaved:
        return phrase("what it held before was not saved: {why}", why=WHY_UNSAVED[target.unsaved])
    if target and target.digest and store.content(target) is None:
        return phrase("its saved content is missing or damaged")
    # An ignored folder looks like any other from outside.
    why = why_unsaved(change.after) if is_folder(present) else why_unsaved(present)
    if why and not (is_folder(present) and is_folder(target)):
        return phrase("what it holds now is not saved: {why}", why=WHY_UNSAVED[why])
    if not (change.is_certain or is_named):
        return phrase("it may be another's work, or moved here; name the path to restore it")
    return None


def _left_inside(path: str, reversals: dict[str, Reversal], names: set[str] | None) -> Phrase | None:
    if not is_folder(reversals[path].present) or is_folder(reversals[path].target):
        return None
    inside = (reversals.get(join(path, name)) for name in names or ())
    if all(each and each.target is None and not each.obstacle for each in inside):
        return None
    return phrase("other files are in this folder")


def _in_the_way(root: str, path: str, reversals: dict[str, Reversal]) -> Phrase | None:
    if reversals[path].target is None or reversals[path].present:
        return None
    for folder in ancestors(path):
        planned = reversals.get(folder)
        if planned and not planned.obstacle and is_folder(planned.target):
            if is_folder(planned.present):
                continue
            return None
        found = read_path(root, folder, digest_of)
        if not is_folder(found):
            return phrase("{folder} is now a link or a file", folder=folder) if found else None
    return None
