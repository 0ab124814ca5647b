"""Reads entries of a workspace without following a link or blocking on a pipe."""

# pathlib has no `dir_fd`, and costs more than the calls that it wraps.
# ruff: noqa: PTH118

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256
from typing import NamedTuple

from dshsuite.home.untrusted import read_start
from dshsuite.trees.versions import MAX_FILE_BYTES, EntryKind, Version, WhyUnsaved, ancestors

Keep = Callable[[bytes], bytes]
"""Takes content and returns its digest, perhaps after saving it."""


class EntryPlace(NamedTuple):
    """How to name an entry to the system: by its name in an open folder, or by its full path."""

    name: str
    folder: int | None = None


def digest_of(content: bytes) -> bytes:
    return sha256(content).digest()


@contextmanager
def place_of(root: str, path: str) -> Iterator[EntryPlace]:
    """Raises `NotADirectoryError` where a folder on the way is a link or a file."""
    if sys.platform == "win32":  # It has no `dir_fd`, so each folder is checked instead of held open.
        for folder in ancestors(path):
            if kind_of(os.lstat(os.path.join(root, folder))) != "folder":
                raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
        yield EntryPlace(os.path.join(root, path))
        return
    *folders, name = path.split("/")
    with ExitStack() as opened:
        handle = None
        for folder in (root, *folders):
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=handle)
            opened.callback(os.close, handle)
        yield EntryPlace(name, handle)


def kind_of(status: os.stat_result) -> EntryKind:
    if stat.S_ISREG(status.st_mode):
        return "file"
    if stat.S_ISLNK(status.st_mode):
        return "link"
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return "special"  # A junction.
    return "folder" if stat.S_ISDIR(status.st_mode) else "special"


def identity_of(status: os.stat_result) -> int:
    return hash((status.st_ino, status.st_mtime_ns, status.st_size))


def unsaved_version(status: os.stat_result, why: WhyUnsaved) -> Version:
    return Version(
        kind_of(status), stat.S_IMODE(status.st_mode), status.st_size, b"", why, identity_of(status)
    )


def status_at(place: EntryPlace) -> os.stat_result | None:
    try:
        return os.lstat(place.name, dir_fd=place.folder)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_version(place: EntryPlace, status: os.stat_result, keep: Keep) -> Version | None:
    """Return what is at the place, of which `status` was just taken. None if it has gone since."""
    kind, mode = kind_of(status), stat.S_IMODE(status.st_mode)
    if kind == "folder":
        return Version(kind, mode)
    if kind == "special" or status.st_size > MAX_FILE_BYTES:
        return unsaved_version(status, "special" if kind == "special" else "large")
    try:
        if kind == "link":
            mode, content = 0, os.fsencode(os.readlink(place.name, dir_fd=place.folder))
        else:
            content = read_start(place.name, MAX_FILE_BYTES + 1, place.folder)
    except FileNotFoundError:
        return None
    except OSError:
        return unsaved_version(status, "unreadable")
    if len(content) > MAX_FILE_BYTES:
        return unsaved_version(status, "large")
    return Version(kind, mode, len(content), keep(content))


def read_path(root: str, path: str, keep: Keep) -> Version | None:
    """Return what is at a path. Nothing is, where the way leads through a link."""
    try:
        with place_of(root, path) as place:
            status = status_at(place)
            return status and read_version(place, status, keep)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return Version("special", unsaved="unreadable")
