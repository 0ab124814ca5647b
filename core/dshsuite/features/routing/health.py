"""Stores which routes have failed and are resting. Every engine and panel of a home shares this."""

from collections.abc import Callable, Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from dshsuite.contracts.models import Failure, Route
from dshsuite.features.routing.failures import (
    Cause,
    Cooldown,
    Hop,
    Target,
    cause_of,
    cooldown_seconds,
    is_outage,
    label_of,
    targets_of,
)
from dshsuite.redaction import without_secrets
from dshsuite.store.database import Schema, Tables

# All rows as one value, so that `db.expect` can stand in for it until a queued write is done.
_ALL_COOLDOWNS = """SELECT json_group_array(
    json_array(provider, model, session, label, shared_until, own_until, effort, refused)
) FROM cooldowns"""


class LastFailure(Struct, frozen=True):
    at: float
    failure: Failure

    @property
    def label(self) -> str:
        return label_of(self.failure)


class CooldownRow(Struct, frozen=True, array_like=True):
    """A row of `cooldowns`. Its target rests for every session until `shared_until`.

    The session that met the failure stays away until `own_until`, as its cache is now warm elsewhere.
    """

    provider: str
    model: str
    session: str
    label: str
    shared_until: float
    own_until: float
    effort: str
    refused: int

    @property
    def target(self) -> Target:
        return self.provider, self.model, self.effort

    def cooldown_for(self, session: str | None) -> Cooldown:
        """Return the cooldown as one session sees it; with None, at its longest."""
        if session in (None, self.session):
            return Cooldown(self.label, self.own_until)
        return Cooldown(self.label, self.shared_until, is_refusal_elsewhere=bool(self.refused))


_Edit = Callable[[list[CooldownRow]], list[CooldownRow]]
_decode_rows = msgspec.json.Decoder(list[CooldownRow]).decode


class RouteHealth(Tables):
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
            """
            ALTER TABLE cooldowns ADD COLUMN effort TEXT NOT NULL DEFAULT '';
            ALTER TABLE cooldowns ADD COLUMN refused INTEGER NOT NULL DEFAULT 0
            """,
        ),
    )

    def note(self, hop: Hop, now: float) -> None:
        """Store a route's latest failure, for the panel."""
        failure = msgspec.json.encode(without_secrets(hop.failure))
        self.db.write("REPLACE INTO route_failures VALUES (?, ?, ?, ?)", *hop.route.target, now, failure)

    def last_failures(self) -> dict[tuple[str, str], LastFailure]:
        """Return the latest failure of each provider and model."""
        return {
            (provider, model): LastFailure(at, msgspec.json.decode(failure, type=Failure))
            for provider, model, at, failure in self.db.execute("SELECT * FROM route_failures")
        }

    def cool(self, session: str, hop: Hop, ttl: float, now: float, target: Target | None = None) -> None:
        """Start a cooldown for `target`, or else for all that the hop blames."""
        provider, model, effort = target or hop.blames
        shared, own = cooldown_seconds(hop.failure, ttl)
        refused = int(cause_of(hop.failure) is Cause.REFUSED)
        new = CooldownRow(
            provider, model, session, label_of(hop.failure), now + shared, now + own, effort, refused
        )

        def prolonged(row: CooldownRow) -> CooldownRow:
            """Keep the agent on its fallback for a whole `ttl` from this latest switch."""
            return replace(row, own_until=max(row.own_until, now + ttl)) if row.session == session else row

        self._edit(lambda rows: [*(prolonged(row) for row in rows if row.own_until > now), new])

    def note_answer(self, session: str, route: Route, hops: Iterable[Hop], ttl: float, now: float) -> None:
        """Record that `route` accepted what `hops` did not. End its cooldown, and start theirs."""
        self.clear(route)
        for hop in hops:
            if hop.route != route and (hop.blames in targets_of(route) or not is_outage(hop.failure)):
                exact, model, _provider = targets_of(hop.route)
                self.note(hop, now)
                self.cool(session, hop, ttl, now, exact if hop.route.target == route.target else model)

    def cooling(self, session: str | None, now: float) -> dict[Target, Cooldown]:
        """Return the cooldowns in force for a session; with None, for any session."""
        found = [(row.target, row.cooldown_for(session)) for row in self._rows()]
        # Of several for one target, the last in this order counts.
        found.sort(key=lambda pair: (not pair[1].is_refusal_elsewhere, pair[1].until))
        return {target: cooldown for target, cooldown in found if cooldown.until > now}

    def clear(self, route: Route) -> None:
        """Let every session use the route again."""
        self._edit(lambda rows: [row for row in rows if row.target not in targets_of(route)])

    def release(self, session: str) -> None:
        """Shorten a session's own cooldowns to those that all sessions have."""

        def shortened(row: CooldownRow) -> CooldownRow:
            return replace(row, own_until=row.shared_until) if row.session == session else row

        self._edit(lambda rows: list(map(shortened, rows)))

    def reset(self, session: str) -> None:
        """Drop the cooldowns that a session started."""
        self._edit(lambda rows: [row for row in rows if row.session != session])

    def _rows(self) -> list[CooldownRow]:
        return _decode_rows(self.db.value(_ALL_COOLDOWNS))

    def _edit(self, edit: _Edit) -> None:
        """Change the rows. Decisions see it at once, and it is stored on top of other processes' writes."""
        expected = edit(self._rows())
        self.db.later(self._store, edit)
        self.db.expect(msgspec.json.encode(expected), _ALL_COOLDOWNS)

    def _store(self, edit: _Edit) -> None:
        rows = edit(self._rows())
        self.db.execute("DELETE FROM cooldowns")
        for row in rows:
            self.db.execute("REPLACE INTO cooldowns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(row))
