"""One workspace's checkpoints: a SQLite file with saved contents and the latest known state of each path.

`blobs` holds contents by their SHA-256. `entries` holds the version of each path as last seen, and
`listings` what lets a walk skip a folder unread. `writers` holds the calls that may be writing now, and
`edits` what they changed. Paths are stored as bytes, as a name need not be valid text.
"""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Literal

import zstandard
from msgspec import msgpack

from dshsuite.features.checkpoints.disk import digest_of
from dshsuite.features.checkpoints.versions import PathEdit, Version, join, split
from dshsuite.home import Home
from dshsuite.store.database import Database, Schema
from dshsuite.text import printable

PATIENCE = 60
"""Seconds to wait for another process, which may be taking the first snapshot of a large tree."""

_SCHEMA = Schema(
    "checkpoints",
    (
        """
        CREATE TABLE blobs (digest BLOB PRIMARY KEY, content BLOB NOT NULL);
        CREATE TABLE entries (
            folder BLOB, name BLOB, version BLOB NOT NULL, PRIMARY KEY (folder, name)
        ) WITHOUT ROWID;
        CREATE TABLE listings (folder BLOB PRIMARY KEY, listing BLOB NOT NULL);
        CREATE TABLE writers (agent TEXT, call TEXT, writer BLOB NOT NULL, PRIMARY KEY (agent, call));
        CREATE TABLE steps (
            id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, at REAL NOT NULL, turn INTEGER,
            is_unfinished INTEGER NOT NULL DEFAULT 0
        );
        CREATE INDEX steps_by_session ON steps (session);
        CREATE TABLE edits (
            step INTEGER, path BLOB, before BLOB NOT NULL, after BLOB NOT NULL,
            is_certain INTEGER NOT NULL DEFAULT 1, taken_back_by INTEGER, PRIMARY KEY (step, path)
        ) WITHOUT ROWID;
        CREATE TABLE remarks (
            session TEXT, turn INTEGER, kind TEXT, subject TEXT, PRIMARY KEY (session, turn, kind, subject)
        ) WITHOUT ROWID
        """,
    ),
)

encode = msgpack.encode
decode_version = msgpack.Decoder(Version | None).decode


def stores_folder(home: Home) -> Path:
    return home.suite / "checkpoints"


def store_file(home: Home, root: str) -> Path:
    return stores_folder(home) / f"{sha256(os.fsencode(os.path.normcase(root))).hexdigest()[:32]}.db"


class CheckpointStore:
    """For one thread at a time. Any number of them may share a file."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        self.file = file
        self.db = Database(file, PATIENCE)
        if not self.db.value("PRAGMA page_count"):
            self.db.execute("PRAGMA page_size = 16384")  # Contents fill large pages better.
            self.db.execute("PRAGMA auto_vacuum = FULL")  # So that the file shrinks when rows go.
        self.db.execute("PRAGMA cache_size = -4000")  # In KB.
        self.db.require(_SCHEMA)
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

    def entry(self, path: str) -> Version | None:
        query = "SELECT version FROM entries WHERE folder = ? AND name = ?"
        stored = self.db.value(query, *map(os.fsencode, split(path)))
        return decode_version(stored) if stored else None

    def entries_in(self, folder: str) -> dict[str, Version | None]:
        rows = self.db.execute("SELECT name, version FROM entries WHERE folder = ?", os.fsencode(folder))
        return {os.fsdecode(name): decode_version(version) for name, version in rows}

    def set_entries(self, folder: str, versions: Mapping[str, Version | None]) -> None:
        parent, run = os.fsencode(folder), self.db.connection.executemany
        present = [
            (parent, os.fsencode(name), encode(version)) for name, version in versions.items() if version
        ]
        gone = [(parent, os.fsencode(name)) for name, version in versions.items() if not version]
        run("REPLACE INTO entries VALUES (?, ?, ?)", present)
        run("DELETE FROM entries WHERE folder = ? AND name = ?", gone)

    def remove_beneath(self, folder: str) -> list[PathEdit]:
        """Forget all that is in a folder, and return it as deletions."""
        prefix = os.fsencode(folder)
        beneath, bounds = "folder = ? OR folder >= ? AND folder < ?", (prefix, prefix + b"/", prefix + b"0")
        self.db.execute(f"DELETE FROM listings WHERE {beneath}", *bounds)
        rows = self.db.execute(f"DELETE FROM entries WHERE {beneath} RETURNING *", *bounds)
        return [
            PathEdit(join(os.fsdecode(parent), os.fsdecode(name)), decode_version(version), None)
            for parent, name, version in rows
        ]

    def add_step(self, session: str, turn: int | None) -> int:
        """A step with no turn is a restore."""
        query = "INSERT INTO steps (session, at, turn) VALUES (?, ?, ?) RETURNING id"
        return int(self.db.value(query, session, time.time(), turn))

    def add_edit(self, step: int, edit: PathEdit, *, is_certain: bool = True) -> None:
        """If the step has an edit of the path already, that keeps its `before`."""
        self.db.execute(
            "INSERT INTO edits VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET after = excluded.after",
            *(step, os.fsencode(edit.path), encode(edit.before), encode(edit.after), is_certain),
        )

    def latest_restore(self, session: str) -> int | None:
        step: int | None = self.db.value(
            "SELECT max(id) FROM steps WHERE session = ? AND turn IS NULL", session
        )
        return step

    def unfinished_restore(self, session: str) -> int | None:
        step: int | None = self.db.value("SELECT id FROM steps WHERE session = ? AND is_unfinished", session)
        return step

    def remark(self, session: str, turn: int, kind: Literal["overlap", "outside"], subject: str) -> None:
        """Note another session that wrote at the same time, or a path that is not covered."""
        self.db.execute("REPLACE INTO remarks VALUES (?, ?, ?, ?)", session, turn, kind, printable(subject))

    @property
    def has_snapshot(self) -> bool:
        return bool(self.db.value("SELECT 1 FROM listings WHERE folder = ?", b""))

    def drop_snapshot(self) -> None:
        """The next walk is a first one, which reports no changes."""
        self.db.execute("DELETE FROM listings")
        self.db.execute("DELETE FROM entries")

    def empty_log(self) -> None:
        """Move the write-ahead log into the file, so that nothing is on disk twice or after its deletion."""
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    @contextmanager
    def durable_transaction(self) -> Iterator[None]:
        """A transaction that outlasts a power cut as well as a kill."""
        self.db.execute("PRAGMA synchronous = FULL")
        try:
            with self.db.transaction():
                yield
        finally:
            self.db.execute("PRAGMA synchronous = NORMAL")
