"""The `budgets` section of the settings."""

from dshsuite.config.section import Section


class BudgetSettings(Section):
    pass
