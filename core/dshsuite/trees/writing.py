"""Replaces single entries of a workspace, each in one step, without following a link."""

# pathlib has no `dir_fd`.
# ruff: noqa: PTH101, PTH114, PTH118, PTH120

import os
import stat
import sys
from contextlib import suppress

from dshsuite.home.private import FILE_MODE
from dshsuite.home.untrusted import OPEN_FLAGS
from dshsuite.trees.disk import EntryPlace, kind_of, place_of
from dshsuite.trees.names import DRAFT_NAME
from dshsuite.trees.versions import Version, ancestors, join


def make_folders(root: str, path: str) -> None:
    """Create the missing folders on the way to a path."""
    for folder in ancestors(path):
        with place_of(root, folder) as place, suppress(FileExistsError):
            os.mkdir(place.name, dir_fd=place.folder)


def put(place: EntryPlace, version: Version, content: bytes) -> None:
    """Write a file or a link over whatever file or link is there. A folder starts out private."""
    if version.kind == "folder":
        os.mkdir(place.name, stat.S_IRWXU, dir_fd=place.folder)
        return
    draft = EntryPlace(os.path.join(os.path.dirname(place.name), DRAFT_NAME), place.folder)
    try:
        if version.kind == "link":
            os.symlink(os.fsdecode(content), draft.name, dir_fd=draft.folder)
        else:
            write_new(draft, content, version.mode)
        _allow_removal(place)
        os.replace(draft.name, place.name, src_dir_fd=draft.folder, dst_dir_fd=place.folder)
    except OSError:
        with suppress(OSError):
            remove(draft)
        raise


def remove(place: EntryPlace) -> None:
    """Delete a file, a link or an empty folder."""
    _allow_removal(place)
    if kind_of(os.lstat(place.name, dir_fd=place.folder)) == "folder":
        os.rmdir(place.name, dir_fd=place.folder)
    else:
        os.unlink(place.name, dir_fd=place.folder)


def remove_draft(root: str, folder: str) -> None:
    """Delete what a restore or a merge that was killed may have left in a folder."""
    with suppress(OSError), place_of(root, join(folder, DRAFT_NAME)) as place:
        remove(place)


def set_folder_mode(root: str, folder: str, mode: int) -> None:
    with place_of(root, f"{folder}/.") as inside:
        os.chmod(inside.name if inside.folder is None else inside.folder, mode)


def write_all(handle: int, content: bytes) -> None:
    """Write all of `content`. A file object would cost three more system calls."""
    rest = memoryview(content)
    while rest:
        rest = rest[os.write(handle, rest) :]


def write_new(draft: EntryPlace, content: bytes, mode: int) -> None:
    """Create a file where there is none. Others may see it half written."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | OPEN_FLAGS
    handle = os.open(draft.name, flags, FILE_MODE, dir_fd=draft.folder)
    try:
        write_all(handle, content)
        os.chmod(draft.name if sys.platform == "win32" else handle, mode)
    finally:
        os.close(handle)


def _allow_removal(place: EntryPlace) -> None:
    """Make a file writable on Windows, which neither deletes nor replaces a read-only one."""
    if sys.platform == "win32" and not os.path.islink(place.name):
        with suppress(FileNotFoundError):
            os.chmod(place.name, stat.S_IWRITE)
