"""The pane that shows the selected session's reasoning band, and the reason for it."""

from collections.abc import Iterable

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.content import Content

from dshsuite.contracts.session import Session
from dshsuite.features.reasoning.api import Band, ReasoningStatus, session_status
from dshsuite.i18n import Phrase, _
from dshsuite.text import printable
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Text, set_subtitle

BAND_STYLES = {
    "spec": "$text-primary",
    "mixed": "$text-warning",
    "react": "$text-success",
    "weak": "$text-secondary",
}


class ReasoningPane(SessionPane):
    BORDER_TITLE = _("Reasoning")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        control = self.app.control
        status = session_status(control, session) if session and not session.parent else None
        self.display = status is not None and status.preset != "off"
        if status and self.display:
            set_subtitle(self, _("{key} to pin", key=self.app.key_of("reasoning", "b")))
            self.query_one(Text).show(status_text(status))


def band_line(band: Band | None, reason: Phrase) -> Content:
    if band is None:
        return Content.styled(str(reason), MUTED)
    return Content.assemble((band, f"b {BAND_STYLES[band]}"), f": {reason}")


def status_text(status: ReasoningStatus) -> Content:
    return Content("\n").join([band_line(status.band, status.reason), *_fields(status.facts)])


def _fields(facts: list[tuple[str, str]]) -> Iterable[Content]:
    width = max(cell_len(name) for name, _value in facts) + 2
    for name, value in facts:
        yield Content.styled(name, MUTED).truncate(width, pad=True) + printable(value)
