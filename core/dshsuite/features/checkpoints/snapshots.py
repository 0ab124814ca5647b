"""Brings a store up to date with its workspace, and says what changed."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from stat import S_IMODE, S_ISREG

from msgspec import Struct

from dshsuite.features.checkpoints.settings import CheckpointLimits
from dshsuite.features.checkpoints.store import CheckpointStore, encode
from dshsuite.i18n import Phrase, phrase
from dshsuite.trees.disk import (
    EntryPlace,
    identity_of,
    read_path,
    read_version,
    unsaved_version,
)
from dshsuite.trees.survey import ChangedFolder, TooManyFiles, TreeSurvey
from dshsuite.trees.versions import (
    MAX_IGNORED_BYTES,
    PathEdit,
    Version,
    ancestors,
    is_folder,
    is_walked,
    is_within,
    join,
    split,
    why_unsaved,
)
from dshsuite.trees.workspace import WorkspaceFolder


class SnapshotResult(Struct, frozen=True):
    edits: list[PathEdit]
    """Since the snapshot before. A first one has none."""
    refusal: Phrase | None = None
    """Set if the workspace is past a limit, so that the next command's changes cannot be found."""


def take_snapshot(
    store: CheckpointStore, folder: WorkspaceFolder, limits: CheckpointLimits
) -> SnapshotResult:
    """Save whatever changed. Call it in a transaction."""
    listings = dict(store.db.execute("SELECT folder, listing FROM listings"))
    try:
        survey = TreeSurvey(folder.root, listings, limits.files, folder.excluded)
    except TooManyFiles as refusal:
        store.drop_snapshot()
        return SnapshotResult([], refusal.args[0])
    fits = survey.size <= limits.workspace_bytes
    edits = _StoreUpdate(store, folder.root, listings, saves=fits).run(survey) if fits or listings else []
    if fits:
        return SnapshotResult(edits)
    store.drop_snapshot()
    too_large = phrase(
        "The folder's files take more than {limit} MB. Add some to .gitignore, or raise {key}.",
        limit=f"{limits.megabytes / 2:,g}",
        key="checkpoints.limits.megabytes",
    )
    return SnapshotResult(edits, too_large)


def observe(store: CheckpointStore, root: str, paths: Iterable[str]) -> dict[str, Version | None]:
    """Save these paths alone, and return them with the folders that lead to them. Needs a transaction."""
    wanted = dict.fromkeys(each for path in paths for each in (*ancestors(path), path))
    versions = {path: read_path(root, path, store.save) for path in wanted}
    for path, version in versions.items():
        known = store.entry(path)
        if version != known and not (is_folder(version) and is_folder(known)):
            folder, name = split(path)
            store.set_entries(folder, {name: version})
            if is_folder(known):
                store.remove_beneath(path)
    return versions


def is_in_snapshot(store: CheckpointStore, path: str) -> bool:
    """Whether walks look at this path."""
    return store.has_snapshot and not any(why_unsaved(store.entry(folder)) for folder in ancestors(path))


class _StoreUpdate:
    """Reads what a survey found, and writes it to the store."""

    def __init__(self, store: CheckpointStore, root: str, walked: Collection[bytes], *, saves: bool) -> None:
        self._store, self._root, self._saves = store, root, saves
        self._edits: list[PathEdit] = []
        self._seen_first = set() if walked else {""}
        """Folders that were there before, unsaved. What they hold is not new."""

    def run(self, survey: TreeSurvey) -> list[PathEdit]:
        for folder in survey.changed:
            self._update(folder)
        for path in survey.unreadable:
            with suppress(OSError):
                self._set_folder(path, unsaved_version(os.lstat(f"{self._root}/{path}"), "unreadable"))
        return self._with_moves_marked()

    def _update(self, folder: ChangedFolder) -> None:
        store, path = self._store, folder.path
        if path:
            self._set_folder(path, Version("folder", S_IMODE(folder.status.st_mode)))
        known = store.entries_in(path)
        found: dict[str, Version | None] = dict.fromkeys(known.keys() - folder.names)
        prefix = f"{self._root}/{path}/"
        for name, status in folder.touched.items():
            why = folder.left_out.get(name) or (None if self._saves or name in known else "full")
            if why is None or (why == "ignored" and _was_saved_large(known.get(name), status)):
                found[name] = read_version(EntryPlace(prefix + name), status, store.save)
            else:
                found[name] = unsaved_version(status, why)
        self._set(path, known, found)
        store.db.execute("REPLACE INTO listings VALUES (?, ?)", os.fsencode(path), encode(folder.listing))

    def _set_folder(self, path: str, version: Version) -> None:
        known, (parent, name) = self._store.entry(path), split(path)
        if is_folder(known) and not is_walked(known):
            self._seen_first.add(path)
        self._set(parent, {name: known}, {name: version})

    def _set(self, folder: str, known: dict[str, Version | None], found: dict[str, Version | None]) -> None:
        changed = {name: version for name, version in found.items() if version != known.get(name)}
        self._store.set_entries(folder, changed)
        is_reported = not any(is_within(folder, each) for each in self._seen_first)
        for name, version in changed.items():
            before = known.get(name)
            edits = [PathEdit(join(folder, name), before, version)] if is_reported else []
            if before and before.kind == "folder" and not is_walked(version):
                removed = self._store.remove_beneath(join(folder, name))
                if is_reported and is_walked(before) and not is_folder(version):
                    edits += removed
            self._edits += edits

    def _with_moves_marked(self) -> list[PathEdit]:
        """Something unsaved that has only been renamed is no new file, and a restore must not delete it."""
        lost = {edit.before.identity for edit in self._edits if edit.before and edit.before.unsaved}
        if not lost:
            return self._edits
        moved = {edit.path for edit in self._edits if edit.before is None and self._identity(edit) in lost}
        origin = Version("special", unsaved="moved")
        return [
            PathEdit(edit.path, origin, edit.after) if edit.path in moved else edit
            for edit in self._edits
            if not any(folder in moved for folder in ancestors(edit.path))
        ]

    def _identity(self, edit: PathEdit) -> int | None:
        with suppress(OSError):
            return identity_of(os.lstat(f"{self._root}/{edit.path}"))
        return None


def _was_saved_large(known: Version | None, status: os.stat_result) -> bool:
    """Whether it is a file that a new ignore rule would otherwise take out of the checkpoints."""
    return bool(known and known.digest and known.size > MAX_IGNORED_BYTES) and S_ISREG(status.st_mode)
