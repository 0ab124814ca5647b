"""Which routes have failed and are resting. Every engine and panel of a home shares this."""

import msgspec
from msgspec import Struct

from dshsuite.contracts.models import Failure, Route
from dshsuite.features.routing.failures import (
    Cooldown,
    Hop,
    Target,
    cooldown_seconds,
    label_of,
    targets_of,
)
from dshsuite.redaction import without_secrets
from dshsuite.store.database import Schema, Tables


class LastFailure(Struct, frozen=True):
    at: float
    failure: Failure


class RouteHealth(Tables):
    """A route rests for everyone until `shared_until`.

    The agent that met the failure stays away until `own_until`, as its cache is now warm elsewhere.
    """

    schema = Schema(
        "route_health",
        (
            """
            CREATE TABLE cooldowns (
                provider TEXT, model TEXT, session TEXT, label TEXT NOT NULL,
                shared_until REAL NOT NULL, own_until REAL NOT NULL, PRIMARY KEY (provider, model, session)
            );
            CREATE TABLE route_failures (
                provider TEXT, model TEXT, at REAL NOT NULL, failure BLOB NOT NULL,
                PRIMARY KEY (provider, model)
            )
            """,
        ),
    )

    def note(self, hop: Hop, now: float) -> None:
        failure = msgspec.json.encode(without_secrets(hop.failure))
        with self.db.if_possible():
            self.db.execute(
                "REPLACE INTO route_failures VALUES (?, ?, ?, ?)", *hop.route.target, now, failure
            )

    def last_failures(self) -> dict[Target, LastFailure]:
        return {
            (provider, model): LastFailure(at, msgspec.json.decode(failure, type=Failure))
            for provider, model, at, failure in self.db.execute("SELECT * FROM route_failures")
        }

    def cool(self, session: str, hop: Hop, ttl: float, now: float) -> None:
        shared, own = cooldown_seconds(hop.failure, ttl)
        row = (*hop.spoils, session, label_of(hop.failure), now + shared, now + own)
        with self.db.if_possible(), self.db.transaction():
            self.db.execute("DELETE FROM cooldowns WHERE own_until <= ?", now)
            # The agent's place in the chain lasts from its latest switch.
            self.db.execute(
                "UPDATE cooldowns SET own_until = max(own_until, ?) WHERE session = ?", now + ttl, session
            )
            self.db.execute("REPLACE INTO cooldowns VALUES (?, ?, ?, ?, ?, ?)", *row)

    def cooling(self, session: str | None, now: float) -> dict[Target, Cooldown]:
        """What a session avoids; with None, what any session does."""
        rows = self.db.execute(
            "SELECT provider, model, label,"
            " CASE coalesce(?, session) WHEN session THEN own_until ELSE shared_until END AS until"
            " FROM cooldowns WHERE until > ? ORDER BY until",
            *(session, now),
        )
        return {(provider, model): Cooldown(label, until) for provider, model, label, until in rows}

    def clear(self, route: Route) -> None:
        """Let every session use the route again."""
        for target in targets_of(route):
            self.db.execute("DELETE FROM cooldowns WHERE provider = ? AND model = ?", *target)

    def release(self, session: str) -> None:
        """Have a session wait no longer than the others."""
        self.db.execute("UPDATE cooldowns SET own_until = shared_until WHERE session = ?", session)

    def forget(self, session: str) -> None:
        """Drop the cooldowns that a session started."""
        self.db.execute("DELETE FROM cooldowns WHERE session = ?", session)
