"""A pane for a conversation of any length. Only the entries in view are laid out."""

import re
from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.message import Message
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from dshsuite.i18n import _
from dshsuite.logs.transcript import Entry
from dshsuite_tui.widgets.marks import MUTED

GUTTER = 2
WHEEL_LINES = 3
LINES_ABOVE_A_MATCH = 4


class Place(NamedTuple):
    """A line of an entry. There are no line numbers, as those would need every entry to be laid out."""

    entry: int
    line: int = 0


class Reader(Widget, can_focus=True):
    """With the cursor on the last line, it follows what is added."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {"reader--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", _("next row"), show=False, id="row.next"),
        Binding("up,k", "move(-1)", _("previous row"), show=False, id="row.previous"),
        Binding("pagedown", "page(1)", _("next page"), show=False, id="row.page-down"),
        Binding("pageup", "page(-1)", _("previous page"), show=False, id="row.page-up"),
        Binding("home,g", "first", _("first row"), show=False, id="row.first"),
        Binding("end,G", "last", _("last row"), show=False, id="row.last"),
    ]

    class Moved(Message):
        """The cursor is on another line."""

    def __init__(self, lay_out: Callable[[int, int], list[Content]]) -> None:
        """`lay_out` takes the position of an entry and a width, and returns at least one line."""
        super().__init__(classes="pane")
        self.auto_links = False
        self.entries: Sequence[Entry] = ()
        self.is_following = True
        self._lay_out = lay_out
        self._empty_text = ""
        self._marked: re.Pattern[str] | None = None
        self._top = self._cursor = Place(0)
        self._lines: LRUCache[int, list[Content]] = LRUCache(512)
        self._strips: LRUCache[tuple[Place, bool], Strip] = LRUCache(512)

    @property
    def position(self) -> int:
        """The position in `entries` of the one under the cursor."""
        return self._cursor.entry

    @property
    def current(self) -> Entry | None:
        return self.entries[self.position] if self.entries else None

    @property
    def _end(self) -> Place:
        last = max(0, len(self.entries) - 1)
        return Place(last, len(self._lines_of(last)) - 1)

    def show(self, entries: Sequence[Entry], empty: str, added_above: int = 0) -> None:
        """Replace the entries. The cursor stays on its own, unless it is at the very start."""
        if self._cursor != Place(0):
            self._cursor = Place(self._cursor.entry + added_above, self._cursor.line)
            self._top = Place(self._top.entry + added_above, self._top.line)
        self.entries, self._empty_text = entries, empty
        self.lay_out_again()

    def mark(self, text: str) -> None:
        """Highlight `text` wherever it occurs, in any letter case."""
        self._marked = re.compile(re.escape(text), re.IGNORECASE) if text else None
        self.lay_out_again()

    def lay_out_again(self) -> None:
        self._lines.clear()
        self._strips.clear()
        self._place(self._end if self.is_following else self._cursor, self._top)

    def point_at(self, position: int, *, at_match: bool = False) -> None:
        """Go to an entry's first line, or to its first line with the marked text."""
        lines = [line.plain for line in self._lines_of(position)]
        marked = (
            at for at, line in enumerate(lines) if at_match and self._marked and self._marked.search(line)
        )
        cursor = Place(position, next(marked, 0 if lines[0] else 1))
        self._move_to(cursor, self._moved(cursor, -LINES_ABOVE_A_MATCH if at_match else 0))

    def refold(self) -> None:
        """Show the current entry after it was opened or folded: from its first line, and as much as fits."""
        self.is_following = False
        self.lay_out_again()
        lines = self._lines_of(self.position)
        last = Place(self.position, len(lines) - 1)
        top = max(self._top, self._moved(last, 1 - self.size.height))
        self._move_to(Place(self.position, 0 if lines[0].plain else 1), top)

    def action_move(self, lines: int) -> None:
        self._move_to(self._moved(self._cursor, lines), self._top)

    def action_page(self, pages: int) -> None:
        self._scroll_by(pages * max(1, self.size.height - 1))

    def action_first(self) -> None:
        self._move_to(Place(0), Place(0))

    def action_last(self) -> None:
        self._move_to(self._end, self._top)

    def on_mouse_scroll_down(self) -> None:
        self._scroll_by(WHEEL_LINES)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_by(-WHEEL_LINES)

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None:
            self._move_to(self._moved(self._top, offset.y), self._top)
            if event.chain == 2:
                await self.run_action("screen.open")

    def on_resize(self) -> None:
        self.lay_out_again()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        if not self.entries:
            text = self._empty_text if y == self.size.height // 2 else ""
            return self._draw(Content.styled(text, MUTED).center(self.size.width, ellipsis=True), False)
        place = self._moved(self._top, y)
        if y and place == self._moved(self._top, y - 1):
            return Strip.blank(self.size.width, self.visual_style.rich_style)
        is_cursor = place == self._cursor
        if (place, is_cursor) not in self._strips:
            line = self._lines_of(place.entry)[place.line]
            if self._marked:
                line = line.highlight_regex(self._marked, style="reverse")
            self._strips[place, is_cursor] = self._draw(
                Content("▶ " if is_cursor else "  ") + line, is_cursor
            )
        return self._strips[place, is_cursor]

    def _draw(self, content: Content, is_cursor: bool) -> Strip:
        width = self.size.width
        style = self.get_visual_style("reader--cursor") if is_cursor else self.visual_style
        (strip,) = Visual.to_strips(
            self, content.truncate(width, pad=True), width, 1, style, apply_selection=False
        )
        return strip.adjust_cell_length(width, style.rich_style)

    def _lines_of(self, position: int) -> list[Content]:
        if position >= len(self.entries):
            return [Content()]
        if position not in self._lines:
            self._lines[position] = self._lay_out(position, max(20, self.size.width - GUTTER - 1))
        return self._lines[position]

    def _moved(self, start: Place, lines: int) -> Place:
        """Return the place that many lines further, or the first or last one."""
        last = max(0, len(self.entries) - 1)
        entry = min(start.entry, last)
        line = min(start.line, len(self._lines_of(entry)) - 1) + lines
        while line < 0 and entry > 0:
            entry -= 1
            line += len(self._lines_of(entry))
        while line >= len(self._lines_of(entry)) and entry < last:
            line -= len(self._lines_of(entry))
            entry += 1
        return Place(entry, max(0, min(line, len(self._lines_of(entry)) - 1)))

    def _scroll_by(self, lines: int) -> None:
        self._move_to(self._moved(self._cursor, lines), self._moved(self._top, lines))

    def _move_to(self, cursor: Place, top: Place) -> None:
        self._place(cursor, top)
        self.is_following = self._cursor == self._end
        self.post_message(self.Moved())

    def _place(self, cursor: Place, top: Place) -> None:
        """Set both, moving `top` as far as it takes to show the cursor and to fill the pane."""
        height = max(1, self.size.height)
        self._cursor = self._moved(cursor, 0)
        bottom = max(self._moved(min(top, self._cursor), height - 1), self._cursor)
        self._top = self._moved(bottom, 1 - height)
        self.refresh()
