"""Reading a database in a folder that cannot be written."""

import shutil
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path

from dshsuite.home.files import signature
from dshsuite.home.folders import delete_folder
from dshsuite.store.database import Database, connect

COPY_ATTEMPTS = 5


def _discard(folder: Path, connections: threading.local) -> None:
    if hasattr(connections, "connection"):
        connections.connection.close()  # Windows deletes no open file.
    delete_folder(folder)


class DatabaseSnapshot(Database):
    """A private copy of a database, made again whenever the original changes.

    SQLite cannot read a file in WAL mode without writing beside it, and an older file needs migrations.
    """

    def __init__(self, original: Path) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="dshsuite-"))
        self._original = original
        self._copy_path = self._folder / original.name
        super().__init__(self._copy_path)
        weakref.finalize(self, _discard, self._folder, self._local)
        self._copied = self._copy()

    def revision(self) -> int:
        if self._copied != self._signatures():
            self._copied = self._copy()
            for schema in [self._required.pop(owner) for owner in list(self._required)]:
                self.require(schema)
        return super().revision()

    def _copy(self) -> list[str]:
        """Copy the original, and return the signatures that its files had."""
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            draft = Path(folder) / "draft"
            for _attempt in range(COPY_ATTEMPTS):
                signatures = self._signatures()
                for suffix in ("", "-wal"):
                    with suppress(FileNotFoundError):
                        shutil.copyfile(f"{self._original}{suffix}", f"{draft}{suffix}")
                if signatures == self._signatures():
                    break
            with connect(draft) as source, connect(self._copy_path) as target:
                source.backup(target)
        return signatures

    def _signatures(self) -> list[str]:
        return [signature(f"{self._original}{suffix}") for suffix in ("", "-wal")]
