"""What a call cost, at its own time: by the user's prices, else DeepSeek's, else another vendor's."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from msgspec import Struct

from dshsuite.logs.slices import Slice
from dshsuite.pricing import deepseek
from dshsuite.pricing.rates import Rates, Tariff
from dshsuite.store.served_calls import ServedSum

_DATE_SUFFIX = re.compile(r"(-[0-9]{2,8})+$")

VendorLists = dict[str, list[Tariff]]
"""By provider and model, with a space between."""


class OwnPrice(Struct, frozen=True):
    provider: str | None
    model: str | None
    input: float
    cache_read: float | None
    cache_write: float | None
    output: float
    currency: str
    since: date | None

    @property
    def scope(self) -> tuple[str, str]:
        return (self.provider or "").lower(), (self.model or "").lower()

    def tariff(self) -> Tariff:
        read, write = (self.input if rate is None else rate for rate in (self.cache_read, self.cache_write))
        since = datetime.combine(self.since, time(), UTC).timestamp() if self.since else 0
        return Tariff(Rates(self.input, read, write, self.output), self.currency, since)


class Overrides(Struct, frozen=True):
    """`PriceSettings` as plain data, which can be cached and used without pydantic."""

    models: tuple[OwnPrice, ...] = ()
    cny_per_usd: float | None = None
    holidays: tuple[date, ...] = ()


class Prices:
    def __init__(
        self, overrides: Overrides, currency: str = "USD", vendors: VendorLists | None = None
    ) -> None:
        """`vendors` holds other vendors' lists that are known already, and gains those that are looked up."""
        self.overrides = overrides
        self.currency = currency
        self.vendors = {} if vendors is None else vendors
        self._own: dict[tuple[str, str], list[list[Tariff]]] = {}

    def cost(
        self,
        provider: str,
        model: str,
        at: float,
        *,
        input: int = 0,  # noqa: A002 - the public name of these tokens
        cache_read: int = 0,
        cache_write: int = 0,
        output: int = 0,
    ) -> float | None:
        """Return the cost of one call; None if its price is unknown."""
        rates = self.rates(provider, model, at, input + cache_read + cache_write)
        return rates.cost(input, cache_read, cache_write, output) if rates else None

    def cost_of(self, calls: Slice | ServedSum) -> float | None:
        rates = self.rates(calls.provider, calls.model, calls.at, calls.prompt)
        return rates.cost(calls.input, calls.cache_read, calls.cache_write, calls.output) if rates else None

    def rates(self, provider: str, model: str, at: float, prompt: float = 0) -> Rates | None:
        """Return the rates in force, or None. Some vendors' rates rise with the tokens in the `prompt`."""
        applying = self._applying(provider, model, at, prompt)
        return self._in_currency(applying, at) if applying else None

    def peak_share(self, provider: str, model: str, at: float) -> float:
        """Return the share of a call's cost that it would not have had off-peak."""
        applying = self._applying(provider, model, at, 0)
        return 1 - 1 / applying[-1].peak_factor if applying and self.is_peak(at) else 0

    def is_peak(self, at: float) -> bool:
        """Return whether DeepSeek charges its peak rate."""
        return deepseek.is_peak(at, self.overrides.holidays)

    def next_peak_change(self, at: float) -> float:
        return deepseek.next_change(at, self.overrides.holidays)

    def _applying(self, provider: str, model: str, at: float, prompt: float) -> list[Tariff]:
        """Return the lines that apply to a call, from the user's price lists or else the vendor's."""
        route = provider.lower(), model.lower()
        if route not in self._own:
            self._own[route] = self._own_lists(route)
        for tariffs in self._own[route]:
            applying = [tariff for tariff in tariffs if tariff.since <= at and prompt > tariff.above]
            if applying:
                return applying
        return [tariff for tariff in self._listed(route) if tariff.since <= at and prompt > tariff.above]

    def _in_currency(self, applying: list[Tariff], at: float) -> Rates | None:
        """Return the last tariff's rates in our currency; None if that needs an unset exchange rate."""
        tariff = applying[-1]
        if tariff.currency != self.currency:
            twins = (
                each for each in applying if (each.since, each.currency) == (tariff.since, self.currency)
            )
            tariff = next(twins, tariff)
        factor = tariff.peak_factor if tariff.peak_factor != 1 and self.is_peak(at) else 1
        if tariff.currency != self.currency:
            exchange = self.overrides.cny_per_usd
            if exchange:
                factor *= exchange if self.currency == "CNY" else 1 / exchange
            elif tariff.rates != Rates(0, 0, 0, 0):
                return None
        return tariff.rates if factor == 1 else tariff.rates.times(factor)

    def _own_lists(self, route: tuple[str, str]) -> list[list[Tariff]]:
        """Return the user's price lists for a route, narrowest first."""
        own = sorted(self.overrides.models, key=lambda price: price.since or date.min)
        scopes = route, ("", route[1]), (route[0], "")
        return list(
            filter(None, ([price.tariff() for price in own if price.scope == scope] for scope in scopes))
        )

    def _listed(self, route: tuple[str, str]) -> Sequence[Tariff]:
        provider, model = route
        undated = _DATE_SUFFIX.sub("", model) if provider in deepseek.PROVIDERS else None
        if undated in deepseek.TARIFFS:
            return deepseek.TARIFFS[undated]
        name = " ".join(route)
        if name not in self.vendors:
            from dshsuite.pricing.vendors import vendor_tariffs

            self.vendors[name] = vendor_tariffs(provider, model)
        return self.vendors[name]
