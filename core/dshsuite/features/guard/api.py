"""What the panel and the CLI may ask of the guard."""

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.features.guard.classify import GuardFinding, action_for, classify
from dshsuite.features.guard.history import RecordedRuling, describe, recent
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.rules import GuardRule, rulebook
from dshsuite.features.guard.settings import Action, GuardSettings
from dshsuite.store.journal import Journal

__all__ = [
    "GuardFinding",
    "RecordedRuling",
    "default_action",
    "describe",
    "recent_rulings",
    "rule_actions",
    "try_command",
]


def recent_rulings(control: Control) -> list[RecordedRuling]:
    """The guard's latest decisions in all sessions, newest first."""
    return recent(Journal(control.db))


def default_action(control: Control, scope: Scope) -> Action:
    return control.config.section(GuardSettings, scope).action


def rule_actions(control: Control, scope: Scope) -> list[tuple[GuardRule, Action]]:
    """Every rule, with the action that is set for it."""
    settings = control.config.section(GuardSettings, scope)
    return [(rule, action_for(rule, settings)) for rule in rulebook().values()]


def try_command(
    control: Control, scope: Scope, command: str, *, powershell: bool = False
) -> GuardFinding | None:
    """What the cheap tier would be stopped for. The command is not run."""
    settings = control.config.section(GuardSettings, scope)
    place = Place.of(control.home, scope.project)
    return classify("pwsh" if powershell else "bash", {"command": command}, place, settings)
