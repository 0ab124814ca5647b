"""One session in full: live, searchable, and of any length."""

import re
import time
from bisect import bisect_left, bisect_right
from datetime import datetime
from operator import attrgetter
from typing import ClassVar

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.worker import get_current_worker

from dshsuite.contracts.session import Session, state_label, title_of
from dshsuite.i18n import _, ngettext
from dshsuite.logs.transcript import Kind, Transcript, TranscriptEntry
from dshsuite.text import printable
from dshsuite_tui.views.steering.screen import SteeringScreen
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Scroll, Text, set_subtitle, set_title

BATCH_SECONDS = 0.25
SHOWN_CHARACTERS = 12_000

_KINDS: dict[Kind, tuple[str, str]] = {
    "user": (_("you"), "b $text-primary"),
    "context": (_("context"), MUTED),
    "assistant": (_("agent"), "b"),
    "thinking": (_("thinking"), MUTED),
    "call": (_("call"), "$text-secondary"),
    "result": (_("result"), MUTED),
    "failure": (_("failure"), "$text-error"),
    "route": (_("route"), "$text-accent"),
    "child": (_("subagent"), "$text-accent"),
    "todo": (_("to-do"), "$text-success"),
}
_TODO_MARKS = {"completed": ("✓ ", "$text-success"), "in_progress": ("▶ ", "$text-primary")}


def _preview(entry: TranscriptEntry) -> Content:
    _name, style = _KINDS[entry.kind]
    return Content.styled(entry.preview, style.removeprefix("b"))  # The kind's colour, but never bold.


_COLUMNS: list[Column[TranscriptEntry]] = [
    Column("", lambda entry: Content.styled(f"{datetime.fromtimestamp(entry.at):%H:%M:%S}", MUTED), 8),
    Column("", lambda entry: Content.styled(*_KINDS[entry.kind]), 8),
    Column("", _preview, 20, grow=1),
]


