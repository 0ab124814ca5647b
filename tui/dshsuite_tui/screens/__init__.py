"""The panel's views. Each is imported when it is first opened."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from textual.screen import Screen

from dshsuite.i18n import _


def view_class(name: str) -> Callable[..., Screen[None]]:
    """`NameScreen` from the module `name`."""
    screen: Callable[..., Screen[None]] = getattr(
        import_module(f"{__name__}.{name}"), f"{name.title()}Screen"
    )
    return screen


@dataclass(frozen=True)
class View:
    name: str
    title: str

    def create(self) -> Screen[None]:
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
