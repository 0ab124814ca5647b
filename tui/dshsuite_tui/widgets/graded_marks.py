"""How the parts of a graded run look, on the Graded view and in its pane alike."""

from typing import Literal

from textual.content import Content

from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.run import Node

MUTED = "$foreground-muted"

Standing = Literal["done", "failing", "current", "open"]

_MARKS: dict[Standing, Content] = {
    "done": Content.styled("✓ ", "$text-success"),
    "failing": Content.styled("✕ ", "$text-error"),
    "current": Content.styled("● ", "$text-primary"),
    "open": Content.styled("○ ", MUTED),
}


def mark(standing: Standing) -> Content:
    return _MARKS[standing]


def standing_of(audit: Audit, node: Node) -> Standing:
    if node.done:
        return "done"
    if audit.is_failing(node):
        return "failing"
    return "current" if node is audit.at_hand else "open"
