"""Finds the folders of a workspace that changed since the last snapshot, reading no file's content."""

import os
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import islice
from operator import attrgetter

from msgspec import Struct, msgpack

from dshsuite.errors import Refusal
from dshsuite.home.untrusted import IgnoreRules
from dshsuite.i18n import phrase
from dshsuite.trees.disk import kind_of
from dshsuite.trees.names import DEFAULT_RULES, UNSEEN_NAMES
from dshsuite.trees.versions import MAX_FILE_BYTES, MAX_IGNORED_BYTES, WhyUnsaved, join, split

SAME_TICK_NS = 50_000_000
COARSE_TICK_NS = 2_000_000_000
"""For file systems that store whole seconds."""
UNSETTLED = 0
"""The stamp of an entry that could change again with no change of its times."""
FOLDER_TIMES_HOLD = sys.platform != "win32"
"""On Windows a folder's times can stay the same when its entries change."""

_stamp_fields = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino", "st_mode")


class TooManyFiles(Refusal):
    pass


class Listing(Struct, array_like=True, gc=False):
    """A folder as it was last seen. While the stamps are the same, so is everything else."""

    stamp: int
    names: bytes
    """Those of its entries, apart from `folders`, joined by `/`."""
    stamps: list[int]
    folders: bytes
    """The names of the folders in it that are walked."""
    size: int
    """The bytes of the files in it that are to be saved."""

    def stamps_by_name(self) -> dict[str, int]:
        return dict(zip(_split_names(self.names), self.stamps, strict=True))


class ChangedFolder(Struct, gc=False):
    path: str
    status: os.stat_result
    listing: Listing
    names: set[str]
    """Of all its entries."""
    touched: dict[str, os.stat_result]
    """The entries that may have changed, apart from the folders that are walked."""
    left_out: dict[str, WhyUnsaved]


_decode_listing = msgpack.Decoder(Listing).decode


class TreeSurvey:
    """One walk. It raises `TooManyFiles` as soon as it has counted more than `max_files`."""

    def __init__(
        self, root: str, listings: Mapping[bytes, bytes], max_files: int, excluded: Collection[str] = ()
    ) -> None:
        self.changed: list[ChangedFolder] = []
        """Each comes before the folders in it."""
        self.unreadable: list[str] = []
        """Folders that could not be listed, or went during the walk."""
        self.files = self.size = 0
        self._root, self._listings, self._max_files, self._excluded = root, listings, max_files, excluded
        self._rules = IgnoreRules(root, DEFAULT_RULES)
        self._started = time.time_ns()
        pending = [""]
        while pending:
            folder = pending.pop()
            listing = self._visit(folder)
            self.files += len(listing.stamps) + bool(folder)
            self.size += listing.size
            self._check_count(0)
            if listing.folders:
                pending += [join(folder, name) for name in _split_names(listing.folders)]

    def _visit(self, folder: str) -> Listing:
        prefix = f"{self._root}/{folder}/" if folder else f"{self._root}/"
        stored = self._listings.get(os.fsencode(folder))
        old = _decode_listing(stored) if stored else None
        try:
            status = os.lstat(prefix[:-1])
            if old and FOLDER_TIMES_HOLD and old.stamp == stamp_of(status):
                with suppress(OSError):
                    start = os.fsencode(prefix)  # With bytes, `lstat` need not encode each path.
                    paths = [start + name for name in old.names.split(b"/") if name]
                    if old.stamps == list(map(hash, map(_stamp_fields, map(os.lstat, paths)))):
                        return old
            changed = self._list(folder, prefix, status, old)
        except OSError:
            if not folder:
                raise
            self.unreadable.append(folder)
            return Listing(UNSETTLED, b"", [], b"", 0)
        if changed.listing != old or changed.touched or changed.listing.stamp == UNSETTLED:
            self.changed.append(changed)
        return changed.listing

    def _list(self, folder: str, prefix: str, own: os.stat_result, old: Listing | None) -> ChangedFolder:
        old_stamps = old.stamps_by_name() if old else {}
        stamps, folders, size = {}, [], 0
        touched, left_out = {}, dict[str, WhyUnsaved]()
        for name, status in self._statuses(folder, prefix).items():
            is_folder = kind_of(status) == "folder"
            why = None
            if is_folder or status.st_size > MAX_IGNORED_BYTES:
                why = self._why_left_out(join(folder, name), status)
            if why:
                left_out[name] = why
            elif is_folder:
                folders.append(name)
                continue
            else:
                size += status.st_size
            stamp = stamps[name] = self._stamp(status)
            if (why and is_folder) or stamp == UNSETTLED or stamp != old_stamps.get(name):
                touched[name] = status
        listing = Listing(
            self._stamp(own), _join_names(stamps), [*stamps.values()], _join_names(folders), size
        )
        return ChangedFolder(folder, own, listing, {*stamps, *folders}, touched, left_out)

    def _statuses(self, folder: str, prefix: str) -> dict[str, os.stat_result]:
        with os.scandir(prefix) as entries:
            names = [entry.name for entry in islice(entries, self._max_files + len(UNSEEN_NAMES) + 1)]
        names = [name for name in names if name.lower() not in UNSEEN_NAMES]
        self._check_count(len(names))
        statuses = {}
        for name in names:
            with suppress(FileNotFoundError):
                statuses[name] = os.lstat(prefix + name)
        for parent, name in map(split, self._excluded):
            if parent == folder:
                statuses.pop(name, None)
        return statuses

    def _why_left_out(self, path: str, status: os.stat_result) -> WhyUnsaved | None:
        """Return why a folder or a big file is not saved, or None if it is."""
        if kind_of(status) == "folder":
            # A folder that was once saved stays so, or a new rule could hide what happens to it.
            is_new = os.fsencode(path) not in self._listings
            return "ignored" if is_new and self._rules.ignores(path, is_folder=True) else None
        if status.st_size > MAX_FILE_BYTES:
            return "large"
        return "ignored" if self._rules.ignores(path, is_folder=False) else None

    def _stamp(self, status: os.stat_result) -> int:
        return UNSETTLED if changed_after(status, self._started) else stamp_of(status)

    def _check_count(self, more: int) -> None:
        if self.files + more > self._max_files:
            raise TooManyFiles(
                phrase(
                    "The folder has more than {limit} files. Add some to .gitignore, or raise {key}.",
                    limit=f"{self._max_files:,}",
                    key="checkpoints.limits.files",
                )
            )


def stamp_of(status: os.stat_result) -> int:
    """Return a number that changes with the entry."""
    return hash(_stamp_fields(status))


def changed_after(status: os.stat_result, moment_ns: int) -> bool:
    """Whether the entry's times are later than the moment, or too close to it to tell."""
    return is_after(max(status.st_mtime_ns, status.st_ctime_ns), moment_ns)


def is_after(file_time_ns: int, moment_ns: int) -> bool:
    return file_time_ns > moment_ns - (SAME_TICK_NS if file_time_ns % 1_000_000_000 else COARSE_TICK_NS)


def _join_names(names: Collection[str]) -> bytes:
    return os.fsencode("/".join(names))


def _split_names(names: bytes) -> list[str]:
    return os.fsdecode(names).split("/") if names else []
