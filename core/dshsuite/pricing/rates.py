"""Rates and tariffs, the form that all price lists share."""

from msgspec import Struct


class Rates(Struct, frozen=True, array_like=True):
    """Prices per million tokens."""

    input: float
    cache_read: float
    cache_write: float
    output: float

    def times(self, factor: float) -> "Rates":
        return Rates(
            self.input * factor, self.cache_read * factor, self.cache_write * factor, self.output * factor
        )

    def cost(self, fresh: int, cache_read: int, cache_write: int, output: int) -> float:
        prompt = fresh * self.input + cache_read * self.cache_read + cache_write * self.cache_write
        return (prompt + output * self.output) / 1_000_000


class Tariff(Struct, frozen=True, array_like=True):
    """A line of a model's price list. Of the lines that apply to a call, the last one holds."""

    rates: Rates
    currency: str = "USD"
    since: float = 0
    above: int = -1
    """It applies to prompts of more tokens than this."""
    peak_factor: float = 1
