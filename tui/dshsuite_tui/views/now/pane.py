"""The Now pane."""

from textual.app import ComposeResult

from dshsuite.contracts.session import Session
from dshsuite.i18n import _
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.views.now.activity import Activity


class NowPane(SessionPane):
    is_urgent = True
    BORDER_TITLE = _("Now")
    HELP = _(
        "What the selected session is doing: its running tool or its reply as it arrives, and its to-do "
        "list. Between turns, the end of its last reply."
    )

    def compose(self) -> ComposeResult:
        yield Activity()

    def show(self, session: Session | None) -> None:
        self.query_one(Activity).show(session)
