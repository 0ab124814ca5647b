"""Follows a call's removals, copies and moves, and tells which of them destroy an only copy."""

import filecmp
import glob
import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Literal

from dshsuite.features.guard.acts import COLLISION, Loss, LostFile
from dshsuite.features.guard.paths import Place, is_within, real_path
from dshsuite.features.guard.state.search import FileSearch
from dshsuite.features.guard.state.workspace import Workspace
from dshsuite.features.guard.syntax.shell import LISTED, listing_marker, listing_number

MAX_FILES = 2_000

_COMPUTED = re.compile(r"[$‹]|%\w+%|\{.*(,|\.\.).*\}|(^|/)~\w")

Arrival = Literal["sure", "if-absent", "unsure"]
"""Whether a copy or a move puts all of the source's content at the target."""


class FileLosses:
    """All paths are absolute. They may hold wildcards, and markers for text that only running would tell."""

    def __init__(self, place: Place, workspace: Workspace | None) -> None:
        """Without a workspace, only temporary files are known to be free."""
        self.place = place
        self._workspace = workspace
        self.wants_disk = False
        """A workspace would have told more."""
        self.is_elsewhere = False
        """The present command runs on another machine or in an unknown folder."""
        self.is_in_script = False
        """The present command comes from a file. A project's scripts may rewrite their own output."""
        self.created: set[str] = set()
        self.doubtful_folders: set[str] = set()
        """Folders that the call changes to though they are missing, so that it may stay where it was."""
        self.saved: list[Callable[[str], bool]] = []
        """Each tells whether an earlier stash, commit or patch file has saved a file."""
        self.staged: list[Callable[[str], bool]] = []
        """Each tells whether an earlier `git add` has staged a file."""
        self._searches: list[tuple[FileSearch, str]] = []
        self._copies: dict[str, set[str]] = {}
        """For each path that the call has copied or moved something to, where that came from."""
        self._vacated: set[str] = set()
        """The paths among those sources that the call has since moved away or removed."""

    def look(self) -> Workspace | None:
        """The workspace, if there is one and the present command runs in it."""
        return None if self.is_elsewhere else self.look_here()

    def look_here(self) -> Workspace | None:
        self.wants_disk = True
        return self._workspace

    def peek(self) -> Workspace | None:
        """Like `look`, for a detail that matters only if the call destroys something."""
        return None if self.is_elsewhere else self._workspace

    def is_computed(self, path: str) -> bool:
        """Whether a part of `path` is unknown until the call runs."""
        return bool(_COMPUTED.search(LISTED.sub("", path.removeprefix(self.place.project))))

    def listing(self, root: str, expression: Sequence[str], cwd: str) -> str:
        """A path that stands for all that `find` would select below `root`."""
        self._searches.append((FileSearch(root, expression), self.place.resolve(root, cwd)))
        return f"{root}/{listing_marker(len(self._searches) - 1)}"

    def narrow(self, listed: str) -> None:
        """Note that a filter such as `grep` may have dropped some of the paths in `listed`."""
        for marker in LISTED.findall(listed):
            self._searches[listing_number(marker)][0].is_exact = False

    def create(self, path: str) -> None:
        workspace = None if self.place.is_temporary(path) or self.is_computed(path) else self.look()
        if workspace and not os.path.lexists(path):
            self.created.add(workspace.locate(path))

    def remove(self, pattern: str, *, recursive: bool) -> Loss:
        if self.place.is_temporary(pattern) and not self._vacated:
            return Loss()
        workspace = self.look()
        if workspace is None or self.is_computed(pattern):
            return Loss(is_known=self.is_in_script or self.place.is_temporary(pattern))
        paths, is_exact = self._expand(pattern, workspace)
        loss = self._destroy(paths or [pattern], workspace, recursive=recursive)
        # Outside the project, DSH's sandbox or a container may show the command other files than we see.
        is_seen = os.path.lexists(LISTED.split(pattern)[0]) or is_within(
            workspace.locate(pattern), workspace.project
        )
        is_doubtful = not is_seen or _is_under_any(pattern, self.doubtful_folders)
        loss.is_known &= not is_doubtful or self.place.is_temporary(pattern)
        loss.is_certain = is_exact
        return loss

    def replace(self, path: str) -> Loss:
        """The loss from writing new content into a file."""
        is_free = self.is_in_script or self.is_computed(path) or self.place.is_temporary(path)
        workspace = None if is_free else self.look()
        if workspace is None:
            return Loss(is_known=is_free)
        self.create(path)
        paths, _is_exact = self._expand(path, workspace)
        return self._destroy(map(real_path, paths or [path]), workspace, recursive=False)

    def at_risk_in(self, patterns: Iterable[str]) -> Loss:
        """The loss from writing files of unknown names at or below these paths."""
        workspace = self.look()
        if workspace is None:
            return Loss()
        paths = {workspace.locate(path) for pattern in patterns for path in workspace.matches(pattern)}
        files = workspace.only_copies(paths - self._vacated, recursive=True)
        loss = self._unless_held(file for file in files if not file.path.endswith("/.git"))
        return loss + Loss(is_certain=False)

    def is_missing(self, path: str) -> bool:
        return self.peek() is not None and not self.is_computed(path) and not os.path.lexists(path)

    def matches_several(self, pattern: str) -> bool:
        workspace = self.peek()
        return workspace is not None and len(workspace.matches(pattern)) > 1

    def is_link(self, path: str) -> bool:
        return self.peek() is not None and os.path.islink(path)

    def is_folder(self, path: str) -> bool:
        """Whether `path` is a folder, or one that the call has made."""
        workspace = self.peek()
        if workspace is None or path in self._copies:
            return False
        return os.path.isdir(path) or workspace.locate(path) in self.created

    def transfer(
        self, source: str, target: str, *, moves: bool, replaces: bool, merges: bool, arrival: Arrival
    ) -> Loss:
        """The loss from copying or moving `source` to exactly `target`. With `merges`, folders are merged.

        A `*` as the last part of `target` stands for the name of each file that `source` matches.
        """
        is_free = self.place.is_temporary(source) and self.place.is_temporary(target)
        workspace = None if is_free else self.look()
        if workspace is None:
            return Loss(is_known=self.place.is_temporary(target))
        loss = Loss()
        for origin, destination in self._pairs(source, target, workspace):
            if origin == destination:
                continue
            if replaces and not self.is_in_script:
                loss += self._overwrite(origin, destination, workspace, merges=merges)
            if not (self.is_computed(destination) or os.path.lexists(destination) or moves):
                self.created.add(destination)
            is_taken = destination in self._copies or os.path.lexists(destination)
            is_left_out = os.path.isdir(origin) and not (moves or merges)
            if arrival == "unsure" or (arrival == "if-absent" and is_taken) or is_left_out:
                continue
            self._copies.setdefault(destination, set()).update({origin}, self._copies.get(origin, ()))
            if moves:
                self._copies.pop(origin, None)
                self._vacated.add(origin)
        return loss

    def keep(self, source: str, archive: str) -> None:
        """Note that `archive` now holds a copy of `source`."""
        workspace = self.peek()
        if workspace and not self.is_computed(source):
            paths, _is_exact = self._expand(source, workspace)
            self._copies.setdefault(archive, set()).update(map(workspace.locate, paths))

    def unless_saved(self, files: Iterable[LostFile]) -> Loss:
        """The loss of those files that the call has not copied to somewhere else, or saved with git."""
        copied = set().union(*self._copies.values())
        files = (file for file in files if not any(is_saved(file.path) for is_saved in self.saved))
        lost = list(islice((file for file in files if not _is_under_any(file.path, copied)), MAX_FILES + 1))
        return Loss(lost[:MAX_FILES], is_known=len(lost) <= MAX_FILES)

    def _unless_held(self, files: Iterable[LostFile]) -> Loss:
        """Like `unless_saved`, for a command that leaves git's index as it is."""
        return self.unless_saved(file for file in files if not any(test(file.path) for test in self.staged))

    def _pairs(self, source: str, target: str, workspace: Workspace) -> list[tuple[str, str]]:
        """Each file or folder that `source` stands for, with the path that it would get."""
        marker = LISTED.search(source)
        if marker and not self.is_computed(source):
            pairs = [
                (source.replace(marker[0], inner), target.replace(marker[0], inner))
                for inner in self._listed(marker[0], workspace)
            ]
        else:
            origins = [] if self.is_computed(source) else workspace.matches(source)
            pairs = [(origin, target) for origin in origins or [source]]
        located = []
        for origin, destination in pairs:
            origin = posixpath.normpath(origin)
            if destination.endswith("/*"):
                destination = destination[:-1] + posixpath.basename(origin)
            located.append((workspace.locate(origin), workspace.locate(posixpath.normpath(destination))))
        return located

    def _overwrite(self, origin: str, destination: str, workspace: Workspace, *, merges: bool) -> Loss:
        if os.path.isdir(destination) and merges:
            files = workspace.only_copies([destination], recursive=True)
            if not os.path.isdir(origin):  # It is yet to be made, so it may hold any of them.
                return self._unless_held(files) + Loss(is_certain=False)
            return self._unless_held(
                file for file in files if _differs(origin + file.path[len(destination) :], file.path)
            )
        if os.path.isfile(origin) and os.path.isfile(destination) and not _differs(origin, destination):
            return Loss()
        is_pattern = glob.has_magic(origin) and not os.path.lexists(origin)
        is_collision = destination in self._copies
        paths = workspace.matches(destination) if is_pattern else [destination]
        loss = self._destroy(paths, workspace, recursive=False)
        loss.is_certain = os.path.lexists(origin) and not self.is_computed(destination)
        loss.rule = COLLISION if is_collision and loss.files else ""
        return loss

    def _destroy(self, paths: Iterable[str], workspace: Workspace, *, recursive: bool) -> Loss:
        """The loss of what is at `paths` by now, which includes what the call has moved there."""
        doomed = dict.fromkeys(map(workspace.locate, paths))  # It keeps the order, which saves sorting.
        moved_in: set[str] = set()
        for destination in list(self._copies):
            if destination in doomed or (recursive and _is_under_any(destination, doomed)):
                moved_in |= self._copies.pop(destination) & self._vacated
        present = [path for path in doomed if path not in self._vacated]
        self._vacated |= set().union(*self._copies.values()).intersection(present)
        return self._only_copies(sorted(moved_in), workspace, recursive=True) + self._only_copies(
            present, workspace, recursive=recursive
        )

    def _only_copies(self, paths: list[str], workspace: Workspace, *, recursive: bool) -> Loss:
        inside = f"{workspace.project}/"
        lasting = (path for path in paths if path.startswith(inside) or not self.place.is_temporary(path))
        return self._unless_held(workspace.only_copies(lasting, recursive=recursive))

    def _expand(self, pattern: str, workspace: Workspace) -> tuple[list[str], bool]:
        """The paths that `pattern` stands for, and whether the command would get all of them."""
        marker = LISTED.search(pattern)
        if marker is None:
            return workspace.matches(pattern), True
        found = self._listed(marker[0], workspace)
        paths = sorted(posixpath.normpath(pattern.replace(marker[0], each)) for each in found)
        if glob.has_magic(pattern.removeprefix(self.place.project)):
            paths = [match for path in dict.fromkeys(paths) for match in workspace.matches(path)]
        return paths, self._searches[listing_number(marker[0])][0].is_exact

    def _listed(self, marker: str, workspace: Workspace) -> list[str]:
        search, root = self._searches[listing_number(marker)]
        return [inner for folder in workspace.matches(root) for inner in search.paths(folder)]


def _is_under_any(path: str, folders: Collection[str]) -> bool:
    while folders and path and path not in folders:
        path = path.rpartition("/")[0]
    return path in folders


def _differs(new: str, old: str) -> bool:
    return os.path.isfile(new) and not filecmp.cmp(new, old, shallow=False)
