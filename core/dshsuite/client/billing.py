"""Each session's bill: the calls in its log and our side calls, at the prices in force."""

import threading
from collections.abc import Mapping
from datetime import date
from functools import lru_cache

from dshsuite.client import HomeControl
from dshsuite.client.price_book import PriceBook, price_book, remember
from dshsuite.contracts.models import Tier
from dshsuite.features.routing.status import RoutingStatus
from dshsuite.logs.follow import Log
from dshsuite.pricing.bills import Bills as Bills
from dshsuite.pricing.bills import Item, Totals, itemise, total_of
from dshsuite.pricing.bookings import Bookings
from dshsuite.pricing.prices import Prices

FEW = 100
"""Up to this many sessions' tiers are quicker to look up one by one."""


class Biller:
    """Prices again only what has changed. Safe to share between threads."""

    def __init__(self, control: HomeControl, since: float = 0) -> None:
        """Bills may lack what was spent before `since`."""
        self._control = control
        self._lock = threading.Lock()
        self._bookings = Bookings(control.db, since)
        self._logs: Mapping[str, Log] = {}
        self._bills: dict[str, list[Item]] = {}
        self._day: date | None = None
        self._active: set[str] = set()
        """The sessions that may have spent something on `_day`."""
        self._adopt(price_book(control))

    def bills(self, logs: Mapping[str, Log]) -> Bills:
        """By session, as are `logs`. Neither the result nor a bill in it is replaced without a change."""
        with self._lock:
            changed = self._bookings.refresh()
            if (book := price_book(self._control, self.book)) is not self.book:
                self._adopt(book)
                changed |= self._bookings.sessions | self._logs.keys() | logs.keys()
            changed |= changed_keys(self._logs, logs)
            self._logs = logs
            if changed:
                self._itemise(changed)
            return self._bills

    def of_day(self, day: date) -> Totals:
        """As of the latest `bills`."""
        with self._lock:
            if day != self._day:
                self._day, self._active = day, set(self._bills)
            items = {
                (session, item.provider, item.model): item.totals
                for session in self._active
                for item in self._bills.get(session, ())
                if item.day == day
            }
            self._active = {session for session, _provider, _model in items}
            return total_of(items.values())

    def _adopt(self, book: PriceBook) -> None:
        self.book = book
        self.prices = Prices(book.overrides, book.currency, book.vendors)

    def _itemise(self, sessions: set[str]) -> None:
        bills, known_vendors = self._bills.copy(), len(self.prices.vendors)
        for session in sessions:
            items = itemise(session, self._logs.get(session), self._bookings, self.prices, self.book.strong)
            if items:
                bills[session] = items
            else:
                bills.pop(session, None)
        self._bills = bills
        self._active |= sessions
        if len(self.prices.vendors) > known_vendors:
            remember(self._control, self.book)


@lru_cache(maxsize=4)
def biller_of(control: HomeControl) -> Biller:
    return Biller(control)


def current_bills(control: HomeControl) -> Bills:
    """Return the bills of the logs as they are indexed now."""
    return biller_of(control).bills(logs_by_session(control.index.logs))


def logs_by_session(logs: Mapping[str, Log]) -> dict[str, Log]:
    """A session whose folder was copied is still one session: its latest log counts."""
    found = {log.summary.header.id: log for log in logs.values()}
    if len(found) < len(logs):
        oldest_first = sorted(logs.values(), key=lambda log: (log.summary.updated_at, log.path))
        found = {log.summary.header.id: log for log in oldest_first}
    return found


def changed_keys(before: Mapping[str, object], now: Mapping[str, object]) -> set[str]:
    """Of mappings whose values are replaced whenever they change."""
    if before is now:
        return set()
    earlier = before.get
    changed = {key for key, value in now.items() if earlier(key) is not value}
    kept = len(now) - sum(key not in before for key in changed)
    return changed if kept == len(before) else changed | (before.keys() - now.keys())


def tiers_of(control: HomeControl, sessions: set[str]) -> dict[str, Tier]:
    """The latest tier of those of the sessions that have one, and perhaps of others."""
    status = RoutingStatus(control.db)
    if len(sessions) > FEW:
        return status.tiers()
    decisions = ((session, status.of(session)) for session in sessions)
    return {session: decision.tier for session, decision in decisions if decision and decision.tier}
