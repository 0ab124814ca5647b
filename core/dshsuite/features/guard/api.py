"""Trying a command against the guard, as the cheap tier would meet it."""

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.features.guard.classify import GuardFinding, classify
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.settings import GuardSettings


def try_command(
    control: Control, scope: Scope, command: str, *, powershell: bool = False
) -> GuardFinding | None:
    """The finding against a command, which is not run."""
    settings = control.config.section(GuardSettings, scope)
    place = Place.of(control.home, scope.project)
    return classify("pwsh" if powershell else "bash", {"command": command}, place, settings)
