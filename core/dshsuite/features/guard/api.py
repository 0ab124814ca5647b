"""What the panel and the CLI may ask of the guard."""

from functools import partial

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session
from dshsuite.errors import Refusal
from dshsuite.features.guard.acts import LostFile
from dshsuite.features.guard.classify import GuardedCall, GuardFinding, action_for, classify
from dshsuite.features.guard.history import RecordedRuling, describe, recent
from dshsuite.features.guard.loss.ownership import Ownership
from dshsuite.features.guard.messages import WhoseFiles
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.rules import GuardRule, rulebook
from dshsuite.features.guard.settings import Action, GuardSettings
from dshsuite.features.guard.wording import some_of
from dshsuite.store.journal import Journal

__all__ = [
    "GuardFinding",
    "RecordedRuling",
    "default_action",
    "describe",
    "recent_rulings",
    "rule_actions",
    "some_of",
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
    control: Control, scope: Scope, command: str, *, powershell: bool = False, by_spelling: bool = False
) -> GuardFinding | None:
    """What the cheap tier would be stopped for. The command is not run. This may block."""
    settings = control.config.section(GuardSettings, scope)
    place = Place.of(control.home, scope.project)
    call = GuardedCall("pwsh" if powershell else "bash", {"command": command}, place)
    return classify(
        call, settings, by_spelling=by_spelling, whose=partial(_ownership, control, scope.session)
    )


def _ownership(control: Control, session: str | None, files: tuple[LostFile, ...]) -> Ownership | None:
    """Ask the session's engine which of the files it has made. None if the session is not open."""
    try:
        return ask_session(control, session, WhoseFiles(files)) if session else None
    except Refusal:
        return None
