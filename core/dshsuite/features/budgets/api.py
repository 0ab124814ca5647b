"""What the panel and the CLI may ask of budgets."""

from dshsuite.contracts.control import Control
from dshsuite.features.budgets.tables import BudgetAccounts


def is_held_back(control: Control, root: str) -> bool:
    """Return whether a budget or a repeat has paused this root session or keeps it on the cheap tier."""
    return BudgetAccounts(control.db).of(root).is_restrained
