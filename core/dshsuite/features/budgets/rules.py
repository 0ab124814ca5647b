"""Decides whether a session has spent too much, or keeps repeating the same calls."""

import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import get_args

from msgspec import Struct

from dshsuite.errors import UsageError
from dshsuite.features.budgets.settings import BudgetSettings
from dshsuite.features.budgets.tables import Action, Breach
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.pricing.money import format_money

LONGEST_LOOP = 20
_CURRENCY_OF = dict.fromkeys(("$", "us$", "usd", "美元"), "USD") | dict.fromkeys(
    ("¥", "cny", "rmb", "yuan", "元", "块"), "CNY"
)
_SLEEP = re.compile(r"\s*(sleep|start-sleep( -s\w*)?) +[1-9]", re.IGNORECASE)
_SIGN = "|".join(map(re.escape, _CURRENCY_OF))
_AMOUNT = re.compile(rf"({_SIGN})? ?([0-9]{{0,9}}\.?[0-9]{{1,9}}) ?({_SIGN})?")


class Spent(Struct, frozen=True):
    session: float
    day: float
    today: date
    currency: str
    gaps: tuple[Phrase, ...] = ()
    """What the session's figure leaves out."""


class Budget(Struct, frozen=True):
    key: str
    """Names the budget with its amount and its day, so that a change to either starts afresh."""
    name: Phrase
    limit: float
    spent: float


def budgets_of(settings: BudgetSettings, spent: Spent) -> Iterator[Budget]:
    session, day, currency = settings.session, settings.day, spent.currency
    if session:
        yield Budget(f"session {session} {currency}", phrase("session budget"), session, spent.session)
    if day:
        yield Budget(f"{spent.today} {day} {currency}", phrase("daily budget"), day, spent.day)


def seconds_to_midnight(now: float) -> float:
    """Return the time until a daily budget starts afresh."""
    return datetime.combine(date.fromtimestamp(now) + timedelta(days=1), time()).timestamp() - now


def ceiling(budget: Budget, resumed: Mapping[str, float]) -> float:
    """Return the limit in force. A resume grants the amount once more, on top of what was spent by then."""
    return resumed.get(budget.key, 0) + budget.limit


def describe_budget(budget: Budget, resumed: Mapping[str, float], currency: str) -> Phrase:
    return phrase(
        "{name}: {spent} of {limit}",
        name=budget.name,
        spent=format_money(budget.spent, currency),
        limit=format_money(ceiling(budget, resumed), currency),
    )


def breaches(settings: BudgetSettings, spent: Spent, resumed: Mapping[str, float]) -> Iterator[Breach]:
    for budget in budgets_of(settings, spent):
        if budget.spent >= ceiling(budget, resumed):
            yield Breach(budget.key, settings.action, describe_budget(budget, resumed, spent.currency))
    for gap in spent.gaps:
        yield Breach(str(gap), "alert", gap)


def report(settings: BudgetSettings, spent: Spent, resumed: Mapping[str, float]) -> str:
    totals = _(
        "Spent: {session} in this session, {day} in all sessions today.",
        session=format_money(spent.session, spent.currency),
        day=format_money(spent.day, spent.currency),
    )
    limits = [
        _(
            "{standing}, then {action}",
            standing=describe_budget(budget, resumed, spent.currency),
            action=settings.action,
        )
        for budget in budgets_of(settings, spent)
    ]
    return "\n".join([totals, *(limits or [_("No budget is set.")]), *map(str, spent.gaps)])


def parse_budget(text: str, currency: str, cny_per_usd: float | None = None) -> dict[str, object]:
    """Return the settings that the words of `/budget` stand for, with the amount in `currency`."""
    words = unicodedata.normalize("NFKC", text).lower().split()
    action = next((word for word in words if word in get_args(Action)), None)
    changes: dict[str, object] = {}
    if action:
        words.remove(action)
        changes["action"] = action
    if words:
        amount = " ".join(words)
        changes["session"] = None if amount == "off" else parse_amount(amount, currency, cny_per_usd)
    return changes


def parse_amount(text: str, currency: str, cny_per_usd: float | None) -> float:
    """Return an amount such as `2.50` or `¥20` in `currency`."""
    match = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", text).lower())
    if not match or not float(match[2]):
        raise UsageError(
            _("Give an amount above 0, such as 2.50. /budget also takes off, and alert, cheap or pause.")
        )
    amount, named = float(match[2]), {_CURRENCY_OF[sign] for sign in (match[1], match[3]) if sign}
    if named <= {currency}:
        return amount
    if not cny_per_usd or currency in named:
        raise UsageError(
            _(
                "Budgets are in {currency}, and {amount} is not. Give it in {currency}, or set"
                " ui.currency or prices.cny_per_usd.",
                amount=text,
                currency=currency,
            )
        )
    return amount * cny_per_usd if currency == "CNY" else amount / cny_per_usd


def is_sleep(arguments: object) -> bool:
    """Return whether a tool call is a shell command that starts by waiting."""
    return isinstance(arguments, dict) and bool(_SLEEP.match(str(arguments.get("command"))))


class RepeatCounter:
    """Counts equal calls since the last one that told the model something new.

    So A A A and A B A B both count, while a test that keeps failing between different edits does not.
    A wait that went well starts the count again, as polling is not a loop.
    """

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=LONGEST_LOOP)
        self._counts: Counter[str] = Counter()
        self.is_waiting = False

    def count(self, fingerprint: str, *, failed: bool = False) -> int:
        if fingerprint not in self._recent or (self.is_waiting and not failed):
            self._counts.clear()
        self.is_waiting = False
        self._recent.append(fingerprint)
        self._counts[fingerprint] += 1
        return self._counts[fingerprint]
