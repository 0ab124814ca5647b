"""Reading a database in a folder that cannot be written."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from dshsuite.home.files import signature
from dshsuite.store.database import Database, connect

COPY_ATTEMPTS = 5


class DatabaseSnapshot(Database):
    """A private copy of a database, made again whenever the original changes.

    SQLite cannot read a file in WAL mode without writing beside it, and an older file needs migrations.
    """

    def __init__(self, original: Path) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="dshsuite-")
        self._original = original
        self._copy_path = Path(self._folder.name) / original.name
        self._copied = self._copy()
        super().__init__(self._copy_path)

    def revision(self) -> int:
        if self._copied != self._signatures():
            self._copied = self._copy()
            for schema in [self._required.pop(owner) for owner in list(self._required)]:
                self.require(schema)
        return super().revision()

    def _copy(self) -> list[str]:
        """Copy the original, and return the signatures that its files had."""
        with tempfile.TemporaryDirectory(dir=self._folder.name) as folder:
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
