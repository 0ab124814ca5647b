"""The `budgets` section of the settings."""

from typing import Literal

from pydantic import Field

from dshsuite.config.section import Section
from dshsuite.features.budgets.tables import Action


class RepeatSettings(Section):
    limit: int = Field(5, ge=2)
    """How often a call may give the same result, with no new call or result in between."""
    action: Action | Literal["off"] = "alert"
    """What happens then. `cheap` lasts until the turn ends."""


class BudgetSettings(Section):
    session: float | None = Field(None, gt=0)
    """The most that one session may cost with its subagents, in `ui.currency`."""
    day: float | None = Field(None, gt=0)
    """The most that all sessions together may cost on one local day, in `ui.currency`."""
    action: Action = "alert"
    """What happens at a budget: an alert, the cheap tier, or a pause until you resume."""
    repeats: RepeatSettings = Field(default_factory=RepeatSettings)
    """Sessions that go round in circles."""
