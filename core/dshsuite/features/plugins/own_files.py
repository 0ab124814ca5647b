"""Keeps the files that a plugin writes beside its code, and gives them to its next copy."""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from dshsuite.features.plugins.package import DEPENDENCIES, Package
from dshsuite.home.files import read_json

CONTENTS = ".dshsuite-contents.json"


class CopyContents(Struct, frozen=True):
    """What a copy held before its plugin ran."""

    plugin: str
    files: list[str]
    brought: dict[str, float]
    """The files that it had written earlier, each with its time of change."""


def save_own_files(copy: Path, data_folder: Path) -> None:
    """Bring `data_folder` up to date with the files that the plugin has written or deleted in this copy."""
    contents = read_json(copy / CONTENTS, CopyContents)
    if contents is None:
        return  # It is no plugin's copy, or was never completed.
    kept = data_folder / quote(contents.plugin, safe="")
    _copy_newer(copy, kept, skipped={*contents.files, CONTENTS})
    for name, brought_at in contents.brought.items():
        with suppress(FileNotFoundError):
            if not (copy / name).exists() and (kept / name).stat().st_mtime == brought_at:
                (kept / name).unlink()


def restore_own_files(package: Package, copy: Path, data_folder: Path) -> None:
    """Put the files that the plugin has written so far into a new copy."""
    brought = _copy_newer(data_folder / quote(package.name, safe=""), copy, skipped=package.files)
    contents = CopyContents(package.name, list(package.files), brought)
    (copy / CONTENTS).write_bytes(msgspec.json.encode(contents))


def _copy_newer(source: Path, target: Path, skipped: Collection[str]) -> dict[str, float]:
    """Copy the files that are missing or older in `target`, and return their modification times."""
    copied = {}
    for parent, folders, names in os.walk(source):
        folders[:] = (name for name in folders if name != DEPENDENCIES)
        for file in (Path(parent, name) for name in names):
            name = file.relative_to(source).as_posix()
            with suppress(FileNotFoundError):  # The plugin may be running.
                if name not in skipped and file.is_file() and _is_newer(file, target / name):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(file, target / name)
                    copied[name] = (target / name).stat().st_mtime
    return copied


def _is_newer(file: Path, other: Path) -> bool:
    return not other.exists() or file.stat().st_mtime > other.stat().st_mtime
