"""Which files of a tree count: those that git tracks, and the others that no rule ignores."""

import os
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from dshsuite.errors import Refusal
from dshsuite.features.isolation.repository import INNER_FOLDER, GitFolders
from dshsuite.home.paths import typed_path
from dshsuite.home.untrusted import IgnoreRules
from dshsuite.i18n import phrase
from dshsuite.trees.disk import kind_of
from dshsuite.trees.names import DEFAULT_RULES
from dshsuite.trees.survey import TooManyFiles, TreeSurvey
from dshsuite.trees.versions import ancestors, join, split
from dshsuite.trees.workspace import WorkspaceFolder


class CountedFiles:
    """One walk. The `known` paths count, whatever the rules say."""

    def __init__(self, tree: WorkspaceFolder, max_files: int, known: Collection[str] = ()) -> None:
        self.files: dict[str, os.stat_result] = {}
        """Ordinary files and links."""
        self.folders: list[str] = []
        self.ignored: set[str] = set()
        """The outermost files and folders that do not count."""
        self._tree = tree
        git = GitFolders.of(Path(tree.root))
        self._wanted = {*known}
        self._names_in = cache(lambda folder: set(os.listdir(f"{tree.root}/{folder}")))  # noqa: PTH208
        self._rules = IgnoreRules(tree.root, DEFAULT_RULES + (git.exclude_rules() if git else ""))
        try:
            survey = TreeSurvey(tree.root, {}, max_files, tree.excluded)
        except TooManyFiles:
            too_many = phrase(
                "The folder has more than {limit} files. Add some to .gitignore, or raise {key}.",
                limit=f"{max_files:,}",
                key="isolation.files",
            )
            raise Refusal(too_many) from None
        self.unreadable = survey.unreadable
        entered = {""}
        for folder in survey.changed:
            parent, name = split(folder.path)
            if not name or (parent in entered and name != INNER_FOLDER and self._counts(folder.path, True)):
                entered.add(folder.path)
                self._take(folder.path, folder.touched)
        for path in self._wanted - self.files.keys():
            self._look_up(path)
        self.ignored = set(filter(self._hides_something, self.ignored))

    def lacks_name(self, path: str) -> bool:
        """Where letter case does not matter, a file can still be opened by a name that it no longer has."""
        with suppress(OSError):
            steps = map(split, (*ancestors(path), path))
            return any(name not in self._names_in(folder) for folder, name in steps)
        return False

    def _take(self, folder: str, entries: dict[str, os.stat_result]) -> None:
        self.folders.append(folder)
        place = f"{self._tree.root}/{folder}"
        git = GitFolders.of(Path(place)) if os.access(f"{place}/.git", os.F_OK) else None
        if git:  # What a submodule tracks counts too, whatever the rules above it say.
            self._wanted.update(join(folder, name) for name in git.tracked_paths())
        for name, status in entries.items():
            path, kind = join(folder, name), kind_of(status)
            if kind == "folder":
                self.ignored.add(path)
            elif kind != "special" and (path in self._wanted or self._counts(path, False)):
                self.files[path] = status

    def _counts(self, path: str, is_folder: bool) -> bool:
        if self._rules.ignores(path, is_folder=is_folder):
            self.ignored.add(path)
        return path not in self.ignored

    def _hides_something(self, path: str) -> bool:
        """An ignored folder hides nothing if it is empty, or if git tracks all of its files."""
        root, entry = self._tree.root, Path(self._tree.root, path)
        inside = (Path(parent, name) for parent, _folders, names in os.walk(entry) for name in names)
        is_folder = entry.is_dir() and not entry.is_symlink()
        return not is_folder or any(file.relative_to(root).as_posix() not in self.files for file in inside)

    def _look_up(self, path: str) -> None:
        """Add a file of an ignored folder. A model may have written the index, so any detour is refused."""
        with suppress(OSError, ValueError):
            file = Path(self._tree.root, path)
            status = file.lstat()
            is_direct = self._tree.relative(typed_path(file.parent) / file.name) == path
            if is_direct and kind_of(status) in ("file", "link") and not self.lacks_name(path):
                self.files[path] = status
