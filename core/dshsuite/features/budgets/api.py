"""What the panel and the CLI may ask of budgets."""

from dshsuite.contracts.control import Control
from dshsuite.features.budgets.tables import BudgetAccounts
from dshsuite.i18n import Phrase


def is_held_back(control: Control, root: str) -> bool:
    """Return whether a budget or a repeat has paused this root session or keeps it on the cheap tier."""
    return BudgetAccounts(control.db).of(root).is_restrained


def spent_budgets(control: Control, root: str) -> list[Phrase]:
    """Describe the budgets that hold this root session back. A resume grants each of them once more."""
    breaches = BudgetAccounts(control.db).of(root).breaches.values()
    return [breach.text for breach in breaches if breach.action != "alert" and not breach.agent]


def is_out_for_today(control: Control, root: str) -> bool:
    """Return whether the daily budget holds this root session back. Its key starts with the date."""
    breaches = BudgetAccounts(control.db).of(root).breaches.values()
    return any(each.action != "alert" and not each.agent and each.key[0].isdigit() for each in breaches)


def read_amount(control: Control, text: str) -> float:
    """Return a typed budget in the user's currency."""
    from dshsuite.features.budgets.rules import parse_amount  # Slow to import.

    settings = control.config.settings()
    return parse_amount(text, settings.ui.currency, settings.prices.cny_per_usd)
