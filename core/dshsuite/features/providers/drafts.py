"""A provider and its prices as a person types them, checked before anything is saved."""

import math
import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import Any, get_args
from urllib.parse import urlsplit

from msgspec import Struct

from dshsuite.errors import UsageError
from dshsuite.features.providers.messages import Api
from dshsuite.i18n import _
from dshsuite.pricing.deepseek import PROVIDERS as DEEPSEEK_NAMES
from dshsuite.pricing.settings import ModelPriceSettings

APIS: tuple[Api, ...] = get_args(Api)
DEEPSEEK = DEEPSEEK_NAMES[0]
RATE_NAMES = ("input", "output", "cache_read", "cache_write")

_NAME = re.compile(r"[a-z][a-z0-9._-]{0,63}")
_CALL_PATHS: dict[Api, str] = {
    "openai-completions": "/chat/completions",
    "openai-responses": "/responses",
    "anthropic-messages": "/v1/messages",
}
"""What DSH appends to the address for each API."""


class ProviderDraft(Struct, frozen=True):
    name: str
    url: str = ""
    """Empty for a provider that DSH has already, or that is on its own list."""
    api: Api | None = None
    models: tuple[str, ...] = ()
    """Empty to ask the address for them."""


def parse_draft(
    name: str, url: str = "", api: Api | None = None, models: Sequence[str] = ()
) -> ProviderDraft:
    """Check what a person typed, and return it with the address cut back to its base."""
    name, url = name.strip().lower(), url.strip()
    ids = tuple(dict.fromkeys(_words(" ".join(models))))
    if not _NAME.fullmatch(name):
        raise UsageError(_("A provider's name starts with a letter, then has letters, digits or . _ - only."))
    if not url:
        if api or ids:
            raise UsageError(_("An API or models go with an address. Give that too."))
        return ProviderDraft(name)
    if name in DEEPSEEK_NAMES:
        raise UsageError(_("{name} is DeepSeek's own. Give this address another name.", name=name))
    _check_address(url)
    url = url.rstrip("/")
    api = api or next((each for each, path in _CALL_PATHS.items() if url.endswith(path)), None)
    if api:
        url = url.removesuffix(_CALL_PATHS[api])
    if api == "anthropic-messages":
        url = url.removesuffix("/v1")
    return ProviderDraft(name, url, api, ids)


def new_key_name(provider: str, taken: Collection[str | None]) -> str:
    """Return the name that DSH's settings page would give a provider's key, made unique among `taken`."""
    name = f"{re.sub('[^A-Z0-9]+', '_', provider.upper())}_API_KEY"
    while name in taken:
        name += "_2"
    return name


def parse_price(provider: str, model: str | None, text: str, currency: str) -> ModelPriceSettings:
    """Parse two to four numbers, in the order of `RATE_NAMES`. With no `model`, the price holds for all."""
    try:
        rates = [float(word) for word in _words(text)]
    except ValueError:
        rates = []
    has_decimal_comma = "," in text and len(re.split(r"(?<!,)\s+", text.strip())) > 1
    are_amounts = all(0 <= rate < math.inf for rate in rates)
    if has_decimal_comma or not are_amounts or not 2 <= len(rates) <= len(RATE_NAMES):
        raise UsageError(
            _("A price is INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE]] per million tokens, like 0.3,1.2.")
        )
    named = dict(zip(RATE_NAMES, rates, strict=False))
    return ModelPriceSettings.model_validate(dict(named, provider=provider, model=model, currency=currency))


def with_prices(
    saved: Sequence[ModelPriceSettings], new: Sequence[ModelPriceSettings], today: date
) -> list[dict[str, Any]]:
    """Return the value of `prices.models` with `new` in force. A price with a dated history gains a date."""
    prices = list(saved)
    for price in new:
        earlier = [each for each in prices if _subject_of(each) == _subject_of(price)]
        since = today if any(each.since for each in earlier) else None
        prices = [each for each in prices if each not in earlier or each.since != since]
        prices.append(price.model_copy(update={"since": since}))
    return [price.model_dump(mode="json", exclude_defaults=True) for price in prices]


def _subject_of(price: ModelPriceSettings) -> tuple[str, str]:
    return (price.provider or "").lower(), (price.model or "").lower()


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _check_address(url: str) -> None:
    """Refuse an address that is malformed or may hold a key. The messages never repeat it."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or len(url.split()) > 1 or not url.isprintable():
        raise UsageError(_("An address looks like https://api.example.com/v1."))
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise UsageError(_("An address has no user, password or query. The key is asked for separately."))
