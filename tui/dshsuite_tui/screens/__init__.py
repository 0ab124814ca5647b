"""The panel's views. Each is imported when it is first opened."""

from dataclasses import dataclass
from importlib import import_module

from textual.screen import Screen

from dshsuite.i18n import _


@dataclass(frozen=True)
class View:
    name: str
    title: str

    def create(self) -> Screen[None]:
        module = import_module(f"{__name__}.{self.name}")
        screen: Screen[None] = getattr(module, f"{self.name.title()}Screen")()
        return screen


VIEWS = (View("sessions", _("Sessions")),)
