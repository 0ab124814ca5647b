"""The list of features, and the settings model made of theirs."""

from typing import TYPE_CHECKING

from pydantic import Field

from dshsuite.config.section import Section
from dshsuite.config.ui import UiSettings
from dshsuite.features.budgets.settings import BudgetSettings
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.features.plugins.settings import PluginSettings
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.routing.settings import SubagentSettings, TierSettings
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.steering.settings import AlertSettings
from dshsuite.pricing.settings import PriceSettings

if TYPE_CHECKING:
    from dshsuite.contracts.feature import Feature


class Settings(Section):
    tiers: TierSettings = Field(default_factory=TierSettings)
    """Which model serves which work."""
    subagents: SubagentSettings = Field(default_factory=SubagentSettings)
    """Which tier or route subagents get."""
    budgets: BudgetSettings = Field(default_factory=BudgetSettings)
    """Limits on spending, and on sessions that go round in circles."""
    guard: GuardSettings = Field(default_factory=GuardSettings)
    """What happens when the cheap tier tries something that is hard to undo."""
    graded: GradedSettings = Field(default_factory=GradedSettings)
    """Long tasks in which finished means checked."""
    reasoning: ReasoningSettings = Field(default_factory=ReasoningSettings)
    """A working style chosen from the first message."""
    savings: SavingsSettings = Field(default_factory=SavingsSettings)
    """Shorter tool results, and carry-over between sessions."""
    plugins: PluginSettings = Field(default_factory=PluginSettings)
    """Local plugins, loaded into a running DSH."""
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    """When and how the panel calls for you."""
    prices: PriceSettings = Field(default_factory=PriceSettings)
    """Your own prices, where ours are missing or differ."""
    ui: UiSettings = Field(default_factory=UiSettings)
    """How the panel looks."""


def features() -> "list[type[Feature]]":
    """In the order in which hooks reach them. Imported here, as only an engine needs the wiring."""
    from dshsuite.features.budgets.feature import Budgets
    from dshsuite.features.graded.feature import Graded
    from dshsuite.features.guard.feature import Guard
    from dshsuite.features.plugins.feature import Plugins
    from dshsuite.features.providers.feature import Providers
    from dshsuite.features.reasoning.feature import Reasoning
    from dshsuite.features.retention.feature import Retention
    from dshsuite.features.routing.feature import Routing
    from dshsuite.features.savings.feature import Savings
    from dshsuite.features.steering.feature import Steering

    return [Budgets, Steering, Routing, Guard, Graded, Reasoning, Savings, Plugins, Providers, Retention]
