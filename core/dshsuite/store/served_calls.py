"""The calls that engines have seen DSH make, each with the route that stock DSH would have used.

DSH's logs do not say which requests we rerouted, and they may be deleted.
"""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import astuple

from dshsuite.store.database import Schema, Tables


class ServedSum(Struct, frozen=True, gc=False):
    """Calls of one session that share a quarter hour, a price and an own route."""

    session: str
    root: str
    at: int
    provider: str
    model: str
    prompt: int
    own_provider: str
    own_model: str
    calls: int
    input: int
    cache_read: int
    cache_write: int
    output: int
    cache_lost: int
    """Uncached tokens that would have been cache reads, had we not changed the model or the effort."""

    @property
    def key(self) -> tuple[object, ...]:
        return self.at, self.provider, self.model, self.prompt, self.own_provider, self.own_model


class ServedCalls(Tables):
    schema = Schema(
        "served_calls",
        (
            """
            CREATE TABLE served_calls (
                revision INTEGER PRIMARY KEY, session TEXT, root TEXT, at INTEGER, provider TEXT, model TEXT,
                prompt INTEGER, own_provider TEXT, own_model TEXT, calls INTEGER, input INTEGER,
                cache_read INTEGER, cache_write INTEGER, output INTEGER, cache_lost INTEGER,
                UNIQUE (root, session, at, provider, model, prompt, own_provider, own_model)
            )
            """,
        ),
    )
    forget: ClassVar = {"served_calls": None}  # What was spent still counts.

    def add(self, calls: ServedSum) -> None:
        values = astuple(calls)
        self.db.write(
            f"""
            INSERT INTO served_calls
            VALUES ((SELECT MAX(revision) + 1 FROM served_calls), {", ".join("?" * len(values))})
            ON CONFLICT DO UPDATE SET
                revision = excluded.revision, calls = calls + excluded.calls, input = input + excluded.input,
                cache_read = cache_read + excluded.cache_read, output = output + excluded.output,
                cache_write = cache_write + excluded.cache_write,
                cache_lost = cache_lost + excluded.cache_lost
            """,
            *values,
        )

    def revision(self) -> int:
        """A number that rises with every call."""
        return self.db.value("SELECT MAX(revision) FROM served_calls") or 0

    def changed_after(self, revision: int, since: float) -> list[ServedSum]:
        return self._where("revision > ? AND at >= ?", revision, since)

    def of_root(self, root: str) -> list[ServedSum]:
        return self._where("root = ?", root)

    def with_cache_lost(self, since: float) -> list[ServedSum]:
        return self._where("cache_lost AND at >= ?", since)

    def _where(self, condition: str, *values: object) -> list[ServedSum]:
        rows = self.db.execute(f"SELECT * FROM served_calls WHERE {condition}", *values)
        return [ServedSum(*row[1:]) for row in rows]
