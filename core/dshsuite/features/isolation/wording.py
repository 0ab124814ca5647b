"""Merges in words, the same in the panel and the CLI."""

from collections.abc import Sequence

from dshsuite.features.isolation.changes import CopyChanges
from dshsuite.features.isolation.merging import MergeOutcome
from dshsuite.features.isolation.plans import FileMerge, MergePlan
from dshsuite.i18n import _, ngettext
from dshsuite.trees.diffs import quoted

NAMED = 5


def letter(file: FileMerge) -> str:
    return "C" if file.action == "conflict" else file.kind[0].upper()


def remark(file: FileMerge) -> str:
    """Return what sets a file apart from one that is simply taken over, if anything."""
    if file.why:
        return _("conflict: {why}", why=file.why)
    remarks = {"join": _("joined with the project's own changes"), "none": _("already in the project")}
    return remarks.get(file.action, "")


def file_line(file: FileMerge) -> str:
    return f"{letter(file)} {quoted(file.path)}  {remark(file)}".rstrip()


def conflict_lines(file: FileMerge) -> list[str]:
    """Return both sides of each conflict between lines, with markers."""
    return b"".join(file.joined.conflicts if file.joined else ()).decode(errors="replace").splitlines()


def merge_question(plan: MergePlan) -> str:
    question = ngettext(
        "Merge {count} file into {path}?",
        "Merge {count} files into {path}?",
        len(plan.files),
        path=plan.record.source_root,
    )
    if not plan.conflicts:
        return question
    warning = _(
        "These conflict: {names}. A text file gets both sides between markers. Any other stays in the copy.",
        names=_some([file.path for file in plan.conflicts]),
    )
    return f"{question}\n{warning}"


def left_behind(changes: CopyChanges) -> list[str]:
    """Return a line for each kind of thing that no merge brings into the project."""
    lines = []
    if changes.ignored:
        lines.append(_("Ignored, and so only in the copy: {names}", names=_some(changes.ignored)))
    if changes.refs_aside:
        lines.append(_("Not checked out, and so only in the copy: {names}", names=_some(changes.refs_aside)))
    return lines


def conflict_summary(plan: MergePlan) -> str:
    return ngettext(
        "{count} file conflicts with the project. Nothing was merged.",
        "{count} files conflict with the project. Nothing was merged.",
        len(plan.conflicts),
    )


def outcome_lines(outcome: MergeOutcome) -> list[str]:
    lines = [ngettext("Merged {count} file.", "Merged {count} files.", len(outcome.merged))]
    if outcome.marked:
        names = _some([file.path for file in outcome.marked])
        lines.append(_("Resolve the conflict markers in {names}.", names=names))
    return lines + [
        _("Left in the copy: {path}: {why}", path=quoted(file.path), why=file.why) for file in outcome.left
    ]


def discard_lines(changes: CopyChanges) -> list[str]:
    """Return what discarding the copy would lose."""
    if not changes.edits:
        return [_("The copy has no unmerged changes."), *left_behind(changes)]
    lost = _("These changes would be lost: {names}", names=_some([edit.path for edit in changes.edits]))
    return [lost, *left_behind(changes)]


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, names[:NAMED]))
    return f"{shown} {_('… and {count} more', count=len(names) - NAMED)}" if len(names) > NAMED else shown
