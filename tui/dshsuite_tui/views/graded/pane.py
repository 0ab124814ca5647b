"""The selected session's graded run, in brief."""

from typing import TYPE_CHECKING

from textual.app import ComposeResult

from dshsuite.contracts.session import Session
from dshsuite_tui.base.session_pane import SessionPane
from dshsuite_tui.widgets.text import Text, set_title

if TYPE_CHECKING:
    from dshsuite.features.graded.api import Audit


class GradedPane(SessionPane):
    _audit: "Audit | None" = None
    _key = ""

    def compose(self) -> ComposeResult:
        yield Text()

    def show(self, session: Session | None) -> None:
        if session is None or session.scope.session is None:
            self.display = False
            return
        # Imported here, so that the panel's first rows do not wait for them.
        from dshsuite.features.graded.api import audit_of
        from dshsuite_tui.views.graded.marks import brief, brief_title

        before, self._audit = self._audit, audit_of(self.app.control, session.scope.session, self._audit)
        self.display = self._audit is not None
        key_before, self._key = self._key, self.app.key_of("view.graded", "3")
        if (audit := self._audit) and (audit is not before or self._key != key_before):
            set_title(self, brief_title(audit))
            self.query_one(Text).show(brief(audit, self._key))
