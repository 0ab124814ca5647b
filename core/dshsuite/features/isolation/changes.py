"""What a session has changed in its copy since the start, or since the last merge."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from dshsuite.errors import Refusal
from dshsuite.features.isolation.listing import CountedFiles
from dshsuite.features.isolation.repository import GitFolders
from dshsuite.features.isolation.store import CopyStore, store_file
from dshsuite.home import Home
from dshsuite.home.copies import CopyRecord
from dshsuite.home.paths import typed_path
from dshsuite.i18n import phrase
from dshsuite.trees.names import PACKAGE_FOLDERS, is_unseen
from dshsuite.trees.survey import changed_after, stamp_of
from dshsuite.trees.versions import PathEdit, Version, is_folder, is_within, split
from dshsuite.trees.workspace import WorkspaceFolder


class CopyChanges(Struct, frozen=True):
    edits: list[PathEdit]
    """Of files and links, sorted by path."""
    ignored: list[str]
    """New files and folders, and changed files of brought folders, that a merge leaves in the copy."""
    refs_aside: list[str]
    """A stash or branches of the agent's, whose work may be in none of the files."""


def open_store(home: Home, record: CopyRecord) -> CopyStore:
    """Raises `Refusal` for a damaged copy, in which every file would seem deleted or new."""
    if record.state != "ready":
        raise Refusal(phrase("This session's copy has been removed."))
    root = Path(record.copy_root)
    for needed in (root, store_file(home, record)):
        if not needed.exists() or typed_path(root) != root:
            raise Refusal(phrase("{path} is missing, so this copy can only be discarded.", path=needed))
    return CopyStore(home, record)


def find_changes(store: CopyStore, max_files: int) -> CopyChanges:
    record, base = store.record, store.base()
    found = CountedFiles(WorkspaceFolder(record.copy_root), max_files, base)
    edits = [PathEdit(path, None, Version("special", unsaved="unreadable")) for path in found.unreadable]
    for path in base.keys() | found.files.keys():
        before, status = base.get(path), found.files.get(path)
        if before and status and before.stamp == stamp_of(status):
            continue
        after = None if not status and found.lacks_name(path) else store.look_at(record.copy_root, path)
        edit = PathEdit(path, before.version if before else None, None if is_folder(after) else after)
        is_brought = not before and _is_brought(record, path)
        if edit.before != edit.after and not (is_brought and _is_in_project(store, path, edit.after)):
            edits.append(edit)
    ignored = [path for path in found.ignored if not _is_brought(record, path)]
    ignored += _changed_in_brought(store, found.files)
    return CopyChanges(sorted(edits, key=lambda edit: edit.path), sorted(ignored), _refs_aside(record))


def _changed_in_brought(store: CopyStore, counted: Collection[str]) -> Iterator[str]:
    """Yield the files of brought folders that were written in the copy, and that the project lacks."""
    record = store.record
    for folder in record.brought:
        if split(folder)[1] in PACKAGE_FOLDERS:
            continue
        for parent, _folders, names in os.walk(Path(record.copy_root, folder)):
            for file in (Path(parent, name) for name in names):
                path = file.relative_to(record.copy_root).as_posix()
                if path in counted or is_unseen(path):
                    continue
                with suppress(OSError):
                    is_newer = changed_after(file.lstat(), int(record.created_at * 1e9))
                    if is_newer and not _is_in_project(store, path, store.look_at(record.copy_root, path)):
                        yield path


def _is_brought(record: CopyRecord, path: str) -> bool:
    return any(is_within(path, folder) for folder in record.brought)


def _is_in_project(store: CopyStore, path: str, version: Version | None) -> bool:
    return store.look_at(store.record.source_root, path) == version


def _refs_aside(record: CopyRecord) -> list[str]:
    git = GitFolders.of(Path(record.copy_root))
    tips = git.tips() if git else {}
    return sorted(name for name, commit in tips.items() if commit not in (tips["HEAD"], *record.commits))
