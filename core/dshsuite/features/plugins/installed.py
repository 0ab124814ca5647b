"""A permanent installation: a copy inside a profile, and one row in the profile's patch file."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from dshsuite.features.plugins.own_files import CONTENTS
from dshsuite.features.plugins.package import DEPENDENCIES, Package
from dshsuite.features.plugins.store import Plugin
from dshsuite.home import Home
from dshsuite.home.folders import delete_folder
from dshsuite.home.patch import Entry, PatchFile

FOLDER = "local-plugins"


def row_id(name: str) -> str:
    return f"local-plugin-{name}"


def new_folder(home: Home, profile: str, package: Package) -> Path:
    """Return a new folder in the profile, where DSH's packages resolve. A new name avoids Node's caches."""
    name = f"{package.name.rpartition('/')[2]}-{secrets.token_hex(3)}"
    return _folder_of(home, profile) / name


def row_of(name: str, copy: Path, entry: str) -> Entry:
    """Return the patch row that loads a copy. Its path is relative, so that the home can be moved."""
    return {"id": row_id(name), "name": f"./{Path(FOLDER, copy.name, entry).as_posix()}", "config": {}}


def unpack(package: Package, copy: Path, running: Path) -> None:
    """Copy the running plugin and its dependencies, so that it also runs without dshsuite."""
    shutil.copytree(running, copy, ignore=shutil.ignore_patterns(DEPENDENCIES, CONTENTS))
    if package.modules:
        shutil.copytree(package.modules, copy / DEPENDENCIES)


def uninstall(home: Home, profile: str, name: str, copy: Path) -> None:
    PatchFile(home, profile).remove(row_id(name))
    delete_folder(copy)
    with suppress(OSError):
        copy.parent.rmdir()


def remove_files(home: Home, plugin: Plugin) -> None:
    """Undo the installation of a plugin, if it has one. Its source stays."""
    if plugin.installed:
        # The stored path may lie in the home that this one was copied from.
        copy = _folder_of(home, plugin.profile) / Path(plugin.installed).name
        uninstall(home, plugin.profile, plugin.name, copy)


def _folder_of(home: Home, profile: str) -> Path:
    return PatchFile(home, profile).path.parent / FOLDER
