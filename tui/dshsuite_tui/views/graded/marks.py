"""The marks that show what proves a group or an item, or whether it is failing, current or open."""

from typing import Literal

from textual.content import Content

from dshsuite.features.graded.api import PROOF_GLYPHS, Audit, Node, Proof
from dshsuite_tui.widgets.marks import MUTED

MarkName = Literal[Proof, "failing", "current", "open"]

PROOF_STYLES: dict[Proof, str] = {
    "checked": "$text-success",
    "reviewed": "$text-accent",
    "flagged": "b $text-warning",
    "claimed": MUTED,
}
_MARKS: dict[MarkName, Content] = {
    "failing": Content.styled("✕ ", "$text-error"),
    "current": Content.styled("● ", "$text-primary"),
    "open": Content.styled("○ ", MUTED),
}
_MARKS.update(
    (proof, Content.styled(f"{PROOF_GLYPHS[proof]} ", style)) for proof, style in PROOF_STYLES.items()
)


def mark(mark_name: MarkName) -> Content:
    return _MARKS[mark_name]


def mark_of(audit: Audit, node: Node) -> MarkName:
    if node.proof:
        return node.proof
    if audit.is_failing(node):
        return "failing"
    return "current" if node is audit.current_node else "open"
