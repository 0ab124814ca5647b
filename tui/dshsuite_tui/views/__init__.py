"""The panel's views. Each is imported when it is first opened."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from dshsuite.i18n import _

if TYPE_CHECKING:
    from dshsuite_tui.widgets.screen import SuiteScreen


def view_class(name: str) -> "type[SuiteScreen]":
    """`NameScreen` from the module `name`."""
    screen: type[SuiteScreen] = getattr(import_module(f"{__name__}.{name}.screen"), f"{name.title()}Screen")
    return screen


@dataclass(frozen=True)
class View:
    name: str
    title: str

    def create(self) -> "SuiteScreen":
        return view_class(self.name)()


VIEWS = (
    View("sessions", _("Sessions")),
    View("tiers", _("Tiers")),
    View("graded", _("Graded")),
    View("savings", _("Savings")),
    View("usage", _("Usage")),
    View("plugins", _("Plugins")),
    View("settings", _("Settings")),
)
