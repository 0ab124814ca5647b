"""The alerts that wait to be sent, the waits that were told already, and the addresses that fail."""

from collections.abc import Collection, Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from dshsuite.i18n import Phrase
from dshsuite.redaction import without_secrets
from dshsuite.store.database import Schema, Tables

Kind = Literal["waiting", "blocked", "failed", "crashed", "finished", "test"]

RETRY_SECONDS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 300, 600, 900, 1_200)
MAX_ALERTS = 1_000


class Alert(Struct, frozen=True):
    kind: Kind
    session: str | None
    project: str | None
    at: float
    detail: Phrase | None = None


class Parcel(Struct, frozen=True):
    """An alert on its way to one address."""

    id: int
    address: str
    alert: Alert


class DeliveryFailure(Struct, frozen=True):
    at: float
    reason: Phrase


class Outbox(Tables):
    """A row with a `host` is the alert of a crash: it is sent only if that host ends before the turn does."""

    schema = Schema(
        "alerts",
        (
            """
            CREATE TABLE alert_outbox (
                id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT, kind TEXT NOT NULL, address TEXT NOT NULL,
                alert BLOB NOT NULL, due REAL NOT NULL, tries INTEGER NOT NULL, host INTEGER
            );
            CREATE TABLE alerted_waits (session TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (session, key));
            CREATE TABLE alert_failures (address TEXT PRIMARY KEY, failure BLOB NOT NULL)
            """,
        ),
        limits={"alert_outbox": MAX_ALERTS, "alerted_waits": MAX_ALERTS, "alert_failures": MAX_ALERTS},
    )

    def add(self, alert: Alert, addresses: Iterable[str], due: float, host: int | None = None) -> None:
        stored = msgspec.json.encode(msgspec.structs.replace(alert, detail=without_secrets(alert.detail)))
        for address in addresses:
            row = alert.session, alert.kind, address, stored, due, host
            self.db.write("INSERT INTO alert_outbox VALUES (NULL, ?, ?, ?, ?, ?, 0, ?)", *row)

    def withdraw(self, session: str, kind: Kind, now: float) -> None:
        """Delete the session's alerts of one kind that are not due yet."""
        query = "DELETE FROM alert_outbox WHERE session = ? AND kind = ? AND tries = 0 AND (host OR due > ?)"
        self.db.write(query, session, kind, now)

    def note_waits(self, session: str, keys: Collection[str], *, forget_others: bool) -> list[str]:
        """Record what a session waits for, and return what is new. Call this in a transaction."""
        known = {
            key for (key,) in self.db.execute("SELECT key FROM alerted_waits WHERE session = ?", session)
        }
        for key in known.difference(keys) if forget_others else ():
            self.db.execute("DELETE FROM alerted_waits WHERE session = ? AND key = ?", session, key)
        new = [key for key in keys if key not in known]
        for key in new:
            self.db.execute("INSERT INTO alerted_waits VALUES (?, ?)", session, key)
        return new

    def count(self, kind: Kind | None = None) -> int:
        return int(self.db.value("SELECT count(*) FROM alert_outbox WHERE kind = coalesce(?, kind)", kind))

    def watched_hosts(self) -> set[int]:
        return {host for (host,) in self.db.execute("SELECT host FROM alert_outbox WHERE host")}

    def release_crashes(self, host: int, due: float) -> None:
        self.db.write("UPDATE alert_outbox SET host = NULL, due = ? WHERE host = ?", due, host)

    def due(self, now: float) -> list[Parcel]:
        """Return each address's oldest alert that is due."""
        query = "SELECT min(id), address, alert FROM alert_outbox WHERE host IS NULL AND due <= ? GROUP BY 2"
        rows = self.db.execute(query, now)
        return [Parcel(id, address, msgspec.json.decode(alert, type=Alert)) for id, address, alert in rows]

    def remove(self, parcel: Parcel) -> None:
        self.db.write("DELETE FROM alert_outbox WHERE id = ?", parcel.id)

    def note_delivery(self, parcel: Parcel, now: float) -> None:
        """Remove a delivered alert. Those that wait for a retry at its address are due at once."""
        with self.db.transaction():
            self.remove(parcel)
            self.db.execute("DELETE FROM alert_failures WHERE address = ?", parcel.address)
            self.db.execute(
                "UPDATE alert_outbox SET due = ? WHERE address = ? AND tries", now, parcel.address
            )

    def note_failure(self, parcel: Parcel, failure: DeliveryFailure) -> None:
        """Record a failure, and put the alert off. A test is not tried again."""
        with self.db.transaction():
            stored = msgspec.json.encode(failure)
            self.db.execute("REPLACE INTO alert_failures VALUES (?, ?)", parcel.address, stored)
            tries = self.db.value("SELECT tries FROM alert_outbox WHERE id = ?", parcel.id) or 0
            if parcel.alert.kind == "test" or tries >= len(RETRY_SECONDS):
                self.remove(parcel)
            else:
                query = "UPDATE alert_outbox SET tries = tries + 1, due = ? WHERE id = ?"
                self.db.execute(query, failure.at + RETRY_SECONDS[tries], parcel.id)

    def failures(self) -> dict[str, DeliveryFailure]:
        rows = self.db.execute("SELECT address, failure FROM alert_failures")
        return {address: msgspec.json.decode(failure, type=DeliveryFailure) for address, failure in rows}
