"""How the parts of a graded run look, on the Graded view and in its pane alike."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from textual.content import Content

from dshsuite.features.graded.api import Audit, Node, stage_label
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.widgets.marks import MUTED

BRIEF_LINES = 30

MarkName = Literal["done", "failing", "current", "open"]

_MARKS: dict[MarkName, Content] = {
    "done": Content.styled("✓ ", "$text-success"),
    "failing": Content.styled("✕ ", "$text-error"),
    "current": Content.styled("● ", "$text-primary"),
    "open": Content.styled("○ ", MUTED),
}


def mark(standing: MarkName) -> Content:
    return _MARKS[standing]


def mark_of(audit: Audit, node: Node) -> MarkName:
    if node.done:
        return "done"
    if audit.is_failing(node):
        return "failing"
    return "current" if node is audit.current_node else "open"


def brief_title(audit: Audit) -> str:
    done, total = audit.progress
    return _("Graded · {stage} · {done}/{total}", stage=stage_label(audit.run.stage), done=done, total=total)


def brief(audit: Audit, view_key: str) -> Content:
    return Content("\n").join(islice(_brief_lines(audit, view_key), BRIEF_LINES))


def _brief_lines(audit: Audit, view_key: str) -> Iterator[Content]:
    run = audit.run
    if need := audit.need:
        yield Content.styled(_("press {key}: {need}", key=view_key, need=need), "$text-warning")
    yield Content.styled(f"★ {one_line(run.star.purpose or run.task or '')}", MUTED)
    # What is at hand stays in sight, however many groups came before it.
    working = run.group_of(audit.current_node) if audit.current_node else None
    for group in run.groups[max(0, run.groups.index(working) - 1) if working else 0 :]:
        count = (f"{group.items_done}/{len(group.items)} ", MUTED)
        yield Content.assemble(mark(mark_of(audit, group)), count, one_line(group.title))
        if group is working and (item := audit.current_node) and item is not group:
            yield Content.assemble("  ", mark(mark_of(audit, item)), one_line(item.title))
