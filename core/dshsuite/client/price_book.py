"""The settings and vendors' lists that pricing needs, cached as plain data.

Importing pydantic and the vendors' data would take longer than the rest of a report.
"""

from importlib.util import find_spec

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.home.files import read_json, signature, write_cache
from dshsuite.pricing.bills import StrongModel
from dshsuite.pricing.prices import Overrides, Prices, VendorLists

BOOK_FILE = "prices-2.json"


class PriceBook(Struct, frozen=True):
    """The defaults are those of a home with no settings."""

    stamp: str
    currency: str = "USD"
    overrides: Overrides = Overrides()
    strong: StrongModel = StrongModel()
    problems: list[str] = []
    """Why `config.yaml` is not in force."""
    vendors: VendorLists = {}

    def prices(self) -> Prices:
        """Return prices that add each list that they look up to `vendors`."""
        return Prices(self.overrides, self.currency, self.vendors)


def price_book(control: HomeControl, known: PriceBook | None = None) -> PriceBook:
    """Return the book for the current settings; `known` itself if they have not changed."""
    stamp = f"{signature(control.home.config_file)} {_INSTALLATION}"
    if known and known.stamp == stamp:
        return known
    cached = read_json(control.home.cache / BOOK_FILE, PriceBook)
    if cached and cached.stamp == stamp:
        return cached
    if not control.home.config_file.exists():
        return PriceBook(stamp)
    settings = control.config.settings()
    strong = settings.tiers.strong
    book = PriceBook(
        stamp,
        settings.ui.currency,
        settings.prices.overrides(),
        StrongModel(strong.provider, None if strong.follows_session else strong.model),
        control.config.problems(),
    )
    save_price_book(control, book)
    return book


def save_price_book(control: HomeControl, book: PriceBook) -> None:
    write_cache(control.home.cache / BOOK_FILE, book)


def _installation() -> str:
    """Return a string that changes when dshsuite or the vendors' price data is upgraded."""
    vendors = find_spec("genai_prices")
    return f"{signature(__file__)} {signature(vendors.origin or '') if vendors else ''}"


_INSTALLATION = _installation()
