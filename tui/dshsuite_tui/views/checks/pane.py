"""The pane that shows where the selected session's check stands."""

from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.session import Session
from dshsuite.features.checks.api import CheckRecord, check_of, summary_lines
from dshsuite.i18n import _
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_subtitle

OUTPUT_LINES = 3
_STYLES = {"remark": MUTED, "flag": "", "removed": "$text-error", "added": "$text-success", "output": MUTED}


class CheckPane(SessionPane):
    BORDER_TITLE = _("Check")
    HELP = _("The command that decides whether the selected session's work is done, and its latest result.")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        self.display = bool(session and session.check)
        if session and session.check:
            record, key = check_of(self.app.control, session), self.app.key_of("checks", "C")
            self.is_urgent = session.check.phase != "due" and not session.check.is_success
            is_in_now = session.state == "waiting" and session.remark == session.check.text
            is_undecided = record.outcome == "flagged" and session.check.needs_user
            set_subtitle(self, _("{key} decide", key=key) if is_undecided else _("{key} check", key=key))
            self.query_one(Text).show(check_text(record, OUTPUT_LINES, with_status=not is_in_now))


def check_text(record: CheckRecord, output_lines: int, *, with_status: bool = True) -> Content:
    styles = _STYLES | {"status": _style_of(record.status)}
    lines = (line for line in summary_lines(record, output_lines) if with_status or line.kind != "status")
    return Content("\n").join(Content.styled(line.text, styles[line.kind]) for line in lines)


def _style_of(status: CheckStatus | None) -> str:
    if status and status.is_success:
        return "b $text-success"
    if status and status.outcome == "failed":
        return "b $text-error"
    return "b $text-warning" if status and (status.outcome or status.needs_user) else "b"
