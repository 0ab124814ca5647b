"""Says that the selected session holds at peak, and what waiting has saved it."""

from textual.app import ComposeResult

from dshsuite.contracts.session import Session
from dshsuite.features.queue.api import describe_saving, holds_at_peak, wait_of
from dshsuite.i18n import _
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title


class OffPeakPane(SessionPane):
    HELP = _("The saving compares each call's price with that at the time when it would have been made.")

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        control = self.app.control
        holds = session is not None and holds_at_peak(control, session)
        saving = describe_saving(wait_of(control, session).saved) if session else None
        self.display = bool(holds or saving)
        if self.display:
            set_title(self, _("Off-peak"))
            set_subtitle(self, _("{key} hold on or off", key=self.app.key_of("hold", "h")))
            rule = _("holds at peak") if holds else _("works at any hour")
            self.query_one(Text).show("\n".join(filter(None, (rule, saving))))
