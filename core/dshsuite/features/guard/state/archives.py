"""Reads an archive on disk, to tell which files unpacking it would change."""

import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from dshsuite.home.untrusted import read_start

MAX_MEMBERS = 20_000
MAX_READ_BYTES = 32 * 2**20
"""A compressed tar file can only be listed by unpacking all of it."""


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


def files_replaced(archive: str, target_of: Callable[[str], str | None]) -> list[str] | None:
    """Return the existing files that would get other content. None if the archive cannot be read in time.

    `target_of` gives the path that a member is unpacked to, or None if it is left out.
    """
    if not os.path.isfile(archive):
        return None
    replaced = []
    try:
        for number, member in enumerate(_members(archive)):
            if number > MAX_MEMBERS:
                return None
            target = target_of(member.name)
            if target and os.path.isfile(target) and _differs(member, target):
                replaced.append(target)
    except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile):
        return None
    return replaced


def _members(archive: str) -> Iterator[_Member]:
    if not tarfile.is_tarfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                yield _Member(info.filename, info.file_size, partial(zipped.open, info))
        return
    with tarfile.open(archive) as tar:
        for entry in tar:
            if entry.offset_data + entry.size > MAX_READ_BYTES:
                raise tarfile.ReadError("too large")
            yield _Member(entry.name, entry.size if entry.isfile() else -1, partial(tar.extractfile, entry))


def _differs(member: _Member, file: str) -> bool:
    if os.path.islink(file) or member.size > MAX_READ_BYTES or member.size != os.path.getsize(file):
        return True
    content = member.open()
    return content is None or content.read(member.size) != read_start(file, member.size)
