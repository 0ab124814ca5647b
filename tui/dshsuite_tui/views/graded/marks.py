"""The marks that show whether a group or an item is done, failing, current or open."""

from typing import Literal

from textual.content import Content

from dshsuite.features.graded.api import Audit, Node
from dshsuite_tui.widgets.marks import MUTED

MarkName = Literal["done", "failing", "current", "open"]

_MARKS: dict[MarkName, Content] = {
    "done": Content.styled("✓ ", "$text-success"),
    "failing": Content.styled("✕ ", "$text-error"),
    "current": Content.styled("● ", "$text-primary"),
    "open": Content.styled("○ ", MUTED),
}


def mark(mark_name: MarkName) -> Content:
    return _MARKS[mark_name]


def mark_of(audit: Audit, node: Node) -> MarkName:
    if node.done:
        return "done"
    if audit.is_failing(node):
        return "failing"
    return "current" if node is audit.current_node else "open"
