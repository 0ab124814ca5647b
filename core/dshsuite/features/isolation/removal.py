"""Removes copies: on the user's order, or unasked if they hold nothing that would be missed."""

from contextlib import AbstractContextManager, closing

from msgspec.structs import replace

from dshsuite.features.isolation.changes import find_changes, open_store
from dshsuite.features.isolation.store import store_file
from dshsuite.home import Home
from dshsuite.home.copies import CopyRecord, save_record
from dshsuite.home.files import locked
from dshsuite.home.folders import delete_folder
from dshsuite.trees.names import PACKAGE_FOLDERS
from dshsuite.trees.versions import split

LOCK_SECONDS = 60
"""How long to wait for another merge."""


def copies_lock(home: Home) -> AbstractContextManager[None]:
    """Return the lock that merges and removals hold."""
    return locked(home.copy_records / "lock", LOCK_SECONDS)


def remove_copy(home: Home, record: CopyRecord) -> None:
    """Remove a copy. Its record goes first, or a merge would take what is half removed for deletions."""
    save_record(home, replace(record, state="removed"))
    delete_files(home, record)


def delete_files(home: Home, record: CopyRecord) -> None:
    delete_folder(home.copies / record.key)
    for file in home.copy_records.glob(f"{store_file(home, record).name}*"):
        file.unlink(missing_ok=True)
    store_file(home, record).with_suffix(".lock").unlink(missing_ok=True)


def holds_work(home: Home, record: CopyRecord, max_files: int) -> bool:
    """Whether anything is only in the copy, apart from installed packages."""
    if record.state != "ready":
        return False
    with closing(open_store(home, record)) as store:
        changes = find_changes(store, max_files)
    ignored = (path for path in changes.ignored if split(path)[1] not in PACKAGE_FOLDERS)
    return bool(changes.edits or changes.refs_aside or any(ignored))
