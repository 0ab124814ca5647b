"""Keeps every session's bill up to date. Reports, the panel and budgets all count spending through it."""

import threading
from collections.abc import Iterable, Mapping
from datetime import date

from dshsuite.logs.follow import Log
from dshsuite.logs.slices import Slice
from dshsuite.pricing.bills import Bills, Item, StrongModel, Totals, itemise, price_calls, total_of
from dshsuite.pricing.bookings import Bookings
from dshsuite.pricing.prices import Prices


class Biller:
    """Prices again only the sessions that have changed. Safe to share between threads."""

    def __init__(self, bookings: Bookings, prices: Prices, strong: StrongModel) -> None:
        self.bookings = bookings
        self.prices = prices
        self._strong = strong
        self._lock = threading.RLock()
        self._logs: Mapping[str, Log] = {}
        self._bills: dict[str, list[Item]] = {}
        self._outdated: set[str] = set()
        self._day: date | None = None
        self._active: set[str] = set()
        """The sessions that may have spent something on `_day`."""

    def use_prices(self, prices: Prices, strong: StrongModel) -> None:
        """Have the next `bills` price every session anew."""
        with self._lock:
            self.prices, self._strong = prices, strong
            self._outdated = set(self._bills)

    def bills(self, logs: Mapping[str, Log]) -> Bills:
        """Return the bills for `logs`, which are by session. What has not changed stays the same object."""
        with self._lock:
            changed = self._outdated | self.bookings.refresh() | changed_keys(self._logs, logs)
            self._logs, self._outdated = logs, set()
            if changed:
                self._itemise(changed)
            return self._bills

    def update_one(self, session: str, log: Log | None) -> None:
        """Bring the prices, the bookings and one session's bill up to date, and take in no other log."""
        with self._lock:
            self.bills({**self._logs, session: log} if log else self._logs)

    def of_day(self, day: date) -> Totals:
        """Return what all sessions spent on one day, as of the latest `bills`."""
        with self._lock:
            if day != self._day:
                self._day, self._active = day, set(self._bills)
            items = [
                (session, item)
                for session in self._active
                for item in self._bills.get(session, ())
                if item.day == day
            ]
            self._active = {session for session, _item in items}
            return total_of(item.totals for _session, item in items)

    def of_span(self, session: str, logged: Iterable[Slice], start: float, end: float) -> Totals:
        """Return the cost of the `logged` calls, and of ours for the session between two times."""
        ours = (call for call in self.bookings.side(session) if start <= call.at < end)
        return price_calls(logged, ours, self.prices)

    def _itemise(self, sessions: set[str]) -> None:
        bills = self._bills.copy()
        for session in sessions:
            items = itemise(session, self._logs.get(session), self.bookings, self.prices, self._strong)
            if items:
                bills[session] = items
            else:
                bills.pop(session, None)
        self._bills = bills
        self._active |= sessions


def changed_keys(before: Mapping[str, object], now: Mapping[str, object]) -> set[str]:
    """Return the keys that were added or removed, or whose value is another object."""
    if before is now:
        return set()
    earlier = before.get
    changed = {key for key, value in now.items() if earlier(key) is not value}
    kept = len(now) - sum(key not in before for key in changed)
    return changed if kept == len(before) else changed | (before.keys() - now.keys())
