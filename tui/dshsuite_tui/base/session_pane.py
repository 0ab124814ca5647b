"""The base of the panes that describe the selected session."""

from textual import getters
from textual.message import Message

from dshsuite.contracts.session import Session
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.widgets.text import Scroll


class SessionPane(Scroll):
    app = getters.app(BaseApp)
    DEFAULT_CLASSES = "pane"

    is_urgent = False
    """Where not all panes fit, the urgent ones are shown first."""

    class Toggled(Message):
        """The pane has shown or hidden itself some time after `show` returned."""

    def show(self, session: Session | None) -> None:
        """Show the session, or hide the pane if it has nothing on it. Called on every change."""
        raise NotImplementedError
