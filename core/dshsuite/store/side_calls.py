"""Model calls of our own. DSH's logs do not hold them, so they are booked here."""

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

    def book(self, call: SideCall) -> None:
        self.db.execute(
            "INSERT INTO side_calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *msgspec.structs.astuple(call)
        )

    def all(self) -> list[SideCall]:
        return [SideCall(*row) for row in self.db.execute("SELECT * FROM side_calls")]
