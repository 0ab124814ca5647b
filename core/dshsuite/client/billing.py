"""The bills of a home, at the prices in its settings."""

from collections.abc import Mapping
from functools import lru_cache

from dshsuite.client import HomeControl
from dshsuite.client.price_book import price_book, save_price_book
from dshsuite.logs.follow import Log, logs_by_session
from dshsuite.pricing.biller import Biller
from dshsuite.pricing.bills import Bills
from dshsuite.pricing.bookings import Bookings


class HomeBiller(Biller):
    """A biller that follows the home's price settings, and caches the vendors' lists that it looks up."""

    def __init__(self, control: HomeControl, since: float = 0) -> None:
        """Bills may lack what was spent before `since`."""
        self._control = control
        self.book = price_book(control)
        super().__init__(Bookings(control.db, since), self.book.prices(), self.book.strong)

    def bills(self, logs: Mapping[str, Log]) -> Bills:
        with self._lock:
            book = price_book(self._control, self.book)
            if book is not self.book:
                self.book = book
                self.use_prices(book.prices(), book.strong)
            known_vendors = len(self.prices.vendors)
            bills = super().bills(logs)
            if len(self.prices.vendors) > known_vendors:
                save_price_book(self._control, book)
            return bills


@lru_cache(maxsize=4)
def biller_of(control: HomeControl) -> HomeBiller:
    return HomeBiller(control)


def current_bills(control: HomeControl) -> Bills:
    """Return the bills of the logs as they are indexed now."""
    return biller_of(control).bills(logs_by_session(control.index.logs))
