"""Where the checks of a session's graded run stand, in the terms of a session's own check."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.control import Control
from dshsuite.contracts.session import Session
from dshsuite.features.checks.api import last_lapse
from dshsuite.features.graded.store import DamagedRun, Runs

if TYPE_CHECKING:
    from dshsuite.features.graded.api import Audit


def graded_run_of(control: Control, session: Session) -> "Audit | None":
    """Return the session's graded run, if it has one that can be read."""
    from dshsuite.features.graded.api import audit_of  # Slow to import, and few sessions have a run.

    with suppress(DamagedRun):
        return audit_of(control, session.id)
    return None


def with_graded_checks(control: Control, sessions: Iterable[Session]) -> list[Session]:
    """Return the sessions, with a graded run's checks as `check` wherever they have the say."""
    graded = {row.session for row in Runs(control.db).current_rows()}
    return [replace(each, check=_check_of(control, each)) if each.id in graded else each for each in sessions]


def _check_of(control: Control, session: Session) -> CheckStatus | None:
    """A session's own check waits while a run is live, and has the last word after it."""
    audit = graded_run_of(control, session)
    if audit and audit.run.is_live:
        return audit.check_status
    if (
        audit is None
        or session.check
        or last_lapse(control.home, control.db, session.id) > audit.row.updated_at
    ):
        return session.check
    return audit.check_status
