"""Files and folders that only their owner may use."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Literal

FILE_MODE = 0o600
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def open_private(path: Path, mode: Literal["wb", "xb"]) -> BinaryIO:
    """Open a new or existing file for writing, and make it private."""
    file = open(path, mode, opener=lambda name, flags: os.open(name, flags, FILE_MODE))  # noqa: SIM115
    make_private(path.resolve())
    return file


def create_private(path: Path) -> None:
    """Create an empty private file, if there is none and that is possible."""
    if not path.exists():  # Closing a file drops the locks that SQLite holds on it in this process.
        with suppress(OSError):
            path.touch(FILE_MODE, exist_ok=False)


def keep_private(folder: Path) -> None:
    """If others may use the folder or anything directly in it, make its whole tree private."""
    folder = folder.resolve()
    restricted = [path for path in (folder, *folder.iterdir()) if make_private(path)]
    if restricted:
        for parent, folders, files in os.walk(folder):
            for name in (*folders, *files):
                make_private(Path(parent, name))


def make_private(path: Path) -> bool:
    """Take away the rights of others to a file or folder. Returns whether its mode changed."""
    with suppress(OSError):
        mode = path.lstat().st_mode
        if mode & _OTHERS and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
            return path.lstat().st_mode != mode  # Some file systems have no modes.
    return False
