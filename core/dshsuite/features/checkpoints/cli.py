"""`changes` and `restore`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    positive,
    print_json,
    say,
    warn,
)
from dshsuite.cli.review import YesOption, is_confirmed, print_diff
from dshsuite.client.sessions import find_session
from dshsuite.errors import Refusal
from dshsuite.features.checkpoints import api
from dshsuite.features.checkpoints.api import wording
from dshsuite.i18n import _

TurnOption = Annotated[
    int | None, Parameter(metavar="N", help=_("Only this turn. Turns count from 1."), validator=positive)
]


def changes(
    session: SessionArgument, /, *, turn: TurnOption = None, json: JsonOption = False, home: HomeOption = None
) -> int:
    control = control_of(home)
    record = api.record_of(control, find_session(control, session))
    api.catch_up(control, record)
    found = record.changes()
    files, caveats = found.files(turn), found.caveats_on(turn)
    if json:
        print_json([_as_json(*pair) for pair in zip(files, record.diffs(files), strict=True)])
    else:
        for change, diffs in zip(files, record.diffs(files), strict=True):
            marks = [] if change.unsaved else wording.change_marks(change)
            remark = f"# {wording.path_label(change)}: {', '.join(marks)}\n" if marks else ""
            print_diff(remark.encode() + b"".join(diff.unified() for diff in diffs))
        if not files:
            warn(_("No changes."))
    _warn_of(caveats)
    return int(not files and any(caveat.is_failure for caveat in caveats))


def restore(
    session: SessionArgument,
    /,
    *paths: Annotated[str, Parameter(name="PATH", help=_("Only these files or folders."))],
    turn: TurnOption = None,
    undo: Annotated[Flag, Parameter(help=_("Undo the session's last restore."))] = False,
    yes: YesOption = False,
    home: HomeOption = None,
) -> int:
    control = control_of(home)
    record = api.record_of(control, find_session(control, session))
    api.catch_up(control, record)
    plan = record.plan_typed(turn, paths, is_undo=undo, typed_in=Path())
    caveats = record.changes().caveats_on(turn)
    if plan.reversals:
        say("\n".join(wording.plan_lines(plan)))
    _warn_of(caveats)
    if not plan.is_needed:
        warn(wording.nothing_to_restore(plan))
        return int(bool(plan.reversals) or any(caveat.is_failure for caveat in caveats))
    control.require_writable()
    if not (yes or is_confirmed()):
        raise Refusal(_("Nothing was restored. Confirm it, or add --yes."))
    outcome = api.restore(control, record, plan)
    say("\n".join(wording.outcome_lines(outcome)))
    if outcome.done and not undo:
        say(_("To undo it: {command}", command=f"dshsuite restore {session} --undo"))
    return int(bool(outcome.failed))


def _warn_of(caveats: Iterable[api.Caveat]) -> None:
    sys.stdout.flush()
    for caveat in caveats:
        warn(str(caveat.text))


def _as_json(change: api.FileChange, diffs: list[api.EditDiff]) -> dict[str, object]:
    counts = api.LineCounts.of(diffs)
    return {
        "path": change.path,
        "change": change.kind,
        "turns": change.turns,
        "added": counts.added,
        "removed": counts.removed,
        "binary": counts.form == "binary",
        "saved": counts.form != "unsaved",
        "certain": change.is_certain,
        "taken_back": change.is_taken_back,
    }
