"""A session's changes and restores, for the panel and the CLI."""

from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.features.checkpoints import wording
from dshsuite.features.checkpoints.caveats import Caveat
from dshsuite.features.checkpoints.history import FileChange
from dshsuite.features.checkpoints.overview import ChangedFile, ChangeFollower, ChangeOverview
from dshsuite.features.checkpoints.plans import RestorePlan
from dshsuite.features.checkpoints.record import SessionRecord
from dshsuite.features.checkpoints.restoring import RestoreOutcome
from dshsuite.features.checkpoints.settings import CheckpointSettings
from dshsuite.features.checkpoints.texts import remark_message
from dshsuite.trees.diffs import EditDiff, Hunk, LineCounts

__all__ = [
    "Caveat",
    "ChangeFollower",
    "ChangeOverview",
    "ChangedFile",
    "EditDiff",
    "FileChange",
    "Hunk",
    "LineCounts",
    "RestoreOutcome",
    "RestorePlan",
    "SessionRecord",
    "catch_up",
    "record_of",
    "restore",
    "send_remark",
    "wording",
]


def record_of(control: Control, session: Session) -> SessionRecord:
    """Return the record of the session's root, which holds its subagents' changes too."""
    return SessionRecord(control.home, control.db, session.root, session.scope.project)


def catch_up(control: Control, record: SessionRecord) -> None:
    """Record the latest changes of commands that have not been seen to end. It may walk the whole folder."""
    if not control.readonly:
        record.catch_up(control.config.section(CheckpointSettings).limits)


def restore(control: Control, record: SessionRecord, plan: RestorePlan) -> RestoreOutcome:
    control.require_writable()
    return record.carry_out(plan)


def send_remark(control: Control, record: SessionRecord, path: str, hunk: Hunk, text: str) -> str:
    """Send the agent the hunk, with the user's words about it."""
    return ask_session(control, record.session, Send(remark_message(path, hunk, text)))
