"""Compressed contents of files in a SQLite file, keyed by their SHA-256."""

from pathlib import Path

import zstandard

from dshsuite.store.database import Database, Schema
from dshsuite.trees.disk import digest_of
from dshsuite.trees.versions import Version

LOCK_SECONDS = 60
"""How long to wait for another process, which may be saving a large tree."""

LAYOUT = "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL"
"""Contents fill large pages better, and the file shrinks when rows go."""


class BlobStore:
    """For one thread at a time. Any number of them may share a file."""

    schema: Schema
    """It must create the table `blobs (digest BLOB PRIMARY KEY, content BLOB NOT NULL)`."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        self.file = file
        self.db = Database(file, LOCK_SECONDS)
        if not self.db.value("PRAGMA page_count"):
            self.db.connection.executescript(LAYOUT)
        self.db.execute("PRAGMA cache_size = -4000")  # In KB.
        self.db.require(self.schema)
        self._compressor = zstandard.ZstdCompressor(level=-1)  # Compression is most of a first snapshot.

    def close(self) -> None:
        self.db.connection.close()

    def save(self, content: bytes) -> bytes:
        """Store the content, and return its digest."""
        digest = digest_of(content)
        packed = self._compressor.compress(content)
        self.db.connection.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, packed))
        return digest

    def content(self, version: Version | None) -> bytes | None:
        """Return a file's bytes or a link's target. None if it was never saved, was pruned or is damaged."""
        stored = version and self.db.value("SELECT content FROM blobs WHERE digest = ?", version.digest)
        if not (version and stored):
            return None
        try:
            content = zstandard.decompress(stored)
        except zstandard.ZstdError:
            return None
        return content if digest_of(content) == version.digest else None
