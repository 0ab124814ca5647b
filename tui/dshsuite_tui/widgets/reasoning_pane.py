"""The selected session's reasoning state."""

from dshsuite.control.sessions import Session
from dshsuite_tui.widgets.session_pane import SessionPane


class ReasoningPane(SessionPane):
    def show(self, session: Session | None) -> None:
        self.display = False
