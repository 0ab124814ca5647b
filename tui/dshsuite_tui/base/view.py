"""An entry in the list of views."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class View:
    """A folder under `views/`, and the ways to reach it. Nothing in it is imported until it is needed."""

    name: str
    """The folder. For `usage`, the screen is `UsageScreen` in `views/usage/screen.py`."""
    title: str
    """The label of its tab, or the description of its `key`."""
    key: str | None = None
    """A key that opens the screen from Sessions. A view with such a key has no tab."""
    pane: str | None = None
    """A `SessionPane` class in the folder's `pane.py`, to show on Sessions."""

    def screen_class(self) -> Any:
        return resolve_name(f"dshsuite_tui.views.{self.name}.screen:{self.name.title()}Screen")

    def create_screen(self) -> Any:
        return self.screen_class()()

    def create_pane(self) -> Any:
        return resolve_name(f"dshsuite_tui.views.{self.name}.pane:{self.pane}")()
