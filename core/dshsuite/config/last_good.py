"""The last valid text of each settings file, which stays in force while the file is broken.

The copies are files, so that they also outlast a damaged `state.db`.
"""

from pathlib import Path

from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.files import read_text, write_atomically


class LastGood:
    def __init__(self, home: Home, original: Path) -> None:
        self._folder = home.suite / "last-good"
        self._copy = self._folder / original.relative_to(home.suite)

    def read(self) -> str:
        try:
            return read_text(self._copy)
        except (OSError, Refusal):
            return ""

    def write(self, text: str) -> bool:
        """Store the copy. Returns False on a full or read-only disk, which must not block the settings."""
        try:
            if not text:
                self._copy.unlink(missing_ok=True)
            elif text != self.read():
                self._folder.mkdir(mode=0o700, exist_ok=True)
                self._copy.parent.mkdir(mode=0o700, exist_ok=True)
                write_atomically(self._copy, text)
        except OSError:
            return False
        return True
