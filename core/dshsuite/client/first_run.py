"""Detects the panel's first run in a home, and gathers what its setup checklist needs."""

from contextlib import suppress
from pathlib import Path

from dshsuite.client import HomeControl
from dshsuite.contracts.models import Route
from dshsuite.home import Home


def is_first_run(control: HomeControl) -> bool:
    """Whether nothing is installed or saved, and the checklist was never dismissed. Parses no file."""
    home = control.home
    if control.readonly or home.config_file.exists() or _marker(home).exists():
        return False
    if any(home.session_configs.glob("*.yaml")):
        return False
    with suppress(OSError):
        return b"dshsuite" not in home.patch_file.read_bytes()
    return True


def end_first_run(control: HomeControl) -> None:
    if not control.readonly:
        with suppress(OSError):
            control.home.prepare()
            _marker(control.home).touch()


def routes_in_history(control: HomeControl) -> list[Route]:
    """Return the routes that past sessions used, the one with the highest spending first."""
    from dshsuite.client.usage import usage_report  # Slow to import, and not needed at every start.

    named = (row.key.partition("/") for row in usage_report(control, "model").rows)
    return [Route(provider, model) for provider, _slash, model in named if provider and model]


def _marker(home: Home) -> Path:
    return home.suite / "welcomed"
