"""A table of any length. Only visible rows are drawn, and the cursor follows a row's key."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import Visual

from dshsuite.i18n import _

RowT = TypeVar("RowT")

GUTTER = 2
GAP = 2
AS_SHOWN: Any = object()
"""As a column's `order`: by the text of its cells."""


@dataclass(frozen=True)
class Column(Generic[RowT]):
    heading: str
    cell: Callable[[RowT], Content | str]
    """A `str` is plain text, never markup."""
    width: int
    grow: int = 0
    """Its share of the spare width."""
    right: bool = False
    minor: int = 0
    """Where space is short, the column with the highest number goes first. 0 never does."""
    order: Callable[[RowT], Any] | None = None
    """Its sort key, if it has one. Figures, which stand on the right, sort with the largest first."""

    def sort_key(self, row: RowT) -> Any:
        assert self.order
        return str(self.cell(row)).casefold() if self.order is AS_SHOWN else self.order(row)


def fit_columns(columns: Sequence[Column[RowT]], width: int) -> list[tuple[Column[RowT], int]]:
    """The columns that fit, each with its width."""
    kept = list(columns)
    while (spare := width - sum(column.width + GAP for column in kept) + 1) < 0 and any(
        c.minor for c in kept
    ):
        kept.remove(max(kept, key=lambda column: column.minor))
    shares = sum(column.grow for column in kept) or 1
    return [(column, max(1, column.width + spare * column.grow // shares)) for column in kept]


class RowTable(ScrollView, Generic[RowT], can_focus=True):
    """Rows and their list must not change. A row that is equal to what it replaces is not drawn again."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"row-table--heading", "row-table--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", _("next row"), show=False, id="row.next"),
        Binding("up,k", "move(-1)", _("previous row"), show=False, id="row.previous"),
        Binding("pagedown", "page(1)", _("next page"), show=False, id="row.page-down"),
        Binding("pageup", "page(-1)", _("previous page"), show=False, id="row.page-up"),
        Binding("home,g", "jump(0)", _("first row"), show=False, id="row.first"),
        Binding("end,G", "jump(-1)", _("last row"), show=False, id="row.last"),
        Binding("S", "sort", _("sort by the next column"), show=False, id="sort"),
        Binding("y", "copy", _("copy the row"), show=False, id="copy"),
        Binding("enter", "select", _("open the row"), show=False, id="row.open"),
    ]

    @dataclass
    class RowMessage(Message):
        table: "RowTable[Any]"
        row: Any

        @property
        def control(self) -> "RowTable[Any]":
            return self.table

    class Highlighted(RowMessage):
        """The cursor is on another row, or with None on none."""

    class Selected(RowMessage):
        """Enter was pressed on a row, or it was double-clicked."""

    def __init__(
        self,
        columns: Sequence[Column[RowT]],
        key: Callable[[RowT], Hashable],
        *,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.rows: Sequence[RowT] = ()
        self._columns = columns
        self._key = key
        self._given: Sequence[RowT] = ()
        self._sorted_by: Column[RowT] | None = None
        self._cursor = 0
        self._empty = ""
        self._heading_height = int(any(column.heading for column in columns))
        self._strips: LRUCache[tuple[Hashable, bool, int], tuple[RowT, Strip]] = LRUCache(512)

    @property
    def current(self) -> RowT | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def _page(self) -> int:
        return max(1, self.scrollable_content_region.height - self._heading_height)

    def show(self, rows: Sequence[RowT], empty: str = "") -> None:
        """Replace the rows. `empty` says what to do next when there are none."""
        before, top = self._current_key(), self.scroll_offset.y
        looked = (self.rows[top : top + self._page], self._cursor, self._empty)
        cursor_was_visible = top <= self._cursor < top + self._page
        if rows is not self._given:  # Most snapshots bring the same list.
            column = self._sorted_by
            self.rows = sorted(rows, key=column.sort_key, reverse=column.right) if column else rows
        self._given, self._empty = rows, empty
        rows = self.rows
        self._cursor = self._position_of(before)
        self.virtual_size = Size(0, len(rows) + self._heading_height)
        if looked != (rows[top : top + self._page], self._cursor, empty):
            self.refresh()
        if cursor_was_visible and self._cursor != looked[1]:
            self.call_after_refresh(self._reveal_cursor)
        if self._current_key() != before:
            self.post_message(self.Highlighted(self, self.current))

    def point_at(self, key: Hashable) -> None:
        self._move_to(self._position_of(key))

    def action_move(self, rows: int) -> None:
        self._move_to(self._cursor + rows)

    def action_page(self, pages: int) -> None:
        self._move_to(self._cursor + pages * self._page)

    def action_jump(self, position: int) -> None:
        self._move_to(position % max(1, len(self.rows)))

    def action_sort(self) -> None:
        shown = fit_columns(self._columns, self.scrollable_content_region.width - GUTTER)
        cycle = [None, *(column for column, _width in shown if column.order)]
        place = cycle.index(self._sorted_by) if self._sorted_by in cycle else 0
        self._sort_by(cycle[(place + 1) % len(cycle)])

    def action_copy(self) -> None:
        if (row := self.current) is not None:
            self.app.copy_to_clipboard(self.text_of(row))
            self.notify(_("Copied."), timeout=2)

    def text_of(self, row: RowT) -> str:
        """What `y` copies."""
        return "\t".join(str(column.cell(row)).strip() for column in self._columns)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "sort" or any(column.order for column in self._columns)

    def action_select(self) -> None:
        if self.rows:
            self.post_message(self.Selected(self, self.current))

    async def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        if offset.y < self._heading_height:
            self._sort_at(offset.x)
        elif (position := self.scroll_offset.y + offset.y - self._heading_height) < len(self.rows):
            self._move_to(position)
            if event.chain == 2:
                await self.run_action("select")

    def on_resize(self) -> None:
        self._reveal_cursor()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.rows:
            lines = self._empty.split("\n")
            line = y - max(0, self.size.height - len(lines)) // 2
            text = Content.styled(lines[line] if 0 <= line < len(lines) else "", "$foreground-muted")
            return self._draw(text.center(width, ellipsis=True), width, self.visual_style)
        if y < self._heading_height:
            headings = self._line(" ", self._heading, width)
            return self._draw(headings, width, self.get_visual_style("row-table--heading"))
        position = self.scroll_offset.y + y - self._heading_height
        if position >= len(self.rows):
            return Strip.blank(width, self.visual_style.rich_style)
        row, is_cursor = self.rows[position], position == self._cursor
        slot = (self._key(row), is_cursor, width)
        cached = self._strips.get(slot)
        if cached is None or cached[0] != row:
            content = self._line("▶" if is_cursor else " ", lambda column: column.cell(row), width)
            style = self.get_visual_style("row-table--cursor") if is_cursor else self.visual_style
            if is_cursor and self.has_focus and self.app.native_ansi_color:
                # No tint goes with every terminal's colours, and CSS cannot reverse a component.
                content, style = Content(content.plain), style + Style(reverse=True)
            self._strips.discard(slot)
            cached = self._strips[slot] = (row, self._draw(content, width, style))
        return cached[1]

    def _heading(self, column: Column[RowT]) -> Content | str:
        return (
            Content.styled(column.heading, "b u $text-primary")
            if column is self._sorted_by
            else column.heading
        )

    def _sort_at(self, x: int) -> None:
        edge = GUTTER
        for column, width in fit_columns(self._columns, self.scrollable_content_region.width - GUTTER):
            if edge <= x < edge + width and column.order:
                self._sort_by(None if column is self._sorted_by else column)
            edge += width + GAP

    def _sort_by(self, column: Column[RowT] | None) -> None:
        self._sorted_by = column
        self.show(list(self._given), self._empty)
        self.refresh()

    def _line(self, marker: str, cell_of: Callable[[Column[RowT]], Content | str], width: int) -> Content:
        cells = []
        for column, cell_width in fit_columns(self._columns, width - GUTTER):
            cell = cell_of(column)
            cell = (Content(cell) if isinstance(cell, str) else cell).truncate(cell_width, ellipsis=True)
            padding = cell_width - cell.cell_length
            cells.append(cell.pad_left(padding) if column.right else cell.pad_right(padding))
        return Content(marker.ljust(GUTTER)) + Content(" " * GAP).join(cells)

    def _draw(self, content: Content, width: int, style: Style) -> Strip:
        (strip,) = Visual.to_strips(
            self, content.truncate(width, pad=True), width, 1, style, apply_selection=False
        )
        return strip.adjust_cell_length(width, style.rich_style)

    def _current_key(self) -> Hashable:
        return self._key(self.rows[self._cursor]) if self.rows else None

    def _position_of(self, key: Hashable) -> int:
        nearest = max(0, min(self._cursor, len(self.rows) - 1))
        if not self.rows or key is None or self._key(self.rows[nearest]) == key:
            return nearest
        return next((at for at, row in enumerate(self.rows) if self._key(row) == key), nearest)

    def _move_to(self, position: int) -> None:
        before, self._cursor = self._cursor, max(0, min(position, len(self.rows) - 1))
        self._reveal_cursor()
        if self._cursor != before:
            for changed in (before, self._cursor):
                self.refresh(
                    Region(0, changed + self._heading_height - self.scroll_offset.y, self.size.width, 1)
                )
            self.post_message(self.Highlighted(self, self.current))

    def _reveal_cursor(self) -> None:
        top = min(max(self.scroll_offset.y, self._cursor - self._page + 1), self._cursor)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
