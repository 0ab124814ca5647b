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
"""A value for `Column.order` that sorts by the text of the cells."""


@dataclass(frozen=True)
class Column(Generic[RowT]):
    heading: str
    cell: Callable[[RowT], Content | str]
    """Returns a row's cell. A `str` is plain text, never markup."""
    width: int
    grow: int = 0
    """Its share of the spare width."""
    right: bool = False
    minor: int = 0
    """Where space is short, the column with the highest number is dropped first. 0 is never dropped."""
    order: Callable[[RowT], Any] | None = None
    """Its sort key, if it can be sorted. Right-aligned columns sort with the largest first."""

    def sort_key(self, row: RowT) -> Any:
        assert self.order
        return str(self.cell(row)).casefold() if self.order is AS_SHOWN else self.order(row)


def fit_columns(columns: Sequence[Column[RowT]], width: int) -> list[tuple[Column[RowT], int]]:
    """Return the columns that fit, each with its width."""
    kept = list(columns)
    spare = width - sum(column.width + GAP for column in kept) + 1
    while spare < 0 and any(column.minor for column in kept):
        dropped = max(kept, key=lambda column: column.minor)
        kept.remove(dropped)
        spare += dropped.width + GAP
    shares = sum(column.grow for column in kept) or 1
    return [(column, max(1, column.width + spare * column.grow // shares)) for column in kept]


class RowTable(ScrollView, Generic[RowT], can_focus=True):
    """A table of immutable rows. Give `show` a new list for each change; only changed rows are redrawn."""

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
        """The cursor has moved to another row. `row` is None if the table is empty."""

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
        self._unsorted: Sequence[RowT] = ()
        self._sorted_by: Column[RowT] | None = None
        self._cursor = 0
        self._empty_text = ""
        self._heading_height = int(any(column.heading for column in columns))
        self._strips: LRUCache[tuple[Hashable, bool, int], tuple[RowT, Strip]] = LRUCache(512)

    @property
    def current(self) -> RowT | None:
        return self.rows[self._cursor] if self.rows else None

    @property
    def _page_size(self) -> int:
        return max(1, self.scrollable_content_region.height - self._heading_height)

    def show(self, rows: Sequence[RowT], empty: str = "", *, stay_on_top: bool = False) -> None:
        """Replace the rows. `empty` says what to do next when there are none.

        With `stay_on_top`, a cursor on the first row stays there when new rows come above it.
        """
        top = self.scroll_offset.y
        visible = slice(top, top + self._page_size)
        old_key, old_cursor = self._current_key(), self._cursor
        old_picture = (self.rows[visible], old_cursor, self._empty_text)
        if rows is not self._unsorted:  # Most snapshots bring the same list.
            column = self._sorted_by
            self.rows = sorted(rows, key=column.sort_key, reverse=column.right) if column else rows
        self._unsorted, self._empty_text = rows, empty
        self._cursor = 0 if stay_on_top and not old_cursor else self._position_of(old_key)
        self.virtual_size = Size(0, len(rows) + self._heading_height)
        if old_picture != (self.rows[visible], self._cursor, empty):
            self.refresh()
        if self._cursor != old_cursor and visible.start <= old_cursor < visible.stop:
            self.call_after_refresh(self._reveal_cursor)
        if self._current_key() != old_key:
            self.post_message(self.Highlighted(self, self.current))

    def point_at(self, key: Hashable) -> None:
        """Move the cursor to the row with this key, if there is one."""
        self._move_to(self._position_of(key))

    def action_move(self, rows: int) -> None:
        self._move_to(self._cursor + rows)

    def action_page(self, pages: int) -> None:
        self._move_to(self._cursor + pages * self._page_size)

    def action_jump(self, position: int) -> None:
        self._move_to(position % max(1, len(self.rows)))

    def action_sort(self) -> None:
        cycle = [None, *(column for column, _width in self._fitted_columns() if column.order)]
        place = cycle.index(self._sorted_by) if self._sorted_by in cycle else 0
        self._sort_by(cycle[(place + 1) % len(cycle)])

    def action_copy(self) -> None:
        if self.current is not None:
            self.app.copy_to_clipboard(self.text_of(self.current))
            self.notify(_("Copied."), timeout=2)

    def text_of(self, row: RowT) -> str:
        """Return the text that copying the row puts on the clipboard."""
        return "\t".join(str(column.cell(row)).strip() for column in self._columns)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "sort" or any(column.order for column in self._columns)

    def action_select(self) -> None:
        if self.rows:
            self.post_message(self.Selected(self, self.current))

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None:
            return
        position = self.scroll_offset.y + offset.y - self._heading_height
        if offset.y < self._heading_height:
            self._sort_at(offset.x)
        elif position < len(self.rows):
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
            lines = self._empty_text.split("\n")
            line = y - max(0, self.size.height - len(lines)) // 2
            text = Content.styled(lines[line] if 0 <= line < len(lines) else "", "$foreground-muted")
            return self._draw(text.center(width, ellipsis=True), width, self.visual_style)
        if y < self._heading_height:
            headings = self._line(" ", self._heading)
            return self._draw(headings, width, self.get_visual_style("row-table--heading"))
        position = self.scroll_offset.y + y - self._heading_height
        if position >= len(self.rows):
            return Strip.blank(width, self.visual_style.rich_style)
        row, is_cursor = self.rows[position], position == self._cursor
        cache_key = (self._key(row), is_cursor, width)
        cached = self._strips.get(cache_key)
        if cached is None or cached[0] != row:
            content = self._line("▶" if is_cursor else " ", lambda column: column.cell(row))
            style = self.get_visual_style("row-table--cursor") if is_cursor else self.visual_style
            if is_cursor and self.has_focus and self.app.native_ansi_color:
                # No tint goes with every terminal's colours, and CSS cannot reverse a component.
                content, style = Content(content.plain), style + Style(reverse=True)
            self._strips.discard(cache_key)
            cached = self._strips[cache_key] = (row, self._draw(content, width, style))
        return cached[1]

    def _fitted_columns(self) -> list[tuple[Column[RowT], int]]:
        return fit_columns(self._columns, self.scrollable_content_region.width - GUTTER)

    def _heading(self, column: Column[RowT]) -> Content:
        return Content.styled(column.heading, "b u $text-primary" if column is self._sorted_by else "")

    def _sort_at(self, x: int) -> None:
        edge = GUTTER
        for column, width in self._fitted_columns():
            if edge <= x < edge + width and column.order:
                self._sort_by(None if column is self._sorted_by else column)
            edge += width + GAP

    def _sort_by(self, column: Column[RowT] | None) -> None:
        self._sorted_by = column
        self.show(list(self._unsorted), self._empty_text)
        self.refresh()

    def _line(self, marker: str, cell_of: Callable[[Column[RowT]], Content | str]) -> Content:
        cells = []
        for column, cell_width in self._fitted_columns():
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
        """Return where the row with this key is, or else the position nearest to the cursor."""
        nearest = max(0, min(self._cursor, len(self.rows) - 1))
        if not self.rows or key is None or self._key(self.rows[nearest]) == key:
            return nearest
        return next((at for at, row in enumerate(self.rows) if self._key(row) == key), nearest)

    def _move_to(self, position: int) -> None:
        before, self._cursor = self._cursor, max(0, min(position, len(self.rows) - 1))
        self._reveal_cursor()
        if self._cursor != before:
            for changed in (before, self._cursor):
                y = changed + self._heading_height - self.scroll_offset.y
                self.refresh(Region(0, y, self.size.width, 1))
            self.post_message(self.Highlighted(self, self.current))

    def _reveal_cursor(self) -> None:
        top = min(max(self.scroll_offset.y, self._cursor - self._page_size + 1), self._cursor)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
