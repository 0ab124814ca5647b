"""The base class of every view's screen."""

from typing import ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.events import Click
from textual.screen import Screen
from textual.widget import Widget

from dshsuite.client import HomeControl
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.notice import Notice
from dshsuite_tui.base.top_bar import TopBar
from dshsuite_tui.widgets.filter_bar import FilterBar
from dshsuite_tui.widgets.key_bar import KeyBar


class SuiteScreen(Screen[None]):
    """A view between the top bar and the footer. Subclasses give `compose_body` and `reload`."""

    app = getters.app(BaseApp)

    WRITING_ACTIONS: ClassVar[frozenset[str]] = frozenset()
    """Actions that a read-only panel refuses."""
    DEMO_HINT: ClassVar[str] = _("Demo: the real DSH with a scripted model. ? explains this view.")
    LEADING_KEYS: ClassVar[tuple[str, ...]] = ()
    """The ids of the bindings that the footer shows first. Where it is too narrow, others give way."""
    PANES_WITH_KEYS: ClassVar[tuple[type[Widget], ...]] = ()
    """Panes with bindings of their own, which the palette lists even before the view has been opened."""

    @property
    def control(self) -> HomeControl:
        return self.app.control

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Notice()
        yield from self.compose_body()
        yield KeyBar(self.LEADING_KEYS)

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Show the data as it is now. Called on every change while the view is visible."""

    def obstacles(self) -> dict[str, str]:
        """Return, by action name, why it cannot be used now. The footer hides it, and its key says why."""
        return {}

    def all_obstacles(self) -> dict[str, str]:
        """Return `obstacles`, plus those of every view: nothing to undo, or a read-only panel."""
        found = {} if self.app.can_undo else {"undo": _("Nothing to undo.")}
        with self.app.reporting_refusals():
            found |= self.obstacles()
        try:
            self.control.require_writable()
        except Refusal as refusal:
            found |= dict.fromkeys({*self.WRITING_ACTIONS, "undo", "install"}, str(refusal))
        return found

    def show_keys(self) -> None:
        """Update the footer to show only the keys that can be used now."""
        self.query_one(KeyBar).leave_out(set(self.all_obstacles()))

    def action_filter(self) -> None:
        self.query_one(FilterBar).open()

    def action_clear_filter(self) -> None:
        self.query_one(FilterBar).clear()

    async def on_click(self, event: Click) -> None:
        action = event.style.meta.get("action")
        if action:
            await self.run_action(action)

    def on_mount(self) -> None:
        self.watch(self.app, "snapshot", self.reload_if_visible, init=False)
        self.watch(self.app, "keymap", self.reload_if_visible, init=False)

    def on_screen_resume(self) -> None:
        self.reload_if_visible()

    def reload_if_visible(self) -> None:
        if self.is_current:
            hint = self.DEMO_HINT if self.app.demo else ""
            install_key = self.app.key_of("install", "I")
            self.query_one(Notice).show_findings(self.app.snapshot.findings, install_key, hint)
            with self.app.reporting_refusals():
                self.query_one(TopBar).show(self.app.snapshot)
                self.reload()
                self.show_keys()
