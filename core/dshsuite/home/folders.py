"""Folders and the links between them, on every system."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def link_folder(link: Path, target: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # A symlink needs a privilege there, and a junction does not.
        import _winapi

        _winapi.CreateJunction(str(target), str(link))
    else:
        link.symlink_to(target, target_is_directory=True)


def target_of(link: Path | str) -> str | None:
    """Return the target of a symlink or a junction, or None for anything else."""
    with suppress(OSError):
        return os.readlink(link)  # noqa: PTH115 - exactly as it is stored
    return None


def delete_folder(folder: Path) -> None:
    """Delete a folder as far as possible. Links in it are removed, not followed."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and target_of(folder) is None:
        _make_writable(folder)
        shutil.rmtree(folder, ignore_errors=True)


def _make_writable(folder: Path) -> None:
    """Let a tree be deleted: make its folders writable, and on Windows its files too."""
    with suppress(OSError):
        folder.chmod(stat.S_IRWXU)
        for entry in folder.iterdir():
            if target_of(entry) is None and entry.is_dir():
                _make_writable(entry)
            elif target_of(entry) is None and sys.platform == "win32":
                entry.chmod(stat.S_IWRITE)


def outermost(paths: Iterable[str]) -> tuple[str, ...]:
    """Return the paths that do not lie within an earlier one."""
    kept: dict[Path, None] = {}
    for path in map(Path, paths):
        if kept.keys().isdisjoint((path, *path.parents)):
            kept[path] = None
    return tuple(map(str, kept))
