"""What all views have in common."""

from typing import TYPE_CHECKING, ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.events import Click
from textual.screen import Screen
from textual.widget import Widget

from dshsuite_tui.app import SuiteApp
from dshsuite_tui.widgets.filter_bar import FilterBar
from dshsuite_tui.widgets.key_bar import KeyBar
from dshsuite_tui.widgets.notice import Notice
from dshsuite_tui.widgets.top_bar import TopBar

if TYPE_CHECKING:
    from dshsuite.client import HomeControl


class SuiteScreen(Screen[None]):
    """A view between the top bar and the footer. Subclasses give `compose_body` and `reload`."""

    app = getters.app(SuiteApp)

    WRITING_ACTIONS: ClassVar[frozenset[str]] = frozenset()
    """Actions that a read-only panel refuses."""
    PANES_WITH_KEYS: ClassVar[tuple[type[Widget], ...]] = ()
    """Tells the palette of their actions before the view has been opened."""

    @property
    def control(self) -> "HomeControl":
        return self.app.control

    def compose(self) -> ComposeResult:
        yield TopBar()
        yield Notice()
        yield from self.compose_body()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Show the data as it is now. Called on every change while the view is visible, so compare first."""

    def obstacles(self) -> dict[str, str]:
        """By action: why it has nothing to act on now. The footer leaves it out, and its key says why."""
        return {}

    def show_keys(self) -> None:
        self.query_one(KeyBar).leave_out(set(self.app.obstacles()))

    def action_filter(self) -> None:
        self.query_one(FilterBar).open()

    def action_clear_filter(self) -> None:
        self.query_one(FilterBar).clear()

    async def on_click(self, event: Click) -> None:
        if action := event.style.meta.get("action"):
            await self.run_action(action)

    def on_mount(self) -> None:
        self.watch(self.app, "snapshot", self._reload_if_visible, init=False)
        self.watch(self.app, "keymap", self._reload_if_visible, init=False)

    def on_screen_resume(self) -> None:
        self._reload_if_visible()

    def _compositor_refresh(self) -> None:
        """In a batch, as at the start, Textual would draw, throw that away, and wait a frame to redraw."""
        if not self.app._batch_count:
            super()._compositor_refresh()

    def _reload_if_visible(self) -> None:
        if self.is_current:
            self.query_one(TopBar).show(self.app.snapshot)
            self.query_one(Notice).show_findings(self.app.snapshot.findings, self.app.key_of("install", "I"))
            with self.app.reporting_refusals():
                self.reload()
                self.show_keys()
