"""The list of views. A new feature adds a folder here and a line to `VIEWS`."""

from dshsuite.i18n import _
from dshsuite_tui.base.view import View

VIEWS = (
    View("sessions", _("Sessions")),
    View("tiers", _("Tiers"), pane="RoutePane"),
    View("graded", _("Graded"), pane="GradedPane"),
    View("reasoning", _("open the reasoning band and its playground"), key="b", pane="ReasoningPane"),
    View("savings", _("Savings")),
    View("usage", _("Usage")),
    View("plugins", _("Plugins")),
    View("settings", _("Settings")),
)
"""In the order of their tabs, and of their panes on Sessions."""

TABS = tuple(view for view in VIEWS if view.key is None)
