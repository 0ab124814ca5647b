"""What has been spent, from DSH's own logs and our side calls.

A ledger of the engine's own would cost a write at every step, and would still miss what was spent
before a budget was set or while no engine ran.
"""

import asyncio
from collections import defaultdict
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
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import PriceSettings
from dshsuite.store.database import Database
from dshsuite.store.live import LiveSessions
from dshsuite.store.side_calls import SideCall, SideCalls


@dataclass
class Tally:
    total: float = 0
    today: float = 0
    unpriced: set[str] = field(default_factory=set)


class Books:
    """The tally of each session under one set of prices, on one day."""

    def __init__(self, prices: PriceSettings, currency: str, today: date) -> None:
        self.terms = (prices, currency, today)
        self.midnight = datetime.combine(today, time()).timestamp()
        self._prices = Prices(prices, currency)
        self._logged: dict[str, tuple[Log, Tally]] = {}
        self._side: dict[str, Tally] = defaultdict(Tally)
        self._last_side_call = 0

    def update(self, logs: dict[str, Log], side_calls: SideCalls) -> None:
        for session, log in logs.items():
            if session not in self._logged or self._logged[session][0] is not log:
                self._logged[session] = log, (tally := Tally())
                for part in log.summary.meter.slices():
                    if part.calls:
                        self._add(tally, part, self._prices.cost_of(part))
        for row, call in side_calls.after(self._last_side_call):
            self._last_side_call = row
            tokens = {name: getattr(call, name) for name in ("input", "cache_read", "cache_write", "output")}
            self._add(
                self._side[call.session],
                call,
                self._prices.cost(call.provider, call.model, call.at, **tokens),
            )

    def tallies(self) -> list[tuple[str, Tally]]:
        return [*((session, tally) for session, (_log, tally) in self._logged.items()), *self._side.items()]

    def _add(self, tally: Tally, used: Slice | SideCall, cost: float | None) -> None:
        if cost is None:
            tally.unpriced.add(f"{used.provider}/{used.model}")
        else:
            tally.total += cost
            tally.today += cost if used.at >= self.midnight else 0


class Meter:
    def __init__(self, home: Home, db: Database) -> None:
        self._home = home
        self._recent = RecentLogs(home)
        self._live = LiveSessions(db)
        self._side_calls = SideCalls(db)
        self._books: Books | None = None
        self._reader = ThreadPoolExecutor(1)  # A first look at long logs must not silence the engine.

    async def measure(self, root: str, prices: PriceSettings, currency: str, now: float) -> Spent:
        return await asyncio.wrap_future(self._reader.submit(self.read, root, prices, currency, now))

    def read(self, root: str, prices: PriceSettings, currency: str, now: float) -> Spent:
        today = date.fromtimestamp(now)
        if self._books is None or self._books.terms != (prices, currency, today):
            self._books = Books(prices, currency, today)
        live = self._live.on({note.id for note in read_notes(self._home)})
        self._recent.refresh(self._books.midnight, {root, *live}, now)
        family, logs = self._recent.family(root, now), self._recent.logs
        self._books.update(logs, self._side_calls)
        tallies = self._books.tallies()
        own = [tally for session, tally in tallies if session in family]
        return Spent(
            session=sum(tally.total for tally in own),
            day=sum(tally.today for _session, tally in tallies),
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
