"""Tells when a pass no longer speaks for the files, although no turn that we saw has changed them."""

from dshsuite.contracts.files import RESTORE_ENTRY
from dshsuite.features.checks.record import CheckRecord
from dshsuite.home import Home
from dshsuite.home.gaps import gaps_of
from dshsuite.store.database import Database
from dshsuite.store.journal import Journal


def has_pass_lapsed(home: Home, db: Database, session: str, record: CheckRecord) -> bool:
    return record.outcome == "passed" and last_lapse(home, db, session) > record.ran_at


def last_lapse(home: Home, db: Database, session: str) -> float:
    """Return when the user last restored files, or the session last ran without an engine."""
    restored_at = Journal(db).latest_time(session, RESTORE_ENTRY)
    return max([restored_at, *(gap.until for gap in gaps_of(home, session))])
