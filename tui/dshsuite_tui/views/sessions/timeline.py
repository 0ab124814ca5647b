"""What was decided for the selected session, newest first."""

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.client.timeline import Entry, timeline_of
from dshsuite.contracts.session import Session
from dshsuite.i18n import _
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.marks import MUTED, moment
from dshsuite_tui.widgets.text import Text, set_subtitle

MAX_ENTRIES = 40
_STYLES = {"info": "", "warning": "$text-warning", "error": "$text-error"}


class Timeline(SessionPane):
    BORDER_TITLE = _("Timeline")
    HELP = _("What was decided for the selected session, the latest first.")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        entries = timeline_of(self.app.control, session.id, MAX_ENTRIES) if session else []
        set_subtitle(self, _("{key} why this cost", key=self.app.key_of("why", "w")))
        empty = Content.styled(_("Decisions appear here."), MUTED)
        self.query_one(Text).show(Content("\n").join(map(entry_line, entries)) if entries else empty)


def entry_line(entry: Entry) -> Content:
    """Return a journal entry as a line: its time, its text, and how often it was repeated."""
    return Content.assemble(
        (f"{moment(entry.at)} ", MUTED),
        (str(entry.text), _STYLES[entry.level]),
        (f" ×{entry.repeats}" if entry.repeats > 1 else "", MUTED),
    )
