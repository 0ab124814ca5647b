"""One file's diff, as a table whose cursor picks a hunk."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite.trees.diffs import EditDiff, Hunk
from dshsuite_tui.views.changes.marks import ADDED, REMOVED, WARNING
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable

MAX_ROWS = 200_000
SHIFT_COLUMNS = 20
DRAWN_COLUMNS = 600
_STYLES = {b"+": ADDED, b"-": REMOVED}


class DiffRow(NamedTuple):
    place: int
    line: bytes | Content
    """A line of a hunk with its sign, or a heading."""
    hunk: Hunk | None = None
    number: int | None = None
    """In the new file; for a removed line, in the old one."""

    @property
    def is_hunk_header(self) -> bool:
        return (
            self.hunk is not None and isinstance(self.line, Content) and self.line.plain == self.hunk.header
        )


def diff_rows(marks: list[str], diffs: list[EditDiff]) -> list[DiffRow]:
    """Return the rows of one file. `marks` are warnings, which come first."""
    rows = [DiffRow(place, *parts) for place, parts in enumerate(islice(_parts(marks, diffs), MAX_ROWS))]
    if len(rows) == MAX_ROWS:
        rows.append(DiffRow(MAX_ROWS, Content.styled(_("dshsuite changes prints the rest."), WARNING)))
    return rows


def _parts(
    marks: list[str], diffs: list[EditDiff]
) -> Iterator[tuple[bytes | Content, Hunk | None, int | None]]:
    if marks:
        yield Content.styled(", ".join(marks), WARNING), None, None
    for diff in diffs:
        if diff.note or not diff.hunks:
            yield Content.styled(str(diff.note or _("an empty file")), MUTED), None, None
        for hunk in diff.hunks:
            yield Content.styled(hunk.header, "$text-primary"), hunk, None
            old, new = hunk.old.start, hunk.new.start
            for line in hunk.lines:
                old, new = old + (line[:1] != b"+"), new + (line[:1] != b"-")
                yield line, hunk, old if line[:1] == b"-" else new
                if not line.endswith(b"\n"):
                    yield Content.styled(_("no newline at the end"), MUTED), hunk, None


class DiffTable(RowTable[DiffRow]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "shift(1)", _("scroll right"), show=False, id="diff.right"),
        Binding("left,h", "shift(-1)", _("scroll left"), show=False, id="diff.left"),
    ]

    def __init__(self) -> None:
        columns = [
            Column[DiffRow]("", lambda row: Content.styled(str(row.number or ""), MUTED), 6, right=True),
            Column("", self._text, 10, grow=1),
        ]
        super().__init__(columns, lambda row: row.place, classes="pane")
        self._shift = 0

    @property
    def hunk(self) -> Hunk | None:
        """The hunk under the cursor. On a heading above the first one, that one."""
        place = self.current.place if self.current else 0
        return next((row.hunk for row in islice(self.rows, place, None) if row.hunk), None)

    def move_to_hunk(self, direction: int) -> None:
        here = self.current
        if here:
            ahead = self.rows[here.place + 1 :] if direction > 0 else reversed(self.rows[: here.place])
            start = next((row for row in ahead if row.is_hunk_header), here)
            self.point_at(min(start.place + self.size.height // 2, len(self.rows) - 1))  # Show its lines too.
            self.point_at(start.place)

    def rewind(self) -> None:
        self._shift = 0
        self.action_jump(0)
        self.action_shift(0)

    def action_shift(self, direction: int) -> None:
        self._shift = max(0, self._shift + direction * SHIFT_COLUMNS)
        self.notify_style_update()  # It drops the rows that were drawn.
        self.refresh()

    def text_of(self, row: DiffRow) -> str:
        return row.line.plain if isinstance(row.line, Content) else row.line[1:].decode(errors="replace")

    def _text(self, row: DiffRow) -> Content:
        if isinstance(row.line, Content):
            return row.line
        sign, end = row.line[:1], self._shift + DRAWN_COLUMNS
        text = row.line[1 : 4 * end].decode(errors="replace").removesuffix("\n")
        if text.endswith("\r"):  # Or a change of line endings would look like none.
            text = text[:-1] + ("␍" if sign in _STYLES else "")
        shown = printable(text.expandtabs(4)[self._shift : end])
        return Content.styled(sign.decode() + shown, _STYLES.get(sign, ""))
