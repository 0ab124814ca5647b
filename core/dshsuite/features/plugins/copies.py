"""The folders from which DSH processes run their injected plugins."""

import secrets
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from dshsuite.features.plugins.own_files import restore_own_files, save_own_files
from dshsuite.features.plugins.package import DEPENDENCIES, Package
from dshsuite.home import Home
from dshsuite.home.files import read_json
from dshsuite.home.folders import delete_folder, link_folder


class CrashNote(Struct, frozen=True):
    """The adapter's note of the plugin that was starting, or that made DSH exit."""

    profile: str
    name: str


class HostCopies:
    """The copies of plugins that one DSH process runs."""

    def __init__(self, home: Home, host: int) -> None:
        self.host = host
        self.folder = home.suite.resolve() / "plugins" / str(host)  # Node names modules by real paths.
        self._data_folder = self.folder.with_name("data")

    @classmethod
    def of_all_hosts(cls, home: Home) -> "list[HostCopies]":
        folders = (home.suite / "plugins").glob("*")
        return [cls(home, int(folder.name)) for folder in folders if folder.name.isdecimal()]

    def make(self, package: Package) -> Path:
        """Return a new copy of a plugin, with its dependencies and the files that it has written."""
        self._save_own_files()
        copy = self.folder / secrets.token_hex(6)
        package.unpack(copy)
        restore_own_files(package, copy, self._data_folder)
        if package.modules:
            # Found below `plugins` by its last parts, as the home may have moved since it was stored.
            link_folder(copy / DEPENDENCIES, self.folder.parent.joinpath(*Path(package.modules).parts[-3:]))
        return copy

    def crash_note(self) -> CrashNote | None:
        return read_json(self.folder / "suspect.json", CrashNote)

    def keep_only(self, in_use: Collection[str]) -> None:
        self._save_own_files()
        for copy in self.folder.glob("*") if in_use else [self.folder]:
            if str(copy) not in in_use:
                delete_folder(copy)

    def _save_own_files(self) -> None:
        for copy in self.folder.glob("*"):
            save_own_files(copy, self._data_folder)
