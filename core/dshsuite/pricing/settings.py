"""The `prices` section of the settings."""

import re
from datetime import date
from typing import Annotated, Any, Self

import msgspec
from pydantic import BeforeValidator, NonNegativeFloat, PositiveFloat, model_validator

from dshsuite.config.layered import Config
from dshsuite.config.section import Section
from dshsuite.config.ui import Currency, UiSettings
from dshsuite.i18n import _
from dshsuite.pricing.prices import Overrides, Prices, VendorLists

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(\d{4})(\d\d)(\d\d)")


def _typed_day(value: object) -> object:
    """Accept any usual spelling that starts with the year. Others could mean two different days."""
    match = _YEAR_FIRST.fullmatch(str(value).strip())
    if match:
        return date(*(int(part) for part in match.groups() if part))
    if isinstance(value, str) and not value[:4].isdigit():
        raise ValueError(_("should be a date with the year first, as 2026-12-01"))
    return value


Day = Annotated[date, BeforeValidator(_typed_day)]


class ModelPriceSettings(Section):
    provider: str | None = None
    """A provider id of DSH. Left out, the model costs this on every provider."""
    model: str | None = None
    """A model id. Left out, every model of the provider costs this."""
    input: NonNegativeFloat
    """Price of a million uncached input tokens."""
    cache_read: NonNegativeFloat | None = None
    """Price of a million tokens read from the cache. Left out, that of input."""
    cache_write: NonNegativeFloat | None = None
    """Price of a million tokens written to the cache. Left out, that of input."""
    output: NonNegativeFloat
    """Price of a million output tokens."""
    currency: Currency = "USD"
    """The currency of these prices."""
    since: Day | None = None
    """The first day (UTC) of these prices. Earlier calls keep theirs."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.provider or self.model):
            raise ValueError("name a provider, a model or both")
        return self


class PriceSettings(Section):
    shared = True

    models: tuple[ModelPriceSettings, ...] = ()
    """Your own prices. They come before the built-in ones."""
    cny_per_usd: PositiveFloat | None = None
    """Converts prices that are listed only in the other currency. Left out, such calls are unpriced."""
    holidays: tuple[Day, ...] = ()
    """Further Chinese public holidays, on which DeepSeek has no peak hours."""

    def overrides(self) -> Overrides:
        return msgspec.convert(self, Overrides, from_attributes=True)


def prices_in(config: Config[Any], vendors: VendorLists | None = None) -> Prices:
    """Return the prices of the current settings, in the user's currency."""
    return Prices(config.section(PriceSettings).overrides(), config.section(UiSettings).currency, vendors)
