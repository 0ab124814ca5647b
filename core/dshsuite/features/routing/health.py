"""Which routes have failed and are resting. Every engine and panel of a home shares this."""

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

# As one value, so that an engine can expect it while its write is still waiting.
_ALL_RESTS = """SELECT json_group_array(
    json_array(provider, model, session, label, shared_until, own_until, effort, refused)
) FROM cooldowns"""


class LastFailure(Struct, frozen=True):
    at: float
    failure: Failure

    @property
    def label(self) -> str:
        return label_of(self.failure)


class Rest(Struct, frozen=True, array_like=True):
    """A row of `cooldowns`. The target rests for everyone until `shared_until`.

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
        if session in (None, self.session):
            return Cooldown(self.label, self.own_until)
        return Cooldown(self.label, self.shared_until, is_hearsay=bool(self.refused))


_Edit = Callable[[list[Rest]], list[Rest]]
_decode_rests = msgspec.json.Decoder(list[Rest]).decode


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
        failure = msgspec.json.encode(without_secrets(hop.failure))
        self.db.write("REPLACE INTO route_failures VALUES (?, ?, ?, ?)", *hop.route.target, now, failure)

    def last_failures(self) -> dict[tuple[str, str], LastFailure]:
        return {
            (provider, model): LastFailure(at, msgspec.json.decode(failure, type=Failure))
            for provider, model, at, failure in self.db.execute("SELECT * FROM route_failures")
        }

    def cool(self, session: str, hop: Hop, ttl: float, now: float, target: Target | None = None) -> None:
        """Rest `target`, or else all that the hop spoils."""
        provider, model, effort = target or hop.spoils
        shared, own = cooldown_seconds(hop.failure, ttl)
        refused = int(cause_of(hop.failure) is Cause.REFUSED)
        new = Rest(provider, model, session, label_of(hop.failure), now + shared, now + own, effort, refused)

        def prolonged(rest: Rest) -> Rest:
            """The agent's place in the chain lasts from its latest switch."""
            return (
                replace(rest, own_until=max(rest.own_until, now + ttl)) if rest.session == session else rest
            )

        self._edit(lambda rests: [*(prolonged(rest) for rest in rests if rest.own_until > now), new])

    def note_answer(self, session: str, route: Route, hops: Iterable[Hop], ttl: float, now: float) -> None:
        """`route` has accepted what `hops` did not. It stops resting, and they rest without it."""
        self.clear(route)
        for hop in hops:
            if hop.route != route and (hop.spoils in targets_of(route) or not is_outage(hop.failure)):
                exact, model, _provider = targets_of(hop.route)
                self.note(hop, now)
                self.cool(session, hop, ttl, now, exact if hop.route.target == route.target else model)

    def cooling(self, session: str | None, now: float) -> dict[Target, Cooldown]:
        """What a session avoids; with None, what any session does."""
        found = [(rest.target, rest.cooldown_for(session)) for rest in self._rests()]
        found.sort(key=lambda pair: (not pair[1].is_hearsay, pair[1].until))  # The last of a target counts.
        return {target: cooldown for target, cooldown in found if cooldown.until > now}

    def clear(self, route: Route) -> None:
        """Let every session use the route again."""
        self._edit(lambda rests: [rest for rest in rests if rest.target not in targets_of(route)])

    def release(self, session: str) -> None:
        """Have a session wait no longer than the others."""
        self._edit(
            lambda rests: [
                replace(rest, own_until=rest.shared_until) if rest.session == session else rest
                for rest in rests
            ]
        )

    def reset(self, session: str) -> None:
        """Drop the cooldowns that a session started."""
        self._edit(lambda rests: [rest for rest in rests if rest.session != session])

    def _rests(self) -> list[Rest]:
        return _decode_rests(self.db.value(_ALL_RESTS))

    def _edit(self, edit: _Edit) -> None:
        """Decisions see the change at once. It is stored on top of what other processes have written."""
        expected = edit(self._rests())
        self.db.later(self._store, edit)
        self.db.expect(msgspec.json.encode(expected), _ALL_RESTS)

    def _store(self, edit: _Edit) -> None:
        rests = edit(self._rests())
        self.db.execute("DELETE FROM cooldowns")
        for rest in rests:
            self.db.execute("REPLACE INTO cooldowns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", *astuple(rest))
