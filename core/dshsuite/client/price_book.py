"""The settings and vendors' lists that pricing needs, cached as plain data.

Importing what reads them takes longer than all the rest of a report.
"""

from contextlib import suppress
from importlib.util import find_spec

import msgspec
from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.home.files import signature, write_atomically
from dshsuite.pricing.bills import StrongModel
from dshsuite.pricing.prices import Overrides, VendorLists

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


def price_book(control: HomeControl, known: PriceBook | None = None) -> PriceBook:
    """As the settings are now; `known` itself if they have not changed."""
    stamp = f"{signature(control.home.config_file)} {_INSTALLATION}"
    if known and known.stamp == stamp:
        return known
    with suppress(OSError, ValueError, msgspec.DecodeError):
        cached = msgspec.json.decode((control.home.cache / BOOK_FILE).read_bytes(), type=PriceBook)
        if cached.stamp == stamp:
            return cached
    if not control.home.config_file.exists():
        return PriceBook(stamp)
    settings = control.config.settings()
    strong = settings.tiers.strong
    book = PriceBook(
        stamp,
        settings.ui.currency,
        msgspec.convert(settings.prices, Overrides, from_attributes=True),
        StrongModel(strong.provider, None if strong.follows_session else strong.model),
        control.config.problems(),
    )
    remember(control, book)
    return book


def remember(control: HomeControl, book: PriceBook) -> None:
    with suppress(OSError):
        control.home.cache.mkdir(mode=0o700, exist_ok=True)
        write_atomically(control.home.cache / BOOK_FILE, msgspec.json.encode(book).decode())


def _installation() -> str:
    """Changes when dshsuite or the vendors' price data is upgraded."""
    vendors = find_spec("genai_prices")
    return f"{signature(__file__)} {signature(vendors.origin or '') if vendors else ''}"


_INSTALLATION = _installation()
