"""Routes, and what DSH knows about the models behind them."""

from typing import Literal

from dshsuite.contracts.messages import Record

Tier = Literal["strong", "cheap"]

DEEPSEEK_PROVIDERS = ("deepseek-official", "deepseek-account")
STOCK_MODELS = ("deepseek-flash", "deepseek-v4-flash")
"""DSH's default model, under both of its names."""
PRO_MODEL = "deepseek-v4-pro"
FOLLOW_SESSION = "follow-session"
"""In the settings, in place of a model: whichever model the session would use without us."""


class Route(Record, frozen=True):
    """Where a request goes: a provider, a model and a reasoning effort."""

    provider: str
    model: str
    effort: str | None = None
    """None leaves the reasoning effort to the model."""

    @property
    def target(self) -> tuple[str, str]:
        return self.provider, self.model

    @property
    def follows_session(self) -> bool:
        return self.model.lower() == FOLLOW_SESSION

    def __str__(self) -> str:
        return f"{self.provider}/{self.model}"


STOCK_ROUTE = Route(DEEPSEEK_PROVIDERS[0], STOCK_MODELS[0])


class ModelInfo(Record, frozen=True):
    provider: str
    model: str
    efforts: tuple[str, ...] = ()
    """From lowest to highest; empty for a model that takes none."""
    default_effort: str | None = None
    context_window: int | None = None
    max_output: int | None = None
    takes_images: bool = True


class Usage(Record, frozen=True):
    """Token counts that do not overlap: `input` is only the uncached part."""

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0


class Failure(Record, frozen=True):
    """Why a model request failed, as DSH reports it."""

    code: str
    message: str
    status: int | None = None
    retry_after: float | None = None
    """Seconds that the provider asked us to wait."""
