"""Replacing and removing a database that may be open. Windows neither renames nor deletes such a file."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from dshsuite.home.files import lock_held, locked
from dshsuite.store.database import connect, is_damage, overwrite_marker, replacement_path


def files_of(database: Path) -> list[Path]:
    """Return the files of which a database may consist, the main one last."""
    return [Path(f"{database}{suffix}") for suffix in ("-wal", "-shm", "")]


def remove_database(path: Path, layout: str = "") -> None:
    """Delete a database, or empty it if it is held open. `layout` has the pragmas that it was made with."""
    try:
        for file in reversed(files_of(path)):
            file.unlink(missing_ok=True)
    except PermissionError:
        with locked(path.with_suffix(".lock")):
            with connect(replacement_path(path)) as empty:
                empty.executescript(f"{layout}; PRAGMA journal_mode = WAL")
            overwrite(path)


def overwrite(path: Path) -> None:
    """Move its replacement's contents into a database. Those who hold it see that it was replaced."""
    draft = replacement_path(path)
    try:
        with overwrite_marker(path).open("ab") as marker:
            marker.write(b".")
        try:
            _copy_pages(draft, path)
        except sqlite3.Error as error:
            if not is_damage(error):
                raise
            with path.open("r+b") as file:  # SQLite writes only to a file with a sound header and length.
                file.write(draft.read_bytes())
            _copy_pages(draft, path)
    finally:
        draft.unlink()


def _copy_pages(draft: Path, path: Path) -> None:
    """Copy through SQLite, so that other connections drop the pages that they remember."""

    def refuse_if_locked(status: int, _remaining: int, _total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # `backup` would try for ever.
            raise lock_held(path)

    with connect(draft) as source, connect(path) as target:
        source.backup(target, progress=refuse_if_locked)
        with suppress(sqlite3.OperationalError):
            target.execute("PRAGMA wal_checkpoint(TRUNCATE)")
