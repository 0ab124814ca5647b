"""What has been spent, from DSH's own logs and from what engines have booked.

The logs also hold what was spent while no engine ran, and no lock on `state.db` delays them.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, datetime, time

from dshsuite.features.budgets.recent import RecentLogs
from dshsuite.features.budgets.rules import Spent
from dshsuite.home import Home
from dshsuite.home.hosts import read_notes
from dshsuite.i18n import Phrase, phrase
from dshsuite.logs.follow import Log
from dshsuite.logs.slices import Slice
from dshsuite.pricing.bookings import Bookings, side_slice
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import PriceSettings
from dshsuite.store.database import Database
from dshsuite.store.live import LiveSessions
from dshsuite.store.side_calls import SideCall


@dataclass
class Tally:
    log: Log | None
    total: float = 0
    today: float = 0
    unpriced: set[str] = field(default_factory=set)


class Books:
    """The tally of each session under one set of prices, on one day."""

    def __init__(self, db: Database, prices: PriceSettings, currency: str, today: date) -> None:
        self.terms = (prices, currency, today)
        self.midnight = datetime.combine(today, time()).timestamp()
        self.tallies: dict[str, Tally] = {}
        self.members: dict[str, set[str]] = {}
        """By root, the sessions that had made calls when it was first measured."""
        self._prices = Prices(prices, currency)
        self._bookings = Bookings(db, self.midnight)

    def update(self, root: str, logs: dict[str, Log], own_calls: dict[str, set[SideCall]]) -> None:
        """`own_calls` are this engine's side calls by session, which may not have been written yet."""
        changed = self._bookings.refresh() | own_calls.keys()
        if root not in self.members:
            self.members[root] = self._bookings.include_root(root)
            changed |= self.members[root]
        changed |= {
            session
            for session, log in logs.items()
            if session not in self.tallies or self.tallies[session].log is not log
        }
        for session in changed:
            log, booked = logs.get(session), self._bookings.side(session)
            side = [*booked, *own_calls.get(session, set()).difference(booked)]
            self.tallies[session] = self._tally(log, self._bookings.own_slices(session, log), side)
        for session in list(own_calls):
            if own_calls[session].issubset(self._bookings.side(session)):
                del own_calls[session]

    def _tally(self, log: Log | None, own: Iterable[Slice], side: Iterable[SideCall]) -> Tally:
        tally = Tally(log)
        for part in (*own, *map(side_slice, side)):
            cost = self._prices.cost_of(part) if part.calls else 0
            if cost is None:
                tally.unpriced.add(f"{part.provider}/{part.model}")
            else:
                tally.total += cost
                tally.today += cost if part.at >= self.midnight else 0
        return tally


class Meter:
    """All its state belongs to one thread, so that reading long logs never holds up the engine."""

    def __init__(self, home: Home, db: Database) -> None:
        self._home = home
        self._db = db
        self._recent = RecentLogs(home)
        self._live = LiveSessions(db)
        self._own_calls: dict[str, set[SideCall]] = defaultdict(set)
        self._books: Books | None = None
        self._reader = ThreadPoolExecutor(1)

    def count(self, call: SideCall) -> None:
        """Count a side call from now on, though a lock may delay its booking."""
        self._reader.submit(lambda: self._own_calls[call.session].add(call))

    async def measure(self, root: str, prices: PriceSettings, currency: str, now: float) -> Spent:
        return await asyncio.wrap_future(self._reader.submit(self.read, root, prices, currency, now))

    def read(self, root: str, prices: PriceSettings, currency: str, now: float) -> Spent:
        today = date.fromtimestamp(now)
        if self._books is None or self._books.terms != (prices, currency, today):
            self._books = Books(self._db, prices, currency, today)
        books, logs = self._books, self._recent.logs
        live = self._live.on({note.id for note in read_notes(self._home)})
        self._recent.refresh(books.midnight, {root, *live}, now)
        family = self._recent.family(root, now)
        books.update(root, logs, self._own_calls)
        own = [books.tallies[session] for session in family | books.members[root] if session in books.tallies]
        return Spent(
            session=sum(tally.total for tally in own),
            day=sum(tally.today for tally in books.tallies.values()),
            today=today,
            currency=currency,
            gaps=_gaps(own, [logs.get(session) for session in family]),
        )


def _gaps(tallies: list[Tally], logs: list[Log | None]) -> tuple[Phrase, ...]:
    routes = sorted({route for tally in tallies for route in tally.unpriced})
    gaps = [phrase("{route} is unpriced, so no budget counts it", route=route) for route in routes]
    if any(log is None or log.problem for log in logs):
        gaps.append(phrase("a log cannot be read in full, so budgets count too little"))
    return tuple(gaps)
