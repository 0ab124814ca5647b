"""What a copy started from, or last merged: the third side of each merge. It lies under `suite`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from msgspec import Struct, msgpack
from msgspec.structs import replace

from dshsuite.features.isolation.packs import PackedPlace, read_packed
from dshsuite.home import Home
from dshsuite.home.copies import CopyRecord, record_file
from dshsuite.home.untrusted import OPEN_FLAGS, read_start
from dshsuite.store.database import Schema
from dshsuite.trees.blobs import BlobStore
from dshsuite.trees.disk import digest_of, place_of, read_path
from dshsuite.trees.versions import MEBIBYTE, Version

MAX_MERGED_BYTES = 1024 * MEBIBYTE

_SCHEMA = Schema(
    "isolation",
    (
        """
        CREATE TABLE blobs (digest BLOB PRIMARY KEY, content BLOB NOT NULL);
        CREATE TABLE base (path BLOB PRIMARY KEY, file BLOB NOT NULL) WITHOUT ROWID;
        CREATE TABLE packed (digest BLOB PRIMARY KEY, offset, length, start) WITHOUT ROWID
        """,
    ),
)


class BaseFile(Struct, frozen=True, array_like=True, gc=False):
    version: Version
    stamp: int = 0
    """While the file in the copy has this stamp, it need not be read."""


_decode = msgpack.Decoder(BaseFile).decode


def store_file(home: Home, record: CopyRecord) -> Path:
    return record_file(home, record.key).with_suffix(".db")


class CopyStore(BlobStore):
    schema = _SCHEMA

    def __init__(self, home: Home, record: CopyRecord) -> None:
        super().__init__(store_file(home, record))
        self.record = record
        self.packs_file = self.file.with_suffix(".db-packs")
        self._seen_at: dict[bytes, tuple[str, str]] = {}
        self._link_targets: dict[bytes, bytes] = {}

    def base(self) -> dict[str, BaseFile]:
        return {os.fsdecode(path): _decode(file) for path, file in self.db.execute("SELECT * FROM base")}

    def set_base(self, files: Iterable[tuple[str, BaseFile]]) -> None:
        rows = ((os.fsencode(path), msgpack.encode(file)) for path, file in files)
        self.db.connection.executemany("REPLACE INTO base VALUES (?, ?)", rows)

    def add_packed(self, places: Iterable[PackedPlace]) -> None:
        self.db.connection.executemany("INSERT INTO packed VALUES (?, ?, ?, ?)", places)

    def drop_from_base(self, path: str) -> None:
        self.db.execute("DELETE FROM base WHERE path = ?", os.fsencode(path))

    def look_at(self, root: str, path: str) -> Version | None:
        """Return what is at a path of the copy or the project. Nothing is stored, but `content` finds it."""
        version = read_path(root, path, digest_of)
        if version and version.kind == "link" and not version.unsaved:
            with place_of(root, path) as place:
                target = os.readlink(place.name, dir_fd=place.folder)
            content = os.fsencode(moved_link(target, self.record.copy_root, self.record.source_root))
            self._link_targets[digest_of(content)] = content
            return Version("link", 0, len(content), digest_of(content))
        if version and version.unsaved == "large" and version.size <= MAX_MERGED_BYTES:
            with place_of(root, path) as place:
                handle = os.open(place.name, os.O_RDONLY | OPEN_FLAGS, dir_fd=place.folder)
            with open(handle, "rb") as file:  # noqa: PTH123
                version = replace(version, digest=file_digest(file, "sha256").digest(), identity=0)
        if version and version.digest:
            self._seen_at[version.digest] = root, path
        return version

    def content(self, version: Version | None) -> bytes | None:
        """Return what is stored, or what `look_at` found if it has not changed since."""
        if version and version.digest in self._seen_at:
            with suppress(OSError), place_of(*self._seen_at[version.digest]) as place:
                content = read_start(place.name, version.size + 1, place.folder)
                if digest_of(content) == version.digest:
                    return content
        if version is None:
            return None
        return self._link_targets.get(version.digest) or super().content(version) or self._unpacked(version)

    def _unpacked(self, version: Version) -> bytes | None:
        rows = self.db.execute("SELECT * FROM packed WHERE digest = ?", version.digest).fetchall()
        return read_packed(self.packs_file, PackedPlace(*rows[0]), version.size) if rows else None


def moved_link(target: str, old_root: str, new_root: str) -> str:
    """Return a link's target in another tree. An absolute one would otherwise lead back into the first."""
    path = Path(target.removeprefix("\\\\?\\"))
    return str(new_root / path.relative_to(old_root)) if path.is_relative_to(old_root) else target
