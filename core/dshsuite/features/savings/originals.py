"""Results as they were before they were shortened, within a limit on their total size."""

import re
import secrets
from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from dshsuite.home import Home
from dshsuite.redaction import redacted
from dshsuite.store.database import Database, Schema, Tables

READ_LINE_LIMIT = 2_000
"""DSH's `read` cuts a longer line, counted in UTF-16 units."""
WRAP = "⤶\n"
_WRAP_AT = re.compile(rf".{{{READ_LINE_LIMIT // 2 - 1}}}(?=.)")
_HEADROOM = 0.9
_NAME = re.compile(r"\d{9}\.txt$")
STRAY_SECONDS = 7 * 86_400


def folder_of(home: Home) -> Path:
    return home.suite / "outputs"


def new_name() -> str:
    """Return a random file name. Its nine digits cost the model only three tokens."""
    return f"{secrets.randbelow(10**9):09}.txt"


class Originals(Tables):
    """Stores the full texts of shortened results.

    One that a result names is a file, which stays as long as its session. The others are rows that only
    the panel shows; the oldest of them are removed when room is needed.
    """

    schema = Schema(
        "originals",
        (
            """
            CREATE TABLE originals (
                entry INTEGER PRIMARY KEY, session TEXT, size INTEGER, file TEXT, rule TEXT,
                before TEXT, after TEXT
            );
            CREATE INDEX originals_by_file ON originals (file) WHERE file IS NOT NULL;
            CREATE TABLE originals_size (total INTEGER NOT NULL);
            INSERT INTO originals_size VALUES (0)
            """,
            "CREATE INDEX originals_file_sizes ON originals (size) WHERE file IS NOT NULL",
        ),
    )
    forget: ClassVar = {
        "originals_size": (
            "UPDATE originals_size SET total = total - (SELECT TOTAL(size) FROM originals WHERE session = ?)"
        ),
        "originals": (
            "DELETE FROM originals WHERE session = ?1 RETURNING ("
            " SELECT 'outputs/' || originals.file WHERE NOT EXISTS"
            " (SELECT 1 FROM originals other WHERE other.file = originals.file AND other.session != ?1))"
        ),
    }

    def __init__(self, db: Database, home: Home) -> None:
        super().__init__(db)
        self.folder = folder_of(home)

    @property
    def size(self) -> int:
        return int(self.db.value("SELECT total FROM originals_size") or 0)

    def make_room(self, size: int, limit: float) -> bool:
        """Remove the oldest of the panel's copies, and return whether `size` more bytes fit."""
        total = self.size
        if size > limit or total + size <= limit:
            return size <= limit
        copies = self.db.execute(
            "SELECT entry, size FROM originals WHERE file IS NULL ORDER BY entry LIMIT 500"
        )
        with self.db.transaction():
            for entry, freed in copies.fetchall():
                if total + size <= limit * _HEADROOM:
                    break
                self.db.execute("DELETE FROM originals WHERE entry = ?", entry)
                self.db.execute("UPDATE originals_size SET total = total - ?", freed)
                total -= freed
        return total + size <= limit

    def tidy(self, now: float) -> None:
        """Recount the size, and delete week-old files that have no row, as after a loss of the database."""
        with self.db.transaction():
            self.db.execute("DELETE FROM originals_size")
            self.db.execute("INSERT INTO originals_size SELECT TOTAL(size) FROM originals")
        known = {file for (file,) in self.db.execute("SELECT file FROM originals WHERE file IS NOT NULL")}
        for file in self.folder.glob("[0-9]" * 9 + ".txt"):
            with suppress(FileNotFoundError):
                if file.name not in known and now - file.stat().st_mtime > STRAY_SECONDS:
                    file.unlink()

    def write(self, file: Path, text: str, limit: float) -> bool:
        """Store an original as a file, unless the files would then take more than `limit` bytes."""
        data = _readable(text).encode()
        if self.db.value("SELECT TOTAL(size) FROM originals WHERE file IS NOT NULL") + len(data) > limit:
            return False
        self.folder.mkdir(mode=0o700, exist_ok=True)
        output = file.open("xb")
        try:
            with output:
                output.write(data)
        except OSError:
            file.unlink()
            raise
        return True

    def holds(self, path: str) -> bool:
        """Return whether `path` has the name and the folder of an original."""
        return bool(_NAME.search(path)) and Path(path).parent.resolve() == self.folder.resolve()

    def read(self, path: str) -> str | None:
        """Return the text as its tool returned it; None if the file is gone."""
        try:
            return (self.folder / Path(path).name).read_bytes().decode().replace(WRAP, "")
        except FileNotFoundError:
            return None

    def add(
        self, entry: int, session: str, size: int, before: str | Path, after: str, rule: str | None
    ) -> None:
        file, text = (before.name, None) if isinstance(before, Path) else (None, redacted(before))
        with self.db.transaction():
            self.db.execute(
                "INSERT INTO originals VALUES (?, ?, ?, ?, ?, ?, ?)",
                entry,
                session,
                size,
                file,
                rule,
                text,
                redacted(after),
            )
            self.db.execute("UPDATE originals_size SET total = total + ?", size)

    def share(self, session: str, fork: str) -> None:
        """Keep a session's files for its fork too. The new rows belong to no entry of the ledger."""
        self.db.write(
            "INSERT INTO originals (entry, session, size, file, rule)"
            " SELECT -abs(random()), ?, 0, file, rule FROM originals WHERE session = ? AND file IS NOT NULL",
            *(fork, session),
        )

    def rule_of(self, file: Path) -> str | None:
        rule: str | None = self.db.value("SELECT rule FROM originals WHERE file = ?", file.name)
        return rule

    def texts(self, entry: int) -> tuple[str, str] | None:
        """Return the text before and after it was shortened; None once the original has been removed."""
        query = "SELECT file, before, after FROM originals WHERE entry = ?"
        row = self.db.execute(query, entry).fetchone()
        if not row:
            return None
        file, before, after = row
        before = self.read(file) if file else before
        return None if before is None else (before, after)


def _readable(text: str) -> str:
    """Return the text with a `WRAP` mark in each line that is too long for `read`."""
    lines = text.split("\n")
    if max(map(len, lines)) <= READ_LINE_LIMIT // 2:
        return text
    return "\n".join(
        _WRAP_AT.sub(rf"\g<0>{WRAP}", line) if len(line.encode("utf-16-le")) > 2 * READ_LINE_LIMIT else line
        for line in lines
    )
