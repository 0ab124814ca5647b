"""A session's own check, for the panel and the CLI."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from dshsuite.config.scope import Change, Scope
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.control import Control
from dshsuite.contracts.hosts import ask_session
from dshsuite.contracts.requests import Send
from dshsuite.contracts.session import Session
from dshsuite.features.checks.lapses import has_pass_lapsed, last_lapse
from dshsuite.features.checks.record import NOT_CHECKED, CheckRecord
from dshsuite.features.checks.summary import summary_lines
from dshsuite.features.checks.tables import SessionChecks

__all__ = [
    "CheckOrder",
    "CheckRecord",
    "check_of",
    "check_statuses",
    "give_order",
    "last_lapse",
    "summary_lines",
]

CheckOrder = Literal["run", "accept", "reject"]


def check_statuses(control: Control, roots: Collection[str], live: Collection[str]) -> dict[str, CheckStatus]:
    """Return the status of each of `roots` that has one. Only in a `live` one can anything be under way."""
    statuses = SessionChecks(control.db).statuses(roots)
    for root, status in list(statuses.items()):
        if root not in live and status.phase not in ("settled", "blocked"):
            statuses[root] = replace(status, phase="due", text=NOT_CHECKED)
        elif status.is_success and _current_record(control, root).status is None:
            del statuses[root]
    return statuses


def check_of(control: Control, session: Session) -> CheckRecord:
    """Return the check of the session's root. Before its first turn, that holds only the command."""
    record = _current_record(control, session.root)
    if not session.live:
        record.activity = None
    if record.status is None:
        record.command = control.config.settings(session.scope).checks.command
    return record


def _current_record(control: Control, root: str) -> CheckRecord:
    record = SessionChecks(control.db).of(root) or CheckRecord()
    if has_pass_lapsed(control.home, control.db, root, record):
        record.forget_pass()
    return record


def as_json(record: CheckRecord) -> dict[str, object]:
    status, result = record.status, record.result
    return {
        "command": record.command,
        "check": status and status.outcome,
        "phase": status and status.phase,
        "text": status and str(status.text),
        "exit_code": result and result.exit_code,
        "output": result and result.output,
        "flags": [
            {"rule": flag.rule, "reason": str(flag.reason), "path": flag.path, "lines": flag.lines}
            for flag in record.flags
        ],
        "decided_by": record.decided_by,
        "issues": record.review.issues if record.review else (),
        "rounds": record.effort.rounds,
        "escalated": record.effort.has_escalated,
        "blocked": record.effort.blocked,
    }


def give_order(control: Control, session: Session, order: CheckOrder, why: str = "") -> str:
    """Run the check, or decide on its flags. A closed session is resumed for it, which takes seconds."""
    return ask_session(control, session.root, Send(f"/check {order} {why}".strip()))


def set_check(control: Control, scope: Scope, command: str) -> Change:
    """Set the command of a session or a project. An empty one turns the check off there."""
    control.require_writable()
    return control.config.set("checks.command", command.strip(), scope)


def suggested_command(control: Control, folder: str) -> str | None:
    """Return the check to offer for a folder. It reads files and a few logs, so call it in a thread."""
    from dshsuite.features.checks.suggestions import suggest

    return suggest(Path(folder), control.index.logs.values())
