"""The latest reading of the meter, which spares quick steps another while no budget is near."""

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
"""The rest of a budget is room for what other DSH processes spend in that second."""


@dataclass
class Reading:
    spent: Spent
    at: float
    stamp: str
    """Of the settings under which it was taken."""
    prices: Prices
    since: float = 0
    """What this engine's sessions, all of them, have spent since."""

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
