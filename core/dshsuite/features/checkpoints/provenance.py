"""Tells the guard which files are saved, and which are the session's own work."""

from collections.abc import Iterable
from pathlib import Path

from dshsuite.contracts.files import FileHistory
from dshsuite.features.checkpoints.history import FileChange, file_changes, recorded_edits
from dshsuite.features.checkpoints.recorder import Recorder
from dshsuite.features.checkpoints.snapshots import is_in_snapshot
from dshsuite.features.checkpoints.store import CheckpointStore
from dshsuite.trees.disk import EntryPlace, status_at
from dshsuite.trees.survey import changed_after
from dshsuite.trees.versions import MEBIBYTE, ancestors, why_unsaved

MAX_ORIGINAL_BYTES = MEBIBYTE


def file_histories(recorder: Recorder, session: str, paths: Iterable[str]) -> dict[str, FileHistory]:
    """Return the history of each absolute path that lies in the workspace."""
    store = recorder.store
    inside = {path: inner for path in paths if (inner := recorder.folder.relative(Path(path)))}
    if not store.has_snapshot or any(_needs_walk(recorder, *pair) for pair in inside.items()):
        recorder.walk()
    own = {
        change.path: change for change in file_changes(recorded_edits(store, session)) if change.is_certain
    }
    return {path: _history(store, inner, own) for path, inner in inside.items()}


def _needs_walk(recorder: Recorder, path: str, inner: str) -> bool:
    status = status_at(EntryPlace(path))
    if status is None or not is_in_snapshot(recorder.store, inner):
        return False
    return changed_after(status, recorder.walked_ns) or recorder.store.entry(inner) is None


def _history(store: CheckpointStore, path: str, own: dict[str, FileChange]) -> FileHistory:
    if not is_in_snapshot(store, path):
        unsaved = (own[each] for each in ancestors(path) if each in own and why_unsaved(store.entry(each)))
        return FileHistory(False, any(change.before is None for change in unsaved))
    present, change = store.entry(path), own.get(path)
    is_saved = bool(present and present.digest)
    if change is None or len(change.edits) > 1 or change.after != present:
        return FileHistory(is_saved)
    if change.before is None:
        return FileHistory(is_saved, is_made_by_session=True)
    original = store.content(change.before) if change.before.size <= MAX_ORIGINAL_BYTES else None
    return FileHistory(is_saved, before_session=original)
