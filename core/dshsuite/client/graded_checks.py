"""Where the checks of a session's graded run stand, in the terms of a session's own check."""

from contextlib import suppress
from typing import TYPE_CHECKING

from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.control import Control
from dshsuite.features.checks.api import last_lapse
from dshsuite.features.graded.store import DamagedRun, Runs

if TYPE_CHECKING:
    from dshsuite.features.graded.api import Audit


def graded_run_of(control: Control, session: str, known: "Audit | None" = None) -> "Audit | None":
    """Return the session's graded run, if it has one that can be read. `known` saves reading it again."""
    from dshsuite.features.graded.api import audit_of  # Slow to import, and few sessions have a run.

    with suppress(DamagedRun):
        return audit_of(control, session, known)
    return None


class GradedChecks:
    """Follows the graded runs of a home for the list of sessions."""

    def __init__(self, control: Control) -> None:
        self._control = control
        self._revisions: dict[str, tuple[int, int]] = {}
        self._audits: dict[str, Audit | None] = {}

    def refresh(self) -> set[str]:
        """Return the sessions whose run has changed since the last call."""
        before, self._revisions = self._revisions, Runs(self._control.db).current_revisions()
        return {session for session, _revision in before.items() ^ self._revisions.items()}

    def shown_check(self, session: str, own: CheckStatus | None) -> CheckStatus | None:
        """Return the run's checks while it is live. After it, the session's `own` check has the last word."""
        if session not in self._revisions:
            return own
        control = self._control
        audit = self._audits[session] = graded_run_of(control, session, self._audits.get(session))
        if audit and audit.run.is_live:
            return audit.check_status
        if audit is None or own or last_lapse(control.home, control.db, session) > audit.row.updated_at:
            return own
        return audit.check_status
