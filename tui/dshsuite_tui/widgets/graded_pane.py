"""The selected session's graded state."""

from dshsuite.control.sessions import Session
from dshsuite_tui.widgets.session_pane import SessionPane


class GradedPane(SessionPane):
    def show(self, session: Session | None) -> None:
        self.display = False
