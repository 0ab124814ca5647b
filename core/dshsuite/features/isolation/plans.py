"""Works out what a merge would do to each file of the project, as it is now."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dshsuite.errors import Refusal
from dshsuite.features.isolation.changes import CopyChanges
from dshsuite.features.isolation.store import MAX_MERGED_BYTES, CopyStore
from dshsuite.home.copies import CopyRecord
from dshsuite.i18n import Phrase, phrase
from dshsuite.trees.diffs import is_binary
from dshsuite.trees.three_way import JoinedText, join_texts
from dshsuite.trees.versions import MEBIBYTE, WHY_UNSAVED, PathEdit, Version, ancestors, is_folder
from dshsuite.trees.workspace import WorkspaceFolder

SIDE_NAMES = (b"project", b"session")

MergeAction = Literal["take", "join", "none", "conflict"]
"""`take`: the project gets the copy's version. `join`: both changed it. `none`: it has the change already."""


class FileMerge(Struct, frozen=True):
    edit: PathEdit
    present: Version | None
    """What the project holds."""
    action: MergeAction
    joined: JoinedText | None = None
    why: Phrase | None = None
    """Set for a conflict."""

    @property
    def path(self) -> str:
        return self.edit.path

    @property
    def kind(self) -> Literal["added", "modified", "deleted"]:
        return "deleted" if not self.edit.after else "modified" if self.edit.before else "added"


class MergePlan(Struct, frozen=True):
    record: CopyRecord
    changes: CopyChanges
    files: list[FileMerge]

    @property
    def conflicts(self) -> list[FileMerge]:
        return [file for file in self.files if file.action == "conflict"]


def plan_merge(store: CopyStore, project: WorkspaceFolder, changes: CopyChanges) -> MergePlan:
    if project.root != store.record.source_root or not Path(project.root).is_dir():
        moved = phrase(
            "There is no project at {path}. If it has moved, name its new place: dshsuite merge --into DIR",
            path=store.record.source_root,
        )
        raise Refusal(moved)
    planner = _Planner(store, project)
    deletions_first = sorted(changes.edits, key=lambda edit: edit.after is not None)
    files = sorted(map(planner.plan, deletions_first), key=lambda file: file.path)
    return MergePlan(store.record, changes, files)


class _Planner:
    def __init__(self, store: CopyStore, project: WorkspaceFolder) -> None:
        self._store, self._project = store, project
        self._deleted: set[str] = set()
        self._deleted_by_case: dict[str, str] = {}

    def plan(self, edit: PathEdit) -> FileMerge:
        present = self._store.look_at(self._project.root, edit.path)
        if present and self._is_deleted_in_other_case(edit.path):
            present = None
        why = self._obstacle(edit, present)
        if why:
            return FileMerge(edit, present, "conflict", why=why)
        ours = None if is_folder(present) else present
        if ours == edit.after:
            return FileMerge(edit, present, "none")
        if ours == edit.before:
            if edit.after is None:
                self._deleted.add(edit.path)
                self._deleted_by_case[edit.path.casefold()] = edit.path
            return FileMerge(edit, present, "take")
        joined = self._join(edit.before, ours, edit.after) if ours and edit.after else None
        if joined and not joined.conflicts:
            return FileMerge(edit, present, "join", joined)
        if joined:
            why = phrase("both changed the same lines")
        elif ours is None:
            why = phrase("the session changed it, and the project deleted it")
        elif edit.after is None:
            why = phrase("the session deleted it, and the project changed it")
        else:
            why = phrase("both changed it, and it is binary or too large")
        return FileMerge(edit, present, "conflict", joined, why)

    def _is_deleted_in_other_case(self, path: str) -> bool:
        """Whether the project's file is only found because letter case does not matter there."""
        root, other = self._project.root, self._deleted_by_case.get(path.casefold())
        return other is not None and os.path.samestat(os.lstat(f"{root}/{path}"), os.lstat(f"{root}/{other}"))

    def _obstacle(self, edit: PathEdit, present: Version | None) -> Phrase | None:
        root = self._project.root
        if self._project.relative(Path(root, edit.path)) is None:
            return phrase("it would be written into DSH's home")
        for version in (edit.after, present):
            if version and version.unsaved and not version.digest:
                too_large = phrase("larger than {size} MiB", size=MAX_MERGED_BYTES // MEBIBYTE)
                return too_large if version.unsaved == "large" else WHY_UNSAVED[version.unsaved]
        if edit.after and is_folder(present) and not self._is_emptied(edit.path):
            return phrase("the project has a folder of this name")
        for folder in ancestors(edit.path) if edit.after and not present else ():
            there = self._store.look_at(root, folder)
            if there and not is_folder(there) and folder not in self._deleted:
                return phrase("in the project, {path} is not a folder", path=folder)
        return None

    def _is_emptied(self, folder: str) -> bool:
        """Whether the merge deletes the folder of the project, with all that is in it."""
        root = Path(self._project.root)
        going = self._deleted | {parent for path in self._deleted for parent in ancestors(path)}
        return folder in going and all(
            Path(parent, name).relative_to(root).as_posix() in going
            for parent, folders, files in os.walk(root / folder)
            for name in (*folders, *files)
        )

    def _join(self, base: Version | None, ours: Version, theirs: Version) -> JoinedText | None:
        """Return None unless all three are ordinary files, and text if both sides changed their content."""
        if any(each.kind != "file" or each.unsaved for each in (base or ours, ours, theirs)):
            return None
        old, mine, new = (self._store.content(each) if each else b"" for each in (base, ours, theirs))
        if old is None or mine is None or new is None:
            return None
        if mine in (old, new) or new == old:
            return JoinedText(new if mine == old else mine, ())
        return None if any(map(is_binary, (old, mine, new))) else join_texts(old, mine, new, SIDE_NAMES)
