"""Says that the selected session works in a copy, and whether its work has reached the project."""

from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import Session
from dshsuite.home.copies import record_at
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title


class CopyPane(SessionPane):
    HELP = _("The isolated copy in which the selected session works.")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        record = record_at(self.app.control.home, session.cwd) if session else None
        self.display = record is not None
        if not (session and record):
            return
        is_removed = record.state == "removed"
        self.is_urgent = not is_removed and record.merged_at is None and session.state != "working"
        if record.merged_at is None:
            state = _("discarded") if is_removed else _("not merged")
        else:
            state = (
                _("merged") if record.merged_at >= session.updated_at else _("has gone on since its merge")
            )
        set_title(self, f"{_('Isolated copy')} · {state}")
        key = self.app.key_of("merge", "M")
        set_subtitle(self, "" if is_removed else _("{key} merge or discard", key=key))
        place = _("This session's copy has been removed.") if is_removed else one_line(record.folder)
        origin = _("copy of {path}", path=one_line(Path(record.project).name))
        self.query_one(Text).show(Content.assemble(origin, "\n", (place, MUTED)))
