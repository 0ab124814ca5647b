"""Other vendors' prices, from the data that `genai-prices` ships. Importing this is slow."""

from datetime import UTC, datetime, time
from decimal import Decimal

from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import ModelPrice, StartDateConstraint, TieredPrices

from dshsuite.pricing import deepseek
from dshsuite.pricing.rates import Rates, Tariff

_VENDOR_IDS = {
    "amazon-bedrock": "aws",
    "cloudflare-workers-ai": "cloudflare",
    **dict.fromkeys(deepseek.PROVIDERS, "deepseek"),
    "google-vertex": "google",
    "openai-codex": "openai",
    "xai": "x-ai",
}
"""The providers that DSH ships under another name than the data's."""
_RESOLD_AT_LIST_PRICE = ("anthropic", "openai")
"""Azure and Vertex charge these makers' own prices. For other makers' models they set theirs."""


def vendor_tariffs(provider: str, model: str) -> list[Tariff]:
    """Return a model's price list. It is empty for an unknown provider, which may set its own prices."""
    vendors, wanted = get_snapshot().providers, _VENDOR_IDS.get(provider, provider)
    # The library's own search would take `my-openai-proxy` for OpenAI.
    vendor = next((each for each in vendors if each.id == wanted), None)
    makers = [each for each in vendors if each.id in _RESOLD_AT_LIST_PRICE]
    info = vendor.find_model(model, all_providers=makers) if vendor else None
    if not info:
        return []
    if wanted == "deepseek" and info.id in deepseek.TARIFFS:
        return list(deepseek.TARIFFS[info.id])  # Another name of a model whose peak hours only we know.
    if isinstance(info.prices, ModelPrice):
        return _tariffs(info.prices, 0)
    tariffs = []
    for period in info.prices:
        if period.constraint is None:
            tariffs += _tariffs(period.prices, 0)
        elif isinstance(period.constraint, StartDateConstraint):
            since = datetime.combine(period.constraint.start_date, time(), UTC)
            tariffs += _tariffs(period.prices, since.timestamp())
        else:
            return []  # The price depends on the hour, and one rate for all day would be wrong.
    return tariffs


def _tariffs(prices: ModelPrice, since: float) -> list[Tariff]:
    fresh = prices.input_mtok
    if fresh is None and any(price is not None for price in vars(prices).values()):
        return []  # It is not billed by the token.
    cached = (
        fresh if price is None else price for price in (prices.cache_read_mtok, prices.cache_write_mtok)
    )
    kinds = (fresh, *cached, prices.output_mtok)
    steps = {tier.start for price in kinds if isinstance(price, TieredPrices) for tier in price.tiers}
    return [
        Tariff(Rates(*(_rate(price, above) for price in kinds)), since=since, above=above)
        for above in (-1, *sorted(steps))
    ]


def _rate(price: Decimal | TieredPrices | None, above: int) -> float:
    if isinstance(price, TieredPrices):
        price = next((tier.price for tier in reversed(price.tiers) if tier.start <= above), price.base)
    return float(price or 0)
