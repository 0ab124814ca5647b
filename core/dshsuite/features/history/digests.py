"""Keeps each session's explanation between runs, so that a whole home is read only once."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from dshsuite.errors import Refusal
from dshsuite.features.history.explanation import Explanation
from dshsuite.features.history.items import shown
from dshsuite.store.database import Database, Schema, is_damage
from dshsuite.store.replacing import remove_database

DIGESTS_FILE = "why-2.db"
"""The number rises with any change to how a bill is split, so that old figures are never trusted."""

_SCHEMA = Schema("digests", ("CREATE TABLE digests (id TEXT PRIMARY KEY, stamp TEXT, digest BLOB)",))
_decode = msgspec.msgpack.Decoder(Explanation).decode


class Digests:
    """A cache. Where it cannot be read or written, each session is explained anew."""

    def __init__(self, path: Path | None, sessions: Collection[str]) -> None:
        """Forget all but these `sessions`."""
        self._db = Database(path)
        with self._ignoring_failures():
            self._db.require(_SCHEMA)
            query = "DELETE FROM digests WHERE id NOT IN (SELECT value FROM json_each(?))"
            self._db.execute(query, json.dumps(list(sessions)))

    def get(self, session: str, stamp: str, explain: Callable[[], Explanation]) -> Explanation:
        """Return the sums and dearest items of a session, from the cache if `stamp` is unchanged."""
        with self._ignoring_failures():
            packed = self._db.value("SELECT digest FROM digests WHERE id = ? AND stamp = ?", session, stamp)
            if packed:
                return _decode(packed)
        digest = explain().copy()
        digest.items = [replace(item, subject=shown(item.subject)) for item in digest.items]
        with self._ignoring_failures():
            packed = msgspec.msgpack.encode(digest)
            self._db.execute("REPLACE INTO digests VALUES (?, ?, ?)", session, stamp, packed)
        return digest

    @contextmanager
    def _ignoring_failures(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, Refusal, ValueError, msgspec.DecodeError) as error:
            path = self._db.path
            if path and is_damage(error):
                self._db = Database(None)  # Closes the file, and keeps the rest of this run away from it.
                with suppress(OSError):
                    remove_database(path)
