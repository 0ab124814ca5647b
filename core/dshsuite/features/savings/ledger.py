"""The tables of tokens saved and added, compared with what stock DSH would have sent."""

import json
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from datetime import date
from operator import add
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from dshsuite.redaction import redacted
from dshsuite.store.database import MAX_SESSIONS, Schema, Tables

PRICE_PERIOD = 900
"""Entries within this many seconds are priced together. Tariffs and days change on such boundaries."""
TIMELINE_POINTS = 240
KEPT_ENTRIES, MERGED_AT_ONCE = 50_000, 5_000
OF_RESULTS = ("trim", "dedupe", "rules", "reread")

_REQUESTS = "SELECT requests FROM ledger_sessions WHERE session = ?"
_RULE_RECORD = (
    "SELECT json_array(TOTAL(entries * (technique = 'rule')), TOTAL(entries * (technique = 'reread')),"
    " TOTAL(tokens)) FROM ledger_lines WHERE rule = ?"
)


class LedgerEntry(Struct, frozen=True, kw_only=True):
    """A saving if `before` is the larger, else a cost."""

    id: int | None = None
    at: float
    session: str
    technique: str
    tool: str = ""
    subject: str = ""
    """A file, a command or a name."""
    rule: str | None = None
    before: int = 0
    after: int = 0
    output: int = 0
    """The part of `after` that a model wrote."""
    rebilled: int = 0
    """Tokens that were sent anyway, but missed the cache."""
    dry: bool = False
    provider: str = ""
    model: str = ""
    since: int = 0
    """How many requests the session had made."""
    until: int | None = None
    """How many it had made when this left the context."""

    @property
    def saved(self) -> int:
        return self.before - self.after


class EntrySum(NamedTuple):
    """The sum of entries that share a price."""

    at: float
    session: str
    """Empty for entries that were merged."""
    technique: str
    tool: str
    dry: bool
    provider: str
    model: str
    entries: int
    tokens: int
    carried: int
    """Tokens times the later requests that would have read them from the cache."""
    output: int
    rebilled: int


class RuleRecord(NamedTuple):
    hits: int = 0
    rereads: int = 0
    net: int = 0

    @property
    def is_suspended(self) -> bool:
        return self.net < 0

    def with_entry(self, entry: LedgerEntry) -> "RuleRecord":
        return RuleRecord(
            self.hits + (entry.technique == "rule"),
            self.rereads + (entry.technique == "reread"),
            self.net + entry.saved,
        )