class TranscriptScreen(SteeringScreen):
    HELP = _("On its last row the transcript follows the session. {open} on a subagent opens that one.")
    AUTO_FOCUS = "RowTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", _("back"), id="back"),
        Binding("slash", "search", _("search"), tooltip=_("search this session"), id="filter"),
        Binding("n", "match(1)", _("next match"), id="match.next"),
        Binding("N", "match(-1)", _("previous match"), show=False, id="match.previous"),
        Binding("y", "copy", _("copy"), tooltip=_("copy the whole entry"), id="copy", priority=True),
    ]

    table: getters.query_one[RowTable[TranscriptEntry]] = getters.query_one(RowTable)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._transcript: Transcript | None = None
        self._is_reading = False
        self._rows_seen = 0
        self._query = ""
        self._matches: list[int] = []

    @property
    def _is_following(self) -> bool:
        """Whether the cursor is on the last row, and so moves on with new entries."""
        return not self.table.rows or self.table.current is self.table.rows[-1]

    def compose_body(self) -> ComposeResult:
        yield RowTable(_COLUMNS, attrgetter("number"), classes="pane")
        with Horizontal(id="below"):
            with Scroll(id="entry", classes="pane"):
                yield Text()
            with Scroll(id="todos", classes="pane") as todos:
                todos.border_title = _("To-do")
                yield Text()

    def obstacles(self) -> dict[str, str]:
        found = super().obstacles()
        if not self._query:
            found["match"] = _("Search with {key} first.", key=self.app.key_of("filter", "/"))
        return found

    def on_mount(self) -> None:
        self.set_interval(1, self.reload_if_visible)

    def reload(self) -> None:
        self._session = self.app.snapshot.by_id.get(self._session.id, self._session)
        self.app.selected = self._session.id
        state = state_label(self._session.state)
        set_title(self.table, f"{_('Sessions')} › {title_of(self._session)} · {state}")
        if self._session.folder and not self._is_reading:
            self._transcript = self._transcript or Transcript(self._session.folder)
            self._is_reading = True
            self._read(self._transcript)

    @work(thread=True, group="transcript")
    def _read(self, transcript: Transcript) -> None:
        worker, shown_at = get_current_worker(), time.monotonic()
        for _batch in transcript.catch_up():
            if worker.is_cancelled:
                return
            if time.monotonic() - shown_at > BATCH_SECONDS:
                shown_at = time.monotonic()
                self.call_later(self._show, transcript)
        self._is_reading = False
        self.call_later(self._show, transcript)

    def _show(self, transcript: Transcript) -> None:
        table = self.table
        was_following = self._is_following
        if len(transcript.entries) != len(table.rows) or not table.rows:
            table.show(list(transcript.entries), _("Nothing has been said yet."))
            if was_following:
                table.action_jump(-1)
        todos = self.query_one("#todos")
        todos.display = bool(transcript.todos)
        lines = (
            Content.assemble(_TODO_MARKS.get(todo.status, "○ "), todo.content) for todo in transcript.todos
        )
        todos.query_one(Text).show(Content("\n").join(lines))
        self._show_notes()

    def _show_notes(self) -> None:
        """Say below the table whether the log is damaged, and count the matches and the unseen entries."""
        notes = []
        if self._transcript and self._transcript.problem:
            notes.append(_("the rest of the log is damaged"))
        if self._query:
            count, text = len(self._matches), self._query
            notes.append(ngettext("{count} match for {text}", "{count} matches for {text}", count, text=text))
        if self._is_following:
            self._rows_seen = len(self.table.rows)
        unseen = len(self.table.rows) - self._rows_seen
        if unseen > 0:
            notes.append(_("{count} new; {key} follows", key=self.app.key_of("row.last", "G"), count=unseen))
        set_subtitle(self.table, " · ".join(notes))

    @on(RowTable.Highlighted)
    def show_entry(self) -> None:
        """Show the entry under the cursor, starting near the first match if there is one."""
        entry = self.table.current
        if not entry or not self._transcript:
            return
        text, pane = self._transcript.text_of(entry), self.query_one("#entry", Scroll)
        pattern = re.compile(re.escape(self._query), re.IGNORECASE)
        match = pattern.search(text) if self._query else None
        start = text.rfind("\n", 0, match.start()) + 1 if match else 0
        if match and match.start() - start > 200:
            start = match.start() - 100
        content = Content(printable(text[start : start + SHOWN_CHARACTERS]))
        if match:
            content = content.highlight_regex(pattern, style="reverse")
        title = _KINDS[entry.kind][0]
        if len(text) > SHOWN_CHARACTERS or start > 0:
            title = _("{kind}, in part; {key} copies all", kind=title, key=self.app.key_of("copy", "y"))
        set_title(pane, title)
        pane.query_one(Text).show(content)
        pane.scroll_home(animate=False)
        self._show_notes()

    @on(RowTable.Selected)
    def open_entry(self, event: RowTable.Selected) -> None:
        children = self._transcript.children if self._transcript else {}
        child = self.app.snapshot.by_id.get(children.get(event.row.number, ""))
        if child:
            self.app.push_screen(TranscriptScreen(child))
        else:
            self.query_one("#entry").focus()

    def action_search(self) -> None:
        self.app.ask(_("Search this session"), self._start_search, self._query)

    def _start_search(self, query: str) -> None:
        if self._transcript:
            self._search(self._transcript, query)

    @work(thread=True, exclusive=True, group="search")
    def _search(self, transcript: Transcript, query: str) -> None:
        worker = get_current_worker()
        matches = transcript.search(query, lambda: worker.is_cancelled) if query else []
        if not worker.is_cancelled:
            self.call_later(self._show_matches, query, matches)

    def _show_matches(self, query: str, matches: list[int]) -> None:
        self._query, self._matches = query, matches
        self.action_match(1)

    def action_match(self, direction: int) -> None:
        entry = self.table.current
        if self._matches and entry:
            after = bisect_right(self._matches, entry.number)
            before = bisect_left(self._matches, entry.number) - 1
            self.table.point_at(self._matches[(after if direction > 0 else before) % len(self._matches)])
        self.show_entry()
        self.show_keys()

    def action_copy(self) -> None:
        if self.table.current and self._transcript:
            self.app.copy_to_clipboard(self._transcript.text_of(self.table.current))
            self.app.tell(_("Copied."))
