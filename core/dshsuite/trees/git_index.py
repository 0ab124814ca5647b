"""Parses git's index file. dulwich's parser takes 160 ms for 10,000 entries, three times our limit."""

import os
import struct
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from dshsuite.home.untrusted import read_start

MAX_INDEX_BYTES = 64 * 2**20

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_HAS_MORE_FLAGS = 0x4000
_MERGE_STAGE = 0x3000
_SUBMODULE_MODE = 0o160000
_CONFLICTED = -1
"""Stands for the time of a file with a merge conflict, so that it never counts as unchanged."""

IndexEntry = tuple[int, int, bytes]
"""A file's modification time in nanoseconds, its size and the id of its blob, as of `git add`."""
_Row = tuple[str, IndexEntry, int]
"""A path, its entry and its mode."""


@dataclass
class GitIndex:
    entries: dict[str, IndexEntry] = field(default_factory=dict)
    """By the path from the repository's root."""
    paths: list[str] = field(default_factory=list)
    """The same paths, sorted."""
    submodules: set[str] = field(default_factory=set)
    written_at: int = 0
    tree: bytes = b""
    """The id of the tree that the entries form, if git has noted it."""

    def has_conflict(self, path: str) -> bool:
        return self.entries[path][0] == _CONFLICTED

    def under(self, path: str) -> list[str]:
        """The tracked files at or below `path`. The root is the empty path."""
        if not path:
            return self.paths
        if path in self.entries:
            return [path]
        return self.paths[bisect_left(self.paths, f"{path}/") : bisect_left(self.paths, f"{path}0")]


def read_index(path: str, id_bytes: int) -> GitIndex:
    """Raises `ValueError` for a damaged index."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return GitIndex()
    return _parse_file(path, id_bytes, status.st_mtime_ns, status.st_ino, status.st_size)


@lru_cache(maxsize=4)
def _parse_file(path: str, id_bytes: int, written_at: int, _inode: int, size: int) -> GitIndex:
    """Parse an index file. The last arguments only serve as part of the cache's key."""
    if size > MAX_INDEX_BYTES:
        raise ValueError("The index is too large")
    try:
        rows, extensions = _parse(read_start(path, size), id_bytes)
        if b"link" in extensions:
            rows = _with_shared_rows(rows, extensions[b"link"], os.path.dirname(path), id_bytes)  # noqa: PTH120
    except (struct.error, IndexError, OSError) as error:
        raise ValueError("The index is damaged") from error
    entries = {name: entry for name, entry, _mode in rows}
    submodules = {name for name, _entry, mode in rows if mode == _SUBMODULE_MODE}
    tree = _root_tree(extensions.get(b"TREE", b""), id_bytes)
    return GitIndex(entries, sorted(entries), submodules, written_at, tree)


def _parse(data: bytes, id_bytes: int) -> tuple[list[_Row], dict[bytes, bytes]]:
    """Return the entries in their order, and the extensions by name."""
    magic, version, count = _HEADER.unpack_from(data)
    if magic != b"DIRC" or version not in (2, 3, 4):
        raise ValueError("The index has an unknown format")
    layout = struct.Struct(f">8xII8xI8xI{id_bytes}sH")
    rows, extensions, position, name = [], {}, _HEADER.size, b""
    for _ in range(count):
        seconds, nanoseconds, mode, size, blob, flags = layout.unpack_from(data, position)
        start = position + layout.size + (2 if flags & _HAS_MORE_FLAGS else 0)
        if version == 4:  # Each name shares its start with the one before.
            dropped, start = _variable_integer(data, start)
            end = data.index(0, start)
            name, position = name[: len(name) - dropped] + data[start:end], end + 1
        else:
            end = data.index(0, start)
            name, position = data[start:end], end + 8 - (end - position) % 8
        modified_at = _CONFLICTED if flags & _MERGE_STAGE else seconds * 10**9 + nanoseconds
        rows.append((name.decode("utf-8", "surrogateescape"), (modified_at, size, blob), mode))
    while position < len(data) - id_bytes:
        name, size = _EXTENSION.unpack_from(data, position)
        position += _EXTENSION.size + size
        extensions[name] = data[position - size : position]
    return rows, extensions


def _with_shared_rows(own: list[_Row], link: bytes, folder: str, id_bytes: int) -> list[_Row]:
    """Complete a split index. Its first entries replace those of the shared file, and have no names."""
    if not any(link[:id_bytes]):
        return own
    shared = read_start(f"{folder}/sharedindex.{link[:id_bytes].hex()}", MAX_INDEX_BYTES)
    rows, _extensions = _parse(shared, id_bytes)
    deleted, position = _bitmap(link, id_bytes, len(rows))
    replaced, _end = _bitmap(link, position, len(rows))
    for number, (_name, entry, mode) in zip(sorted(replaced), own, strict=False):
        rows[number] = (rows[number][0], entry, mode)
    return [row for number, row in enumerate(rows) if number not in deleted] + own[len(replaced) :]


def _bitmap(data: bytes, position: int, limit: int) -> tuple[set[int], int]:
    """Return the bits below `limit` that are set in an EWAH bitmap, and the position after it."""
    (count,) = struct.unpack_from(">4xI", data, position)
    words = iter(struct.unpack_from(f">{count}Q", data, position + 8))
    bits, start = set[int](), 0
    for marker in words:  # Each tells of a run of equal bits, and of how many plain words follow.
        end = start + 64 * (marker >> 1 & 0xFFFF_FFFF)
        if marker & 1:
            bits.update(range(start, min(end, limit)))
        start = end
        for word in islice(words, marker >> 33):
            bits.update(start + bit for bit in range(64) if word >> bit & 1)
            start += 64
    return bits, position + 12 + 8 * count


def _variable_integer(data: bytes, position: int) -> tuple[int, int]:
    """The value, and the position after it."""
    value = -1
    for end in range(position + 1, position + 5):
        value = (value + 1) << 7 | data[end - 1] & 0x7F
        if data[end - 1] < 0x80:
            return value, end
    raise ValueError("The index is damaged")


def _root_tree(trees: bytes, id_bytes: int) -> bytes:
    """The id of the root in the extension that caches trees. Empty where it is missing or out of date."""
    return b"" if trees.startswith(b"\0-") else trees.partition(b"\n")[2][:id_bytes]
