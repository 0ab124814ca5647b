"""`merge`, `discard` and `copies`."""

import sqlite3
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from dshsuite.cli.common import (
    Flag,
    HomeOption,
    JsonOption,
    SessionArgument,
    control_of,
    print_json,
    print_table,
    say,
    warn,
)
from dshsuite.cli.review import YesOption, is_confirmed, print_diff
from dshsuite.client import HomeControl
from dshsuite.client.sessions import find_session, list_sessions
from dshsuite.contracts.session import id_starts_with, short_id
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.isolation import api
from dshsuite.features.isolation.api import wording
from dshsuite.home.copies import CopyRecord, all_records
from dshsuite.i18n import _


def merge(
    session: SessionArgument,
    /,
    *,
    yes: YesOption = False,
    markers: Annotated[
        Flag, Parameter(help=_("Merge despite conflicts, and write both sides of each between markers."))
    ] = False,
    diff: Annotated[Flag, Parameter(help=_("Only print the session's unmerged changes."))] = False,
    into: Annotated[
        Path | None, Parameter(metavar="DIR", help=_("Where the project is now, if it has been moved."))
    ] = None,
    json: JsonOption = False,
    home: HomeOption = None,
) -> int:
    if diff and json:
        raise UsageError(_("Choose --diff or --json."))
    control = control_of(home)
    record = _find_copy(control, session)
    plan = api.plan(control, api.moved_to(control, record, into) if into else record)
    if diff or not (yes or json):
        for diffs in api.diffs(control, plan.record, plan.files):
            print_diff(b"".join(each.unified() for each in diffs))
    if diff:
        return 0
    _show(plan, json=json)
    outcome = api.MergeOutcome()
    try:
        if plan.files:
            outcome = _merge_if_confirmed(control, plan, yes=yes, markers=markers)
    finally:
        if json:
            written = {file.path for file in (*outcome.merged, *outcome.marked)}
            left = {file.path: file for file in outcome.left}
            print_json([_as_json(left.get(file.path, file), file.path in written) for file in plan.files])
    if not json:
        say("\n".join(wording.outcome_lines(outcome)) if plan.files else _("There is nothing to merge."))
    return int(bool(outcome.marked or outcome.left))


def discard(session: SessionArgument, /, *, yes: YesOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    record = _find_copy(control, session)
    control.require_writable()
    if record.state == "removed" and not Path(record.copy_root).exists():
        say(_("This session's copy has been removed."))
        return
    _require_at_rest(control, record)
    if not yes:
        changes = _changes_if_readable(control, record)
        say("\n".join(wording.discard_lines(changes)) if changes else record.copy_root)
        if not is_confirmed():
            raise Refusal(_("Nothing was discarded. Confirm it, or add --yes."))
        _require_at_rest(control, record)
    api.discard(control, record)
    say(_("Discarded the copy. The project is unchanged."))


def copies(*, json: JsonOption = False, home: HomeOption = None) -> None:
    control = control_of(home)
    records = [record for record in all_records(control.home) if record.state == "ready"]
    found = [(record, _unmerged_count(control, record)) for record in records]
    if json:
        print_json(
            [
                {
                    "session": record.session,
                    "project": record.project,
                    "copy": record.folder,
                    "unmerged": count,
                }
                for record, count in found
            ]
        )
    elif found:
        rows = (
            (short_id(record.session), "?" if count is None else str(count), record.project, record.folder)
            for record, count in found
        )
        print_table((_("session"), _("unmerged files"), _("project"), _("folder")), rows, right={1})
    else:
        warn(_("No isolated copies. Start one with dshsuite new TASK --isolate."))


def _find_copy(control: HomeControl, prefix: str) -> CopyRecord:
    """Return a session's copy. The records are searched too, as a copy can outlast its session."""
    try:
        session = find_session(control, prefix)
    except Refusal as refusal:
        found = [record for record in all_records(control.home) if id_starts_with(record.session, prefix)]
        if type(refusal) is Refusal and len(found) == 1:
            return found[0]
        raise
    return api.copy_of(control, session)


def _show(plan: api.MergePlan, *, json: bool) -> None:
    if plan.files and not json:
        say(_("Merge into {path}:", path=plan.record.source_root))
        for file in plan.files:
            say(f"  {wording.file_line(file)}")
            for line in wording.conflict_lines(file):
                say(f"      {line}")
    sys.stdout.flush()
    remarks = wording.left_behind(plan.changes)
    if remarks:
        warn("\n".join((*remarks, _("The copy is in {path}", path=plan.record.copy_root))))


def _merge_if_confirmed(
    control: HomeControl, plan: api.MergePlan, *, yes: bool, markers: bool
) -> api.MergeOutcome:
    control.require_writable()
    _require_at_rest(control, plan.record)
    if plan.conflicts and not markers:
        advice = _("Add --markers to merge the rest, with both sides of each conflict in its file.")
        raise Refusal(f"{wording.conflict_summary(plan)} {advice}")
    if not (yes or is_confirmed()):
        raise Refusal(_("Nothing was merged. Confirm it, or add --yes."))
    return api.merge(control, plan, despite_conflicts=markers)


def _require_at_rest(control: HomeControl, record: CopyRecord) -> None:
    control.index.sweep()
    api.require_at_rest(record, list_sessions(control, priced=False))


def _changes_if_readable(control: HomeControl, record: CopyRecord) -> api.CopyChanges | None:
    try:
        return api.changes_in(control, record)
    except (Refusal, OSError, sqlite3.Error) as error:
        warn(str(error))
        return None


def _unmerged_count(control: HomeControl, record: CopyRecord) -> int | None:
    changes = _changes_if_readable(control, record)
    return len(changes.edits) if changes else None


def _as_json(file: api.FileMerge, is_merged: bool) -> dict[str, object]:
    return {
        "path": file.path,
        "change": file.kind,
        "conflict": str(file.why) if file.why else None,
        "merged": is_merged,
    }
