"""Changes and restores in words, the same in the panel, the CLI and DSH."""

from collections.abc import Sequence

from dshsuite.features.checkpoints.history import FileChange
from dshsuite.features.checkpoints.plans import RestorePlan, Reversal, worth_listing
from dshsuite.features.checkpoints.restoring import RestoreOutcome
from dshsuite.i18n import _, ngettext
from dshsuite.trees.diffs import quoted
from dshsuite.trees.versions import is_folder

LETTERS = {"added": "A", "modified": "M", "deleted": "D"}


def path_label(change: FileChange) -> str:
    return quoted(change.path) + ("/" if is_folder(change.after or change.before) else "")


def change_marks(change: FileChange) -> list[str]:
    """Return what sets a change apart from an ordinary one."""
    marks = {
        _("taken back"): change.is_taken_back,
        _("may be another's"): not change.is_certain,
        _("not saved"): change.unsaved,
        _("others changed it in between"): len(change.edits) > 1,
    }
    return [mark for mark, applies in marks.items() if applies]


def plan_title(plan: RestorePlan) -> str:
    if plan.undoes:
        return _("Undo the last restore")
    return _("Take back turn {turn}", turn=plan.turn) if plan.turn else _("Take back the session's changes")


def plan_rows(plan: RestorePlan) -> list[tuple[str, Reversal]]:
    """Return a line for each path, with the warnings first."""
    listed = sorted(
        worth_listing(plan.reversals), key=lambda each: not (each.obstacle or each.has_changed_since)
    )
    return [(_describe(reversal), reversal) for reversal in listed]


def plan_lines(plan: RestorePlan) -> list[str]:
    return [f"{plan_title(plan)}:", *(f"  {line}" for line, _reversal in plan_rows(plan))]


def nothing_to_restore(plan: RestorePlan) -> str:
    if plan.reversals:
        return _("None of this can be restored.")
    return (
        _("These files are already as they were.")
        if plan.settled
        else _("There are no changes to take back.")
    )


def outcome_lines(outcome: RestoreOutcome) -> list[str]:
    count = len(worth_listing(outcome.done))
    return [
        ngettext("Restored {count} file.", "Restored {count} files.", count),
        *map(_describe, outcome.failed),
    ]


def shortened(lines: Sequence[str], limit: int) -> list[str]:
    return [*lines[:limit], more(len(lines) - limit)] if len(lines) > limit else list(lines)


def more(count: int) -> str:
    return _("… and {count} more", count=count)


def _describe(reversal: Reversal) -> str:
    path = path_label(reversal.change)
    if reversal.obstacle:
        return _("leave {path}: {why}", path=path, why=reversal.obstacle)
    line = {
        "delete": _("delete {path}", path=path),
        "recreate": _("bring back {path}", path=path),
        "revert": _("revert {path}", path=path),
    }[reversal.action]
    if reversal.has_changed_since:
        return _("{action}: it has changed since, and that change goes too", action=line)
    return line
