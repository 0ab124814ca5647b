"""The changes that were made for one group or item."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.features.graded.api import Audit, Node
from dshsuite.i18n import _
from dshsuite.text import one_line, printable
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Scroll, Text, set_title

MAX_COLUMNS = 400
_STYLES = {"+": "$text-success", "-": "$text-error", "@": MUTED, "#": MUTED}
_FILE_HEADER = "diff --git a/"


def diff_lines(audit: Audit, node: Node) -> list[str]:
    """Return the node's diff, with one line for each file's heading."""
    lines, is_heading = [], False
    for line in "".join(period.diff for period in audit.periods_of(node)).split("\n")[:-1]:
        is_heading = line.startswith("diff --git ") or (is_heading and not line.startswith(("@@", "#")))
        if line.startswith("diff --git ") or not is_heading:
            lines.append(line.rstrip("\r"))
    return lines


def coloured(lines: Iterable[str]) -> Iterator[Content]:
    for line in lines:
        if line.startswith(_FILE_HEADER):
            paths = line.removeprefix(_FILE_HEADER)
            yield Content.styled(one_line(paths[: (len(paths) - len(" b/")) // 2]), "b")
        else:
            yield Content.styled(printable(line[:MAX_COLUMNS]).expandtabs(4), _STYLES.get(line[:1], ""))


class DiffDialog(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", _("close"))]

    def __init__(self, audit: Audit, node: Node) -> None:
        super().__init__()
        self._heading = one_line(node.title, 60)
        self._lines = diff_lines(audit, node)

    def compose(self) -> ComposeResult:
        with Scroll(classes="dialog") as dialog:
            set_title(dialog, self._heading)
            yield Text(Content("\n").join(coloured(self._lines)) or _("No changes."))
