"""What all views have in common."""

from typing import TYPE_CHECKING, ClassVar

from textual import getters
from textual.app import ComposeResult
from textual.screen import Screen

from dshsuite_tui.app import SuiteApp
from dshsuite_tui.widgets.key_bar import KeyBar
from dshsuite_tui.widgets.notice import Notice
from dshsuite_tui.widgets.top_bar import TopBar

if TYPE_CHECKING:
    from dshsuite.control import Control


class SuiteScreen(Screen[None]):
    """A view between the top bar and the footer. Subclasses give `compose_body` and `reload`."""

    app = getters.app(SuiteApp)

    WRITING_ACTIONS: ClassVar[frozenset[str]] = frozenset()
    """Actions that a read-only panel does not offer."""

    @property
    def control(self) -> "Control":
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

    def idle_actions(self) -> set[str]:
        """Actions with nothing to act on. The footer leaves them out; their keys still say why."""
        return set()

    def show_keys(self) -> None:
        self.query_one(KeyBar).leave_out(self.idle_actions())

    def on_mount(self) -> None:
        self.watch(self.app, "snapshot", self._reload_if_visible, init=False)

    def on_screen_resume(self) -> None:
        self._reload_if_visible()

    def _reload_if_visible(self) -> None:
        if self.is_current:
            self.query_one(TopBar).show(self.app.snapshot)
            self.query_one(Notice).show_findings(self.app.snapshot.findings)
            with self.app.reporting_refusals():
                self.reload()
                self.show_keys()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (self.control.readonly and action in self.WRITING_ACTIONS)
