"""Hands one message to apprise."""

import re
from typing import TYPE_CHECKING

from pydantic import SecretStr

from dshsuite.errors import Refusal
from dshsuite.i18n import Phrase, phrase

if TYPE_CHECKING:
    from apprise import NotifyBase

READ_SECONDS = 30
"""A service that answers after the timeout has the message already, and a retry would repeat it."""
_STATUS = re.compile(r"error=(\d{3})\b")


class Undeliverable(Refusal):
    def __init__(self, reason: Phrase) -> None:
        super().__init__(str(reason))
        self.reason = reason


def service_at(address: SecretStr) -> "NotifyBase":
    """Return apprise's service for an address. This sends nothing."""
    try:
        from apprise import Apprise, URLBase
    except ImportError:
        reason = phrase("apprise is missing; install dshsuite again, with its extra [alerts]")
        raise Undeliverable(reason) from None
    url = address.get_secret_value()
    service = Apprise.instantiate(url) or Apprise.instantiate(_as_webhook(url))
    if service is None:
        raise Undeliverable(phrase("apprise does not understand this address"))
    if service.socket_read_timeout == URLBase.socket_read_timeout:
        service.socket_read_timeout = READ_SECONDS
    return service


def deliver(address: SecretStr, title: str, body: str, level: str) -> None:
    """Send plain text, or raise `Undeliverable`. `level` is `info`, `success`, `warning` or `failure`."""
    service = service_at(address)
    from apprise import Apprise

    result = Apprise(service).notify(body, title, notify_type=level, body_format="text")
    if not result:
        # apprise's own words may quote the address, so only the status is taken from them.
        status = _STATUS.search(" ".join(entry.message for entry in result.logs()))
        raise Undeliverable(
            phrase("it answered with status {status}", status=status[1])
            if status
            else phrase("it could not be reached, or refused the message")
        )


def _as_webhook(url: str) -> str:
    """Return the address with which apprise posts JSON to a plain `http` or `https` one."""
    scheme, rest = url.split("://", 1)
    if scheme.lower() not in ("http", "https"):
        return url
    place, _mark, query = rest.partition("?")
    passed_on = "&".join(f"-{pair}" for pair in query.split("&") if pair)
    return f"json{scheme[4:].lower()}://{place}?{passed_on}"
