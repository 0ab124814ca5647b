"""Writes a planned merge into the project's files. The project's `.git` is never touched.

Each file is replaced in one step, and the copy is only read. So a merge that is killed has lost nothing,
and running it again completes it.
"""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from dshsuite.errors import Refusal
from dshsuite.features.isolation.plans import FileMerge, MergePlan
from dshsuite.features.isolation.store import BaseFile, CopyStore
from dshsuite.i18n import phrase
from dshsuite.trees import writing
from dshsuite.trees.disk import place_of
from dshsuite.trees.versions import ancestors, is_folder, split


class MergeOutcome(Struct, frozen=True):
    merged: list[FileMerge] = []
    marked: list[FileMerge] = []
    """Written with conflict markers."""
    left: list[FileMerge] = []
    """Still only in the copy. Each says why."""


def carry_out(store: CopyStore, plan: MergePlan) -> MergeOutcome:
    """Write all that can be written, which includes conflicts between lines, with markers."""
    outcome = MergeOutcome()
    for file in sorted(plan.files, key=lambda file: file.edit.after is not None):
        if file.action == "conflict" and not file.joined:
            outcome.left.append(file)
            continue
        try:
            with store.db.transaction():  # One for each file, or a second run would join them again.
                _merge_file(store, file)
        except (OSError, Refusal) as error:
            why = phrase("{error}", error=getattr(error, "strerror", None) or error)
            outcome.left.append(replace(file, why=why))
        else:
            (outcome.marked if file.action == "conflict" else outcome.merged).append(file)
    return outcome


def _merge_file(store: CopyStore, file: FileMerge) -> None:
    root, after = store.record.source_root, file.edit.after
    content = store.content(after) if after else b""
    is_untouched = is_folder(file.present) or store.look_at(root, file.path) == file.present
    if content is None or not is_untouched:
        raise Refusal(phrase("it changed after the preview"))
    if after is None:
        if file.action == "take":
            _delete(store, file.path)
        store.drop_from_base(file.path)
        return
    if not after.unsaved:
        store.save(content)
    if file.action != "none":
        writing.make_folders(root, file.path)
        writing.remove_draft(root, split(file.path)[0])
        with place_of(root, file.path) as place:
            writing.put(
                place, replace(after, mode=_mode(file)), file.joined.content if file.joined else content
            )
    store.set_base([(file.path, BaseFile(after))])


def _mode(file: FileMerge) -> int:
    """Return the project's mode, unless the session has changed it."""
    before, after = file.edit.before, file.edit.after
    assert after
    keeps_own = file.joined and (before is None or before.mode == after.mode)
    return file.present.mode if file.present and keeps_own else after.mode & 0o777


def _delete(store: CopyStore, path: str) -> None:
    """Delete a file, and the folders that this empties and that the copy no longer has."""
    record = store.record
    with place_of(record.source_root, path) as place:
        writing.remove(place)
    with suppress(OSError):
        for folder in reversed([*ancestors(path)]):
            if is_folder(store.look_at(record.copy_root, folder)):
                break
            with place_of(record.source_root, folder) as place:
                writing.remove(place)
