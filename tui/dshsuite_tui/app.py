"""The panel's app: it puts the views together, and has the keys that work everywhere."""

from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.screen import Screen

from dshsuite.client import HomeControl
from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.help import HelpScreen
from dshsuite_tui.views import TABS
from dshsuite_tui.widgets.dialogs import Refused
from dshsuite_tui.widgets.key_bar import action_name
from dshsuite_tui.widgets.table import RowTable

TEXT_ACTIONS = ("message", "new", "rename", "reject", "fail", "reopen", "start")
"""After the key of one of these, the user goes on to type."""


class SuiteApp(BaseApp):
    TITLE = "dshsuite"
    CSS_PATH = sorted(Path(__file__).parent.rglob("*.tcss"), reverse=True)  # Widgets before views.
    TAB_TITLES: ClassVar = {view.name: view.title for view in TABS}
    MODES: ClassVar = {view.name: view.create_screen for view in TABS}
    DEFAULT_MODE = TABS[0].name
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(
                str(number),
                f"open_view('{view.name}')",
                _("go to {view}", view=view.title),
                show=False,
                id=f"view.{view.name}",
            )
            for number, view in enumerate(TABS, 1)
        ),
        Binding("z", "undo", _("undo"), tooltip=_("undo the last change of a setting"), id="undo"),
        Binding("I", "install", _("install into DSH"), show=False, id="install"),
        Binding("W", "setup", _("set up step by step"), show=False, id="setup"),
        Binding("colon", "command_palette", _("commands"), tooltip=_("find an action by name"), id="palette"),
        Binding("question_mark", "help", _("help"), id="help"),
        Binding("q", "quit", _("quit"), id="quit"),
        Binding("ctrl+c", "quit", _("quit"), show=False, priority=True),
    ]

    def __init__(
        self,
        control: HomeControl,
        *,
        demo: bool = False,
        first_run: bool = False,
        locks: set[int] | None = None,
    ) -> None:
        super().__init__(control, demo=demo, locks=locks)
        self._is_first_run = first_run

    def on_mount(self) -> None:
        if self._is_first_run:
            self.action_setup()

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run the action of a key, a click or a palette entry, or tell the user why it cannot run."""
        obstacle = self._obstacle_to(action, default_namespace or self) if isinstance(action, str) else None
        if obstacle and action in TEXT_ACTIONS and not self.control.readonly:
            self.push_screen(Refused(obstacle))
        elif obstacle:
            self.clear_notifications()
            self.tell(obstacle)
        else:
            with self.reporting_refusals():
                return await super().run_action(action, default_namespace, namespaces)
        self.drop_typeahead()
        return True

    def _obstacle_to(self, action: str, owner: DOMNode) -> str | None:
        """Return why an action of the app, the view or one of its tables cannot be used now."""
        if not isinstance(owner, App | Screen | RowTable) or not isinstance(self.screen, SuiteScreen):
            return None
        name = action_name(action)
        return self.screen.all_obstacles().get(name) if owner.check_action(name, ()) else None

    def action_help(self) -> None:
        if isinstance(self.screen, SuiteScreen):
            self.push_screen(HelpScreen(self.screen))

    # The actions below import what they need when they run, so that the first rows do not wait for it.

    def action_command_palette(self) -> None:
        from dshsuite_tui.palette import Palette

        if not self.screen.is_modal:
            self.push_screen(Palette(self.selected_session))

    def action_setup(self) -> None:
        from dshsuite_tui.views.setup.screen import SetupScreen

        if not isinstance(self.screen, SetupScreen):
            self.push_screen(SetupScreen())

    def action_install(self) -> None:
        def add_adapter() -> str:
            from dshsuite.client.install import install
            from dshsuite.features.routing.api.adoption import adopt_settings

            adopted = adopt_settings(self.control) if install(self.control) else []
            done = _("Installed. A running web profile loads it by itself; restart any other DSH.")
            return "\n".join([done, *adopted])

        path = self.control.home.patch_file
        question = _("Add dshsuite to {path}? Sessions will be routed by tier.", path=path)
        self.confirm(question, _("Install"), lambda: self.perform(add_adapter))
