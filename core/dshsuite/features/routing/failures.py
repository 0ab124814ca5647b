"""Classifies a failed request: whether to retry, whether to move on, and which routes to avoid."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from msgspec import Struct

from dshsuite.contracts.models import Failure, Route
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line

Target = tuple[str, str, str]
"""A provider, a model and an effort. The last two may be `EVERY`."""
EVERY = ""

STALLED = "STALLED"
"""The code of a request that we gave up because it yielded nothing."""
MAX_RETRY_AFTER = 5
"""A `Retry-After` of more seconds than this is not worth waiting for while another route is healthy."""
DSH_MAX_RETRY_AFTER = 10
"""The longest `Retry-After` that stock DSH waits for."""
BRIEF_COOLDOWN = 60
"""For how long other sessions avoid a route whose trouble may pass by itself."""
MAX_COOLDOWN = 86_400


class Cause(Enum):
    """What kind of trouble a failure shows."""

    ACCESS = auto()
    """The provider lets us use none of its models."""
    LASTING = auto()
    """This model will not work until someone does something."""
    TEMPORARY = auto()
    """This model may work again in a moment."""
    REFUSED = auto()
    """Any other failure. It counts against the route only once another has accepted the same request."""
    NOT_THE_ROUTE = auto()
    """An overflow, a content filter or a cancel. Only these never move on to another route."""


_CODES = {
    Cause.ACCESS: "AUTH MISSING_CREDENTIAL INVALID_CREDENTIAL NO_ADAPTER"
    " ACCOUNT_SIGN_IN_REQUIRED ACCOUNT_TOKEN_INVALID",
    Cause.LASTING: "QUOTA ACCOUNT_QUOTA UNKNOWN_MODEL",
    Cause.TEMPORARY: f"RATE_LIMIT SERVER TRANSPORT TIMEOUT STREAM_CLOSED EMPTY_RESPONSE {STALLED}",
    Cause.NOT_THE_ROUTE: "CONTEXT_WINDOW_EXCEEDED IMAGE_OFFLOAD_REQUIRED ABORTED",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
_LEADING_STATUS = re.compile(r"[45]\d\d\b")
_NO_CREDIT = re.compile(r"arrear|\bcredits?\b|\bbalance\b|\bbilling\b|欠费|余额", re.IGNORECASE)
# DSH has no code for a content filter, so it is known by the providers' own words.
_CONTENT_FILTER = re.compile(
    r"""content[ _-]?(filter|polic|management|safety|exists[ ]risk) | moderation | guardrail | censorship
    | (usage|safety)[ ](polic|guideline) | policy[ _]?violation | data_?inspection_?failed | new_sensitive
    | (inappropriate|prohibited|unsafe|sensitive|harmful)[ _]?(content|words?|information)
    | \b(content|prompt|input|output|response)\b[^.]{0,60}\bblocked | \bflagged\b
    | safety[ _](system|filter|check|reasons|settings) | considered[ ]high[ ]risk | refused[ ]to[ ]complete
    | (reason|stopped[ ]with):?[ ](refusal|sensitive|safety|recitation|blocklist|spii)
    | (敏感|违规|违禁|不当|不安全)的?(内容|词|信息) | 内容.{0,6}(审核|安全|违规|不合规)""",
    re.IGNORECASE | re.VERBOSE,
)
# With these, the same words tell of a blocked account, a rate limit, a bad request or a broken filter.
_NOT_ABOUT_CONTENT = re.compile(
    r"""\b(account|key|organi[sz]ation|ip)\b[^.]{0,30}\b(flagged|suspended|banned|blocked|disabled|deactivated)
    | rate[ _-]?limit | (unknown|unsupported|unrecognized)[ ](parameter|field)
    | \b(service|server|endpoint)\b[^.]{0,20}\b(unavailable|down|timed[ ]out|timeout|error)
    | (账号|账户).{0,20}(封禁|禁用|冻结) | 服务.{0,4}(异常|不可用|超时)""",
    re.IGNORECASE | re.VERBOSE,
)


class Hop(Struct, frozen=True):
    """One failed attempt on a request's way along a chain."""

    route: Route
    failure: Failure
    is_final: bool = False
    """Whether DSH has declined to retry it."""

    @property
    def blames(self) -> Target:
        """What is likely to fail the same way: a whole provider, a model, or that model at one effort."""
        exact, model, provider = targets_of(self.route)
        return {Cause.ACCESS: provider, Cause.REFUSED: exact}.get(cause_of(self.failure), model)

    @property
    def was_cut_short(self) -> bool:
        """Whether stock DSH would have gone on waiting for this route, or tried it again."""
        would_wait = (self.failure.retry_after or 0) <= DSH_MAX_RETRY_AFTER
        return cause_of(self.failure) is Cause.TEMPORARY and would_wait and not self.is_final


