"""The dialog that shows a model's code. Nowhere else in the panel can that code be approved."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen

from dshsuite.features.plugins.api import Proposal
from dshsuite.i18n import _
from dshsuite_tui.widgets.key_bar import KeyBar
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Scroll, Text, set_title

_STYLES = {
    "+++": "bold",
    "---": MUTED,
    "@@": MUTED,
    "+": "$text-success",
    "-": "$text-error",
}


class CodeReview(ModalScreen[bool | None]):
    """Shows a proposal, and returns whether it was approved. Long lines wrap, so no code is hidden."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "decide(True)", _("approve"), tooltip=_("let this code run"), id="review.approve"),
        Binding("R", "decide(False)", _("reject"), id="review.reject"),
        Binding("escape", "dismiss(None)", _("decide later"), id="back"),
    ]

    def __init__(self, proposal: Proposal, session: str, *, readonly: bool) -> None:
        super().__init__()
        self._proposal = proposal
        self._session = session
        self._readonly = readonly

    def compose(self) -> ComposeResult:
        lines = self._proposal.shown.expandtabs(4).split("\n")
        with Vertical(classes="pane") as frame:
            set_title(frame, f"{self._session}: {self._proposal.title}")
            frame.border_subtitle = _("{count} lines", count=len(lines))
            yield Text(_("Approved code runs outside the sandbox, with all of DSH's rights."), id="stakes")
            with Scroll():
                yield Text(Content("\n").join(map(_coloured, lines)))
        yield KeyBar()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (self._readonly and action == "decide")

    def action_decide(self, approved: bool) -> None:
        self.dismiss(approved)


def _coloured(line: str) -> Content:
    return Content.styled(line, next((style for mark, style in _STYLES.items() if line.startswith(mark)), ""))
