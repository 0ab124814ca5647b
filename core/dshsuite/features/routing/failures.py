"""What a failed request says about its route."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from msgspec import Struct

from dshsuite.contracts.models import Failure, Route
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line

Target = tuple[str, str]
"""A provider and a model; or a provider and `EVERY_MODEL`."""
EVERY_MODEL = ""

LONG_WAIT = 5
"""A `Retry-After` of more seconds than this is not worth waiting for while another route is healthy."""
BRIEF_COOLDOWN = 60
"""For how long other sessions avoid a route whose trouble may pass by itself."""
MAX_COOLDOWN = 86_400


class Cause(Enum):
    ACCESS = auto()
    """The provider lets us use none of its models."""
    LASTING = auto()
    """This route will not work until someone does something."""
    PASSING = auto()
    """This route may work again in a moment."""
    REQUEST = auto()
    """The model did not accept what it was sent."""
    BLAMELESS = auto()
    """Neither another route nor a better model would help."""


_CODES = {
    Cause.ACCESS: "AUTH MISSING_CREDENTIAL INVALID_CREDENTIAL NO_ADAPTER"
    " ACCOUNT_SIGN_IN_REQUIRED ACCOUNT_TOKEN_INVALID",
    Cause.LASTING: "QUOTA ACCOUNT_QUOTA UNKNOWN_MODEL",
    Cause.PASSING: "RATE_LIMIT SERVER TRANSPORT TIMEOUT",
    Cause.BLAMELESS: "CONTEXT_WINDOW_EXCEEDED UNSUPPORTED_REASONING_EFFORT ABORTED EMPTY_RESPONSE",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
_LEADING_STATUS = re.compile(r"[45]\d\d\b")


class Hop(Struct, frozen=True):
    """A route that was given up."""

    route: Route
    failure: Failure

    @property
    def spoils(self) -> Target:
        whole_provider = cause_of(self.failure) is Cause.ACCESS
        return (self.route.provider, EVERY_MODEL) if whole_provider else self.route.target


class Cooldown(Struct, frozen=True):
    label: str
    until: float


def targets_of(route: Route) -> tuple[Target, Target]:
    return route.target, (route.provider, EVERY_MODEL)


def status_of(failure: Failure) -> int | None:
    """Some providers give the HTTP status only as the start of the message."""
    found = _LEADING_STATUS.match(failure.message)
    return failure.status or (int(found[0]) if found else None)


def cause_of(failure: Failure) -> Cause:
    if failure.code in _CAUSES:
        return _CAUSES[failure.code]
    status = status_of(failure) or 0
    if status in (402, 404):
        return Cause.LASTING
    return Cause.PASSING if status >= 500 else Cause.REQUEST


def is_outage(failure: Failure) -> bool:
    """Whether another route could do better."""
    return cause_of(failure) in (Cause.ACCESS, Cause.LASTING, Cause.PASSING)


def deserves_retry(failure: Failure) -> bool:
    return cause_of(failure) is Cause.PASSING and (failure.retry_after or 0) <= LONG_WAIT


def cooldown_seconds(failure: Failure, ttl: float) -> tuple[float, float]:
    """How long the route rests for all sessions, and for the agent that met the failure."""
    asked = min(failure.retry_after or 0, MAX_COOLDOWN)
    shared = min(ttl, BRIEF_COOLDOWN) if cause_of(failure) is Cause.PASSING else ttl
    return max(shared, asked), max(ttl, asked)


def label_of(failure: Failure) -> str:
    """The shortest name of a failure: `503`, `TIMEOUT`."""
    return str(status_of(failure) or failure.code)


def name_hops(hops: Iterable[Hop]) -> Phrase:
    named = (f"{hop.route}: {label_of(hop.failure)} ({one_line(hop.failure.message, 160)})" for hop in hops)
    return phrase("No route answered. {hops}", hops="; ".join(named))
