"""The files on disk, as they are before a call runs."""

import fnmatch
import glob
import os
import posixpath
import stat
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

from dshsuite.features.guard.acts import LostFile
from dshsuite.features.guard.paths import Place, is_within, real_path, slashed
from dshsuite.features.guard.state.generated import (
    has_generated_name,
    has_marker,
    is_generated_file,
    is_generated_folder,
)
from dshsuite.features.guard.state.repository import Repository
from dshsuite.features.guard.syntax.shell import MAX_CHARACTERS, TooLarge
from dshsuite.home.untrusted import read_start

MAX_MATCHES = 20_000


class Workspace:
    """Remembers what it has read, so it serves for one call. Close it afterwards."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self.project = real_path(place.project)
        self._opened: list[Repository] = []
        self._real_prefix = cache(lambda folder: real_path(folder or "/").rstrip("/") + "/")
        self.repository_of = cache(self._find_repository)
        self._is_in_generated = cache(self._find_generated)

    def close(self) -> None:
        for repository in self._opened:
            repository.close()

    def locate(self, path: str) -> str:
        """`path` with the links among its folders resolved."""
        folder, _, name = path.rpartition("/")
        return self._real_prefix(folder) + name

    def matches(self, pattern: str) -> list[str]:
        """The existing paths that a shell would make of an absolute `pattern`."""
        if os.path.lexists(pattern):
            return [pattern]
        root = self._place.project if is_within(pattern, self._place.project) else ""
        paths = sorted(islice(_glob(glob.escape(root) + pattern[len(root) :]), MAX_MATCHES + 1))
        if len(paths) > MAX_MATCHES:
            raise TooLarge
        return paths

    def script(self, path: str) -> str:
        """The text of a script in the project or a temporary folder. Empty for any other file."""
        path = real_path(path)
        if is_within(path, self.project):
            is_readable = not any(map(has_generated_name, path[len(self.project) :].split("/")))
        else:
            is_readable = self._place.is_temporary(path)
        try:
            content = read_start(path, MAX_CHARACTERS + 1) if is_readable else b""
        except (OSError, ValueError):
            return ""
        is_script = len(content) <= MAX_CHARACTERS and b"\0" not in content
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n") if is_script else ""

    def only_copies(self, paths: Iterable[str], *, recursive: bool) -> Iterator[LostFile]:
        """The files at or below located `paths` that git does not hold and no tool could make again."""
        tracked: defaultdict[Repository, list[str]] = defaultdict(list)
        for path in paths:
            folder, _, name = path.rpartition("/")
            repository = self.repository_of(folder or "/")
            inner = repository.relative(path) if repository else ""
            if repository and inner in repository.index.entries and inner not in repository.index.submodules:
                tracked[repository].append(inner)
            elif not os.path.isdir(path) or os.path.islink(path):
                yield from self.untracked(path, repository, is_folder=False) if os.path.isfile(path) else ()
            elif recursive:
                yield from self._history_in(folder) if name == ".git" else self._only_copies_in(path)
        for repository, inner_paths in tracked.items():
            yield from repository.changed_files(inner_paths)

    def _only_copies_in(self, folder: str) -> Iterator[LostFile]:
        repository = self.repository_of(folder)
        if repository:
            yield from repository.changed_files(repository.index.under(repository.relative(folder)))
        yield from self.untracked(folder, repository, is_folder=True)

    def untracked(
        self, path: str, repository: Repository | None, *, is_folder: bool, enters_repositories: bool = True
    ) -> Iterator[LostFile]:
        """The files at or below `path` that are neither tracked by `repository` nor generated."""
        if self._is_in_generated(path if is_folder else posixpath.dirname(path)):
            return
        if not is_folder:
            yield from self._unless_generated(path, repository)
            return
        tracked = repository.index.entries if repository else {}
        start = len(repository.root) + 1 if repository else 0
        folders = [path]
        while folders:
            folder = folders.pop()
            prefix = f"{folder.rstrip('/')}/"
            entries = _untracked_entries(prefix, prefix[start:], tracked)
            if ".git" in entries and not (repository and folder == repository.root):
                yield from self._only_copies_in(folder) if enters_repositories else ()
                continue
            if has_marker(list(entries)) and folder != self.project:
                continue
            for name, is_subfolder in entries.items():
                child = prefix + name
                if name == ".git":
                    yield from self._history_in(folder) if enters_repositories else ()
                elif is_subfolder and not is_generated_folder(child, repository):
                    folders.append(child)
                elif not is_subfolder:
                    yield from self._unless_generated(child, repository)

    def _unless_generated(self, path: str, repository: Repository | None) -> Iterator[LostFile]:
        status = os.lstat(path)
        if (
            stat.S_ISREG(status.st_mode)
            and status.st_size
            and not is_generated_file(path, status, repository)
        ):
            yield LostFile(path, status.st_mtime)

    def _history_in(self, root: str) -> Iterator[LostFile]:
        """The repository at `root`, unless it is a clone inside the project with everything pushed."""
        status, repository = os.lstat(f"{root}/.git"), self.repository_of(root)
        if not (repository and stat.S_ISDIR(status.st_mode)):  # A worktree's history lies elsewhere.
            return
        if is_within(self.project, root) or repository.has_unpushed_commits():
            yield LostFile(f"{root}/.git", status.st_mtime)

    def _find_repository(self, folder: str) -> Repository | None:
        if os.path.isdir(f"{folder}/.git") or os.path.isfile(f"{folder}/.git"):
            self._opened.append(Repository(folder))
            return self._opened[-1]
        parent = posixpath.dirname(folder)
        return self.repository_of(parent) if parent != folder else None

    def _find_generated(self, folder: str) -> bool:
        """Whether the folder or one above it is generated. Those above the project do not count."""
        parent = posixpath.dirname(folder)
        if parent == folder or is_within(self.project, folder):
            return False
        return self._is_in_generated(parent) or is_generated_folder(folder, self.repository_of(parent))


def _untracked_entries(folder: str, inner: str, tracked: Container[str]) -> dict[str, bool]:
    """Whether each entry is a folder, by name. Tracked files are left out."""
    with os.scandir(folder) as scan:
        return {
            entry.name: entry.is_dir(follow_symlinks=False)
            for entry in scan
            if inner + entry.name not in tracked or entry.is_dir(follow_symlinks=False)
        }


def _glob(pattern: str) -> Iterator[str]:
    """Like `glob.iglob`, which takes three times as long for the last part of a pattern."""
    parent, _, last = pattern.rpartition("/")
    if last == "**" or not glob.has_magic(last):
        yield from map(slashed, glob.iglob(pattern, recursive=True))
        return
    for folder in map(slashed, glob.iglob(f"{parent}/", recursive=True)):
        with suppress(OSError):
            names = fnmatch.filter(os.listdir(folder), last)
            yield from [folder + name for name in names if name[0] != "." or last[0] == "."]
