"""The addresses that alerts go to. Each is a secret: whoever knows it can post there, or read along."""

import re
from hashlib import sha256
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer, SecretStr

from dshsuite.i18n import _

_URL = re.compile(r"([a-z][a-z0-9+]{1,30})://\S+", re.IGNORECASE)
_PUBLIC_HOST = re.compile(
    r"(?:json|form|xml|ntfy|http)s?://([\w-]+(?:\.[\w-]+)+(?::\d+)?)/[^@]*", re.IGNORECASE
)
"""In other schemes, and where nothing follows it, the host's place may hold a token or a topic."""


def masked(address: SecretStr) -> str:
    """Return enough of an address to know it by."""
    url = address.get_secret_value()
    host = _PUBLIC_HOST.fullmatch(url)
    return f"{url.partition('://')[0]}://{f'{host[1]}/' if host else ''}…"


def key_of(address: SecretStr) -> str:
    """Return what stands for an address in the database."""
    return sha256(address.get_secret_value().encode()).hexdigest()[:16]


def _checked(address: SecretStr) -> SecretStr:
    url = address.get_secret_value().strip()
    if not _URL.fullmatch(url) or "…" in url:
        raise ValueError(_("should be a whole address, such as ntfy://example.com/topic"))
    return SecretStr(url)


Address = Annotated[SecretStr, AfterValidator(_checked), PlainSerializer(masked)]
