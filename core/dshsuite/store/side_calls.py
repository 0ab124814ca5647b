"""The model calls that dshsuite makes itself. DSH's logs do not hold them, so they are recorded here."""

from typing import ClassVar

import msgspec
from msgspec import Struct

from dshsuite.store.database import Schema, Tables


class SideCall(Struct, frozen=True):
    at: float
    session: str
    purpose: str
    provider: str
    model: str
    input: int
    cache_read: int
    cache_write: int
    output: int

    @property
    def is_metered(self) -> bool:
        """Whether tokens were reported. A stream that was cut reports none, though it may be billed."""
        return any((self.input, self.cache_read, self.cache_write, self.output))


class SideCalls(Tables):
    schema = Schema(
        "side_calls",
        (
            """
            CREATE TABLE side_calls (
                at REAL, session TEXT, purpose TEXT, provider TEXT, model TEXT,
                input INTEGER, cache_read INTEGER, cache_write INTEGER, output INTEGER
            )
            """,
        ),
    )
    forget: ClassVar = {"side_calls": None}  # What was spent still counts.

    def book(self, call: SideCall) -> None:
        self.db.write(
            "INSERT INTO side_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *msgspec.structs.astuple(call)
        )

    def after(self, number: int) -> list[tuple[int, SideCall]]:
        """The calls that were booked after the given one, oldest first, each with its number."""
        rows = self.db.execute("SELECT rowid, * FROM side_calls WHERE rowid > ? ORDER BY rowid", number)
        return [(row[0], SideCall(*row[1:])) for row in rows]