class Cooldown(Struct, frozen=True):
    """A time for which a route rests, and the `label` of the failure that began it."""

    label: str
    until: float
    is_refusal_elsewhere: bool = False
    """Whether it began with a refusal in another session, which may have been that request's fault."""


def targets_of(route: Route) -> tuple[Target, Target, Target]:
    """Return the targets that include a route: at its effort, at any effort, and its whole provider."""
    provider, model = route.target
    return (provider, model, route.effort or EVERY), (provider, model, EVERY), (provider, EVERY, EVERY)


def status_of(failure: Failure) -> int | None:
    """Return the HTTP status, which some providers give only at the start of the message."""
    found = _LEADING_STATUS.match(failure.message)
    return failure.status or (int(found[0]) if found else None)


def cause_of(failure: Failure) -> Cause:
    """Classify a failure by DSH's code, its HTTP status and the provider's wording."""
    status, cause = status_of(failure) or 0, _CAUSES.get(failure.code)
    if cause is Cause.NOT_THE_ROUTE or _is_content_filter(failure):
        return Cause.NOT_THE_ROUTE
    if status in (402, 403, 404):  # Whatever DSH calls it: a key may be good for some models only.
        return Cause.LASTING
    if cause:
        return cause
    if _NO_CREDIT.search(failure.message):
        return Cause.LASTING
    return Cause.TEMPORARY if status >= 500 else Cause.REFUSED


def _is_content_filter(failure: Failure) -> bool:
    """Return whether the provider objects to the text. Some gateways report that with status 500."""
    if status_of(failure) in (401, 402, 429, 502, 503, 504) or _NOT_ABOUT_CONTENT.search(failure.message):
        return False
    return bool(_CONTENT_FILTER.search(failure.message))


def moves_on(failure: Failure) -> bool:
    """Return whether the request may go to another route."""
    return cause_of(failure) is not Cause.NOT_THE_ROUTE


def is_outage(failure: Failure) -> bool:
    """Return whether the route is at fault, whatever it was sent."""
    return cause_of(failure) in (Cause.ACCESS, Cause.LASTING, Cause.TEMPORARY)


def deserves_retry(failure: Failure) -> bool:
    """Return whether the same route should get one more try before the next."""
    is_quick = failure.code != STALLED and (failure.retry_after or 0) <= MAX_RETRY_AFTER
    return cause_of(failure) is Cause.TEMPORARY and is_quick


def cooldown_seconds(failure: Failure, ttl: float) -> tuple[float, float]:
    """Return how long a route rests for all sessions, and for the agent that met the failure."""
    asked = min(failure.retry_after or 0, MAX_COOLDOWN)
    shared = ttl if cause_of(failure) in (Cause.ACCESS, Cause.LASTING) else min(ttl, BRIEF_COOLDOWN)
    return max(shared, asked), max(ttl, asked)


def label_of(failure: Failure) -> str:
    """Return the shortest name of a failure, like `503` or `TIMEOUT`."""
    return str(status_of(failure) or failure.code)


def describe_hops(hops: Iterable[Hop]) -> Phrase:
    """Return the error for a request that no route answered, naming each failure."""
    named = (f"{hop.route}: {label_of(hop.failure)} ({one_line(hop.failure.message, 160)})" for hop in hops)
    return phrase("No route answered. {hops}", hops="; ".join(dict.fromkeys(named)))
