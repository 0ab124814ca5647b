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

from msgspec import msgpack

from dshsuite.home import Home
from dshsuite.store.database import Schema
from dshsuite.text import printable
from dshsuite.trees.blobs import BlobStore
from dshsuite.trees.versions import PathEdit, Version, join, split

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


class CheckpointStore(BlobStore):
    schema = _SCHEMA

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
        """Add a step, and return its id. One with no turn is a restore."""
        query = "INSERT INTO steps (session, at, turn) VALUES (?, ?, ?) RETURNING id"
        return int(self.db.value(query, session, time.time(), turn))

    def add_edit(self, step: int, edit: PathEdit, *, is_certain: bool = True) -> None:
        """Add an edit to a step. An earlier edit of that path in the step keeps its `before`."""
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
        """Forget the known state of every path, so that the next walk reports no changes."""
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
