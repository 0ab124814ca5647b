"""The plan as a tree: the North Star, the groups with their items, and the final check."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual.content import Content

from dshsuite.features.graded.api import Audit, Node, remark_of
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.views.graded.marks import MarkName, mark, mark_of
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable

STAR, FINAL = ("star", ""), ("final", "")


class PlanRow(NamedTuple):
    key: tuple[str, str]
    """A node's level and title, `STAR` or `FINAL`."""
    title: str
    mark_name: MarkName = "open"
    lead: str = ""
    """An item's indent, or a group's arrow."""
    remark: str = ""


def _label(row: PlanRow) -> Content:
    if row.key == STAR:
        return Content.assemble(("★ ", "$text-accent"), row.title)
    style = "" if row.key[0] == "L2" else "b"
    title, remark = (one_line(row.title), style), (f"  {row.remark}", MUTED)
    return Content.assemble((row.lead, MUTED), mark(row.mark_name), title, remark)


class PlanTree(RowTable[PlanRow]):
    def __init__(self) -> None:
        super().__init__([Column("", _label, 16, grow=1)], key=lambda row: row.key, classes="pane")
        self.folded: set[str] = set()
        """The titles of the groups whose items are hidden."""

    def show_plan(self, audit: Audit, wanted: Callable[[str], bool] | None) -> None:
        """Show the plan. With a filter, show every item that matches, even in a folded group."""
        self.show(list(self._rows(audit, wanted)))

    def text_of(self, row: PlanRow) -> str:
        return row.title

    def _rows(self, audit: Audit, wanted: Callable[[str], bool] | None) -> Iterator[PlanRow]:
        yield PlanRow(STAR, _("North Star"))
        for group in audit.run.groups:
            items = [item for item in group.items if not wanted or wanted(f"{group.title} {item.title}")]
            if wanted and not items:
                continue
            is_folded = group.title in self.folded and not wanted
            yield _row(audit, group, "▸ " if is_folded else "▾ ")
            if not is_folded:
                yield from (_row(audit, item, "   ") for item in items)
        if audit.run.groups:
            is_proven = bool(audit.run.commands)
            standings: dict[str, MarkName] = {
                "finished": "checked" if is_proven else "claimed",
                "final": "current",
            }
            yield PlanRow(FINAL, _("Final check"), standings.get(audit.run.stage, "open"), "  ")


def _row(audit: Audit, node: Node, lead: str) -> PlanRow:
    return PlanRow(node.key, node.title, mark_of(audit, node), lead, remark_of(audit, node))
