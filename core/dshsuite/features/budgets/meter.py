"""What a session and the day have cost so far, by the same index and biller as the reports.

DSH's logs also hold what was spent while no engine ran, and no lock on `state.db` delays them.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time

from dshsuite.features.budgets.rules import Spent
from dshsuite.home import Home
from dshsuite.home.hosts import read_notes
from dshsuite.i18n import Phrase, phrase
from dshsuite.logs.events import Header
from dshsuite.logs.follow import Log, logs_by_session
from dshsuite.logs.index import LogIndex
from dshsuite.pricing.biller import Biller
from dshsuite.pricing.bills import Item, StrongModel
from dshsuite.pricing.bookings import Bookings
from dshsuite.pricing.prices import Overrides, Prices
from dshsuite.store.database import Database
from dshsuite.store.live import LiveSessions
from dshsuite.store.side_calls import SideCall

SWEEP_SECONDS = 60
"""How long an old session can go unseen once it resumes in a DSH without dshsuite."""
ACTIVE_SECONDS = 120
"""A log that was written this recently is checked at every reading."""


class SpendingMeter:
    """Works in a thread of its own, so that reading long logs never holds up the engine."""

    def __init__(self, home: Home, db: Database, now: float) -> None:
        """Of what was spent before the day of `now`, only the measured sessions' part is read."""
        midnight = datetime.combine(date.fromtimestamp(now), time()).timestamp()
        self._home = home
        self._live = LiveSessions(db)
        self._index = LogIndex(Database(None), home, since=midnight)
        self._biller = Biller(Bookings(db, midnight), Prices(Overrides()), StrongModel())
        self._thread = ThreadPoolExecutor(1)
        self._swept_at = 0.0
        self._logs: dict[str, Log] = {}
        """By session. A log that is deleted stays here, as the money is spent all the same."""
        self._booked: dict[str, set[str]] = {}
        """By root, the sessions for which calls were booked when it was first measured."""

    def count(self, call: SideCall) -> None:
        """Count a side call from now on, though a lock may delay its booking."""
        self._thread.submit(self._biller.bookings.expect, call)

    async def measure(self, root: str, prices: Prices, now: float) -> Spent:
        return await asyncio.wrap_future(self._thread.submit(self.read, root, prices, now))

    def read(self, root: str, prices: Prices, now: float) -> Spent:
        """Return what `root` has spent with its subagents, and what all sessions have spent today."""
        biller, today = self._biller, date.fromtimestamp(now)
        if (prices.overrides, prices.currency) != (biller.prices.overrides, biller.prices.currency):
            biller.use_prices(prices, StrongModel())
        self._follow_logs(root, now)
        if root not in self._booked:
            self._booked[root] = biller.bookings.include_root(root)
            self._read_old_subagents(root)
        family = _family_of(root, self._headers())
        bills = biller.bills(self._logs)
        items = [item for session in family | self._booked[root] for item in bills.get(session, ())]
        return Spent(
            session=sum(item.totals.spent for item in items),
            day=biller.of_day(today).spent,
            today=today,
            currency=prices.currency,
            gaps=_gaps(items, [self._logs.get(session) for session in family]),
        )

    def _follow_logs(self, root: str, now: float) -> None:
        index = self._index
        live = {root, *self._live.on({note.id for note in read_notes(self._home)})}
        if 0 <= now - self._swept_at < SWEEP_SECONDS:
            index.glance(
                folder
                for folder, log in index.logs.items()
                if log.summary.header.id in live or now - log.modified / 1e9 < ACTIVE_SECONDS
            )
        else:
            self._swept_at = now
            index.sweep()
        self._include(index.folders_named(live))

    def _read_old_subagents(self, root: str) -> None:
        """Find them by the first line of each log that is newer than the root, which names the parent."""
        if root not in self._logs:
            return
        created = self._logs[root].summary.header.created_at / 1000
        files = [file for file in self._index.unread.values() if file.status.st_mtime >= created]
        headers = {file.folder: header for file in files if (header := file.header())}
        family = _family_of(root, [*self._headers(), *headers.values()])
        self._include([folder for folder, header in headers.items() if header.id in family])

    def _include(self, folders: list[str]) -> None:
        self._index.include(folders)
        self._logs = self._logs | logs_by_session(self._index.logs)

    def _headers(self) -> list[Header]:
        return [log.summary.header for log in self._logs.values()]


def _family_of(root: str, headers: Iterable[Header]) -> set[str]:
    """Return the root and its subagents at any depth."""
    children = defaultdict[str | None, set[str]](set)
    for header in headers:
        children[header.parent].add(header.id)
    family, waiting = set(), [root]
    while waiting:
        session = waiting.pop()
        family.add(session)
        waiting += children[session] - family
    return family


def _gaps(items: list[Item], logs: list[Log | None]) -> tuple[Phrase, ...]:
    """Return the reasons for which the true cost may be higher."""
    routes = sorted({f"{item.provider}/{item.model}" for item in items if item.totals.unpriced})
    gaps = [phrase("{route} is unpriced, so no budget counts it", route=route) for route in routes]
    if any(log is None or log.problem for log in logs):
        gaps.append(phrase("a log cannot be read in full, so budgets count too little"))
    return tuple(gaps)
