"""When a session has spent too much, or goes round in circles."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from datetime import date
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from dshsuite.errors import UsageError
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.pricing.money import format_money

if TYPE_CHECKING:
    from dshsuite.features.budgets.settings import BudgetSettings

Action = Literal["alert", "cheap", "pause"]

LONGEST_CIRCLE = 20
_AMOUNT = re.compile(r"[$¥]?([0-9]{0,9}\.?[0-9]{1,9})")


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


class Breach(Struct, frozen=True):
    key: str
    action: Action
    text: Phrase
    agent: str | None = None
    """Set where it concerns one agent, and not the root with all its subagents."""


def budgets_of(settings: "BudgetSettings", spent: Spent) -> Iterator[Budget]:
    if limit := settings.session:
        yield Budget(f"session {limit} {spent.currency}", phrase("session budget"), limit, spent.session)
    if limit := settings.day:
        yield Budget(f"{spent.today} {limit} {spent.currency}", phrase("daily budget"), limit, spent.day)


def ceiling(budget: Budget, resumed: Mapping[str, float]) -> float:
    """`resumed` holds what had been spent at the latest resume, which grants the amount once more."""
    return resumed.get(budget.key, 0) + budget.limit


def standing(budget: Budget, resumed: Mapping[str, float], currency: str) -> Phrase:
    return phrase(
        "{name}: {spent} of {limit}",
        name=budget.name,
        spent=format_money(budget.spent, currency),
        limit=format_money(ceiling(budget, resumed), currency),
    )


def breaches(settings: "BudgetSettings", spent: Spent, resumed: Mapping[str, float]) -> Iterator[Breach]:
    for budget in budgets_of(settings, spent):
        if budget.spent >= ceiling(budget, resumed):
            yield Breach(budget.key, settings.action, standing(budget, resumed, spent.currency))
    for gap in spent.gaps:
        yield Breach(str(gap), "alert", gap)


def report(settings: "BudgetSettings", spent: Spent, resumed: Mapping[str, float]) -> str:
    totals = _(
        "Spent: {session} in this session, {day} in all sessions today.",
        session=format_money(spent.session, spent.currency),
        day=format_money(spent.day, spent.currency),
    )
    limits = [
        _(
            "{standing}, then {action}",
            standing=standing(budget, resumed, spent.currency),
            action=settings.action,
        )
        for budget in budgets_of(settings, spent)
    ]
    return "\n".join([totals, *(limits or [_("No budget is set.")]), *map(str, spent.gaps)])


def parse_budget(text: str) -> dict[str, object]:
    """The settings that the words of `/budget` stand for."""
    changes: dict[str, object] = {}
    for word in text.lower().split():
        amount = _AMOUNT.fullmatch(word)
        if word in get_args(Action) and "action" not in changes:
            changes["action"] = word
        elif (word == "off" or (amount and float(amount[1]))) and "session" not in changes:
            changes["session"] = amount and float(amount[1])
        else:
            raise UsageError(
                _("Give an amount above 0 or off, and alert, cheap or pause: /budget 2.50 pause")
            )
    return changes


class Circles:
    """Counts equal calls since the last one that told the model something new.

    So A A A and A B A B both count, while a test that keeps failing between different edits does not.
    """

    def __init__(self) -> None:
        self._recent: deque[str] = deque(maxlen=LONGEST_CIRCLE)
        self._counts: Counter[str] = Counter()

    def count(self, fingerprint: str) -> int:
        if fingerprint not in self._recent:
            self._counts.clear()
        self._recent.append(fingerprint)
        self._counts[fingerprint] += 1
        return self._counts[fingerprint]
