"""The list of views. A new feature adds a folder here and a line to `VIEWS`."""

from dataclasses import dataclass
from pkgutil import resolve_name

from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.base.session_pane import SessionPane


@dataclass(frozen=True)
class View:
    """A folder under `views/`, and the ways to reach it. Nothing in it is imported until it is needed."""

    name: str
    """The folder. For `usage`, the screen is `UsageScreen` in `views/usage/screen.py`."""
    title: str
    """The label of its tab, or the description of its `key`."""
    key: str | None = None
    """A key that opens the screen from Sessions. A view with such a key has no tab."""
    key_label: str | None = None
    """The key's word in the footer, if it is shown there."""
    pane: str | None = None
    """A `SessionPane` class in the folder's `pane.py`, to show on Sessions."""

    def screen_class(self) -> type[SuiteScreen]:
        screen: type[SuiteScreen] = resolve_name(f"{__name__}.{self.name}.screen:{self.name.title()}Screen")
        return screen

    def create_screen(self) -> SuiteScreen:
        return self.screen_class()()

    def create_pane(self) -> SessionPane:
        pane: type[SessionPane] = resolve_name(f"{__name__}.{self.name}.pane:{self.pane}")
        return pane()


VIEWS = (
    View("sessions", _("Sessions")),
    View("changes", _("open the session's changes"), key="D", key_label=_("diff"), pane="ChangesPane"),
    View("checks", _("set, run or decide on the session's check"), key="C", pane="CheckPane"),
    View("merge", _("merge or discard an isolated session's work"), key="M", pane="CopyPane"),
    View("tiers", _("Tiers"), pane="RoutePane"),
    View("graded", _("Graded"), pane="GradedPane"),
    View("reasoning", _("open the reasoning band and its playground"), key="b", pane="ReasoningPane"),
    View("search", _("search all sessions"), key="ctrl+f", key_label=_("search")),
    View("compare", _("compare settings on one task"), key="V"),
    View("queue", _("open the queue of tasks"), key="Q", pane="OffPeakPane"),
    View("savings", _("Savings")),
    View("usage", _("Usage")),
    View("why", _("explain the session's cost"), key="w"),
    View("plugins", _("Plugins")),
    View("settings", _("Settings")),
)
"""In the order of their tabs, and of their panes on Sessions."""

TABS = tuple(view for view in VIEWS if view.key is None)
