"""The meter's latest reading. While no budget is near, steps within a second of it skip the meter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import asdict

from dshsuite.contracts.hooks import UsageReported
from dshsuite.features.budgets.rules import Spent, budgets_of, ceiling
from dshsuite.features.budgets.settings import BudgetSettings
from dshsuite.pricing.prices import Prices

FRESH_SECONDS = 1
SAFE_SHARE = 0.5
"""This share of a budget must be left, as other DSH processes may spend in that second."""


@dataclass
class MeterReading:
    spent: Spent
    at: float
    stamp: str
    """The stamp of the settings under which it was taken."""
    prices: Prices
    since: float = 0
    """What all of this engine's sessions have spent since the reading."""

    def add(self, report: UsageReported, now: float) -> None:
        cost = self.prices.cost(*report.route.target, now, **asdict(report.usage))
        self.since += math.inf if cost is None else cost  # The meter flags an unpriced route.

    def is_fresh(self, now: float) -> bool:
        return 0 <= now - self.at < FRESH_SECONDS

    def is_far_below(self, settings: BudgetSettings, resumed: Mapping[str, float]) -> bool:
        return all(
            ceiling(budget, resumed) - budget.spent - self.since > budget.limit * SAFE_SHARE
            for budget in budgets_of(settings, self.spent)
        )