class Ledger(Tables):
    schema = Schema(
        "ledger",
        (
            """
            CREATE TABLE ledger (
                id INTEGER PRIMARY KEY, at REAL, session TEXT, technique TEXT, tool TEXT, subject TEXT,
                rule TEXT, before INTEGER, after INTEGER, output INTEGER, rebilled INTEGER, dry INTEGER,
                provider TEXT, model TEXT, since INTEGER, until INTEGER
            );
            CREATE INDEX ledger_by_session ON ledger (session);
            CREATE INDEX ledger_by_rule ON ledger (rule) WHERE rule IS NOT NULL;
            CREATE TABLE ledger_sessions (
                session TEXT PRIMARY KEY, requests INTEGER DEFAULT 0, saved INTEGER DEFAULT 0
            );
            CREATE TABLE ledger_results (
                session TEXT, period INTEGER, tokens INTEGER NOT NULL, PRIMARY KEY (session, period)
            ) WITHOUT ROWID;
            CREATE TABLE ledger_merged (
                at REAL, technique TEXT, tool TEXT, dry INTEGER, provider TEXT, model TEXT, rule TEXT,
                entries INTEGER, tokens INTEGER, carried INTEGER, output INTEGER, rebilled INTEGER
            );
            CREATE VIEW ledger_lines AS
                SELECT id, session, at, technique, tool, dry, provider, model, rule, 1 AS entries,
                    before - after AS tokens,
                    (before - after) * MAX(0, COALESCE(until, requests, 0) - since - 1) AS carried,
                    output, rebilled
                FROM ledger LEFT JOIN ledger_sessions USING (session)
                UNION ALL SELECT NULL, '', * FROM ledger_merged
            """,
        ),
        limits={"ledger_sessions": MAX_SESSIONS},
    )
    forget: ClassVar = {  # The figures stay.
        "ledger": "UPDATE ledger SET subject = '' WHERE session = ?",
        "ledger_sessions": None,
        "ledger_results": None,
    }

    def book(self, entry: LedgerEntry, then: Callable[[int], object] | None = None) -> None:
        """Add an entry. `then` is called with its id, in the same transaction."""
        record = self.record_of(entry.rule).with_entry(entry) if entry.rule else None
        self.db.later(self._insert, entry, then)
        if record:
            self.db.expect(json.dumps(record), _RULE_RECORD, entry.rule)

    def book_schemas(self, entries: Sequence[LedgerEntry]) -> None:
        """Add the entries for tools and prompt sections that are not yet booked to their session."""
        self.db.later(self._insert_undeclared, entries)

    def _insert_undeclared(self, entries: Sequence[LedgerEntry]) -> None:
        for entry in entries:
            if entry.subject not in self.declared(entry.session):
                self._insert(entry, None)

    def _insert(self, entry: LedgerEntry, then: Callable[[int], object] | None) -> None:
        values = astuple(replace(entry, subject=redacted(entry.subject)))
        number = self.db.value(
            f"INSERT INTO ledger VALUES ({', '.join('?' * len(values))}) RETURNING id", *values
        )
        if then:
            then(number)

    def advance(self, session: str, requests: int, at: float, result_tokens: int) -> None:
        """Record how many requests a session has made, and add to the tokens that its tools returned."""
        self.db.write(
            "INSERT INTO ledger_sessions (session, requests) VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET requests = ?2",
            *(session, requests),
        )
        self.db.expect(requests, _REQUESTS, session)
        if result_tokens:
            self.db.write(
                "INSERT INTO ledger_results VALUES (?1, ?2, ?3)"
                " ON CONFLICT DO UPDATE SET tokens = tokens + ?3",
                *(session, int(at // PRICE_PERIOD), result_tokens),
            )

    def end_carrying(self, session: str, requests: int) -> None:
        """Mark the session's entries as gone from its context, except those of our tools and prompt."""
        query = "UPDATE ledger SET until = ? WHERE session = ? AND until IS NULL AND technique != 'schema'"
        self.db.write(query, requests, session)

    def merge_oldest(self, rates: Callable[[str, str, float], Hashable]) -> None:
        """Merge the entries beyond `KEPT_ENTRIES` into sums by day, kind and `rates`."""
        with self.db.transaction():
            oldest, newest = self.db.execute("SELECT MIN(id), MAX(id) FROM ledger").fetchone()
            if not oldest or newest - oldest + 1 < KEPT_ENTRIES + MERGED_AT_ONCE:
                return
            end = oldest + MERGED_AT_ONCE
            merged: dict[Hashable, list[Any]] = {}
            query = (
                "SELECT at, technique, tool, dry, provider, model, rule,"
                " entries, tokens, carried, output, rebilled FROM ledger_lines WHERE id < ?"
            )
            for row in self.db.execute(query, end).fetchall():
                at, _technique, _tool, _dry, provider, model, _rule = row[:7]
                key = (date.fromtimestamp(at), rates(provider, model, at), *row[1:7])
                total = merged.setdefault(key, [*row[:7], 0, 0, 0, 0, 0])
                total[7:] = map(add, total[7:], row[7:])
            for total in merged.values():
                self.db.execute(f"INSERT INTO ledger_merged VALUES ({', '.join('?' * len(total))})", *total)
            self.db.execute("DELETE FROM ledger WHERE id < ?", end)
            self._merge_results(self.db.value("SELECT at FROM ledger ORDER BY id LIMIT 1") // PRICE_PERIOD)

    def _merge_results(self, period: float) -> None:
        """Add up, by day, what tools returned in the sessions that ended before `period`."""
        ended = "SELECT session FROM ledger_results WHERE session != '' GROUP BY 1 HAVING MAX(period) < ?"
        self.db.execute(
            f"INSERT INTO ledger_results SELECT '', period - period % {86_400 // PRICE_PERIOD}, SUM(tokens)"
            f" FROM ledger_results WHERE session IN ({ended}) GROUP BY 2"
            " ON CONFLICT DO UPDATE SET tokens = tokens + excluded.tokens",
            period,
        )
        self.db.execute(f"DELETE FROM ledger_results WHERE session IN ({ended})", period)

    def requests(self, session: str) -> int:
        return self.db.value(_REQUESTS, session) or 0

    def declared(self, session: str) -> set[str]:
        """Return the tools and prompt sections that are booked to a session."""
        query = "SELECT subject FROM ledger WHERE session = ? AND technique = 'schema'"
        return {subject for (subject,) in self.db.execute(query, session)}

    def result_tokens(self, since: float = 0) -> dict[str, int]:
        query = "SELECT session, SUM(tokens) FROM ledger_results WHERE period >= ? GROUP BY session"
        return dict(self.db.execute(query, since // PRICE_PERIOD).fetchall())

    def record_of(self, rule: str) -> RuleRecord:
        return RuleRecord(*map(int, json.loads(self.db.value(_RULE_RECORD, rule))))

    def sums(self, since: float = 0, sessions: Collection[str] | None = None) -> Iterator[EntrySum]:
        """Yield the entries of these sessions, or of all, added up where they share a price."""
        chosen = () if sessions is None else (json.dumps(list(sessions)),)
        among = "AND session IN (SELECT value FROM json_each(?))" if chosen else ""
        query = f"""
            SELECT MIN(at), session, technique, tool, dry, provider, model,
                SUM(entries), SUM(tokens), SUM(carried), SUM(output), SUM(rebilled)
            FROM ledger_lines WHERE at >= ? {among}
            GROUP BY CAST(at / {PRICE_PERIOD} AS INTEGER), session, technique, tool, dry, provider, model
        """
        return map(EntrySum._make, self.db.execute(query, since, *chosen))

    def timeline(self, since: float = 0) -> list[tuple[float, int]]:
        """Return net tokens by time, in at most `TIMELINE_POINTS` steps."""
        span = "SELECT MIN(at), MAX(at) FROM ledger_lines WHERE at >= ?"
        first, last = self.db.execute(span, since).fetchone()
        if not last:
            return []
        query = (
            "SELECT MIN(at), SUM(tokens) FROM ledger_lines WHERE at >= ?1 AND NOT dry"
            " GROUP BY CAST((at - ?1) / ?2 AS INTEGER) ORDER BY 1"
        )
        return self.db.execute(query, first, (last - first) / (TIMELINE_POINTS - 1) or 1).fetchall()

    def latest(self, limit: int, **equal: str) -> list[LedgerEntry]:
        """Return the newest entries. Keywords name columns that must have the given value."""
        conditions = "".join(f" AND {column} = ?" for column in equal)
        query = f"SELECT * FROM ledger WHERE 1{conditions} ORDER BY id DESC LIMIT ?"
        rows = self.db.execute(query, *equal.values(), limit)
        return [LedgerEntry(**dict(zip(LedgerEntry.__struct_fields__, row, strict=True))) for row in rows]

    def stamp(self) -> tuple[object, ...]:
        """Return a value that changes whenever a report would."""
        query = "SELECT (SELECT MAX(id) FROM ledger), SUM(requests) FROM ledger_sessions"
        return tuple(self.db.execute(query).fetchone())
