"""One session's conversation: live, searchable, of any length, and with a box to reply in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import ClassVar

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.worker import get_current_worker

from dshsuite.client.conversation import TurnBills
from dshsuite.contracts.session import Session, state_label, title_of
from dshsuite.i18n import _, ngettext
from dshsuite.logs.transcript import Entry, ToolUse, Transcript, TurnHeading, Utterance
from dshsuite.pricing.money import format_cost
from dshsuite_tui.views.conversation.entries import MESSAGES, call_lines, heading_line, utterance_lines
from dshsuite_tui.views.conversation.reader import Reader
from dshsuite_tui.views.conversation.reply import ReplyBox
from dshsuite_tui.views.now.activity import Activity
from dshsuite_tui.views.starting.screen import ForkingScreen
from dshsuite_tui.widgets.filter_bar import FilterBar
from dshsuite_tui.widgets.text import set_subtitle, set_title

FOLLOW_SECONDS = 0.3


class ConversationScreen(ForkingScreen):
    HELP = _(
        "On its last line the conversation follows the session. "
        "{open} unfolds a call or reasoning, shows a message as it was typed, and opens a subagent."
    )
    AUTO_FOCUS = "Reader"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", _("back"), id="back"),
        Binding(
            "enter", "open", _("unfold"), tooltip=_("unfold or fold, or open the subagent"), id="row.open"
        ),
        Binding("left_square_bracket", "turn(-1)", _("turns"), tooltip=_("previous turn"), id="tab.previous"),
        Binding("right_square_bracket", "turn(1)", _("next turn"), show=False, id="tab.next"),
        Binding("slash", "filter", _("search"), tooltip=_("search this session"), id="filter"),
        Binding("n", "match(1)", _("next match"), id="match.next"),
        Binding("N", "match(-1)", _("previous match"), show=False, id="match.previous"),
        Binding("y", "copy", _("copy"), tooltip=_("copy the whole entry"), id="copy"),
    ]

    LEADING_KEYS = ("answer", "message", "stop")

    activity = getters.query_one(Activity)
    reader = getters.query_one(Reader)
    reply_box = getters.query_one(ReplyBox)

    def __init__(self, session: Session, seq: int | None = None, query: str = "") -> None:
        """Open at the end, or at the event `seq` with `query` marked."""
        super().__init__()
        self._session = session
        self._wanted_seq = seq
        self._query = query
        self._transcript = Transcript(session.folder or "")
        self._bills = TurnBills(self.control, session.id)
        self._is_reading = True
        self._shown_sessions: object = None
        self._entries_seen = 0
        self._opened: set[int] = set()
        self._matches: list[int] = []
        self._opened_match: int | None = None
        """The entry that is open only while it is the current match."""

    @property
    def turn_in_view(self) -> int | None:
        return self.reader.current.turn if self.reader.current else None

    def compose_body(self) -> ComposeResult:
        yield FilterBar(_("search this session"))
        yield Reader(self._lay_out)
        yield Activity(with_history=False)
        yield ReplyBox(self._session.id)

    def obstacles(self) -> dict[str, str]:
        found = super().obstacles()
        if not self._query:
            found["match"] = _("Search with {key} first.", key=self.app.key_of("filter", "/"))
        return found

    def on_mount(self) -> None:
        ending = self._transcript.ending() if self._wanted_seq is None else []
        self.reader.show(ending, _("Reading DSH's logs…"))
        self.call_after_refresh(self._read)  # Reading the rest would hold up the first picture.
        self.set_interval(FOLLOW_SECONDS, self._follow)

    def reload(self) -> None:
        self._session = session = self.app.snapshot.by_id.get(self._session.id, self._session)
        self.app.selected = session.id
        cost = format_cost(session.cost, session.unpriced, session.currency)
        path = [_("Sessions"), *([self.app.name_of(session.parent, 20)] if session.parent else [])]
        title = " › ".join([*path, title_of(session, 40)])
        check = [_("check: {word}", word=session.shown_check.word)] if session.shown_check else []
        set_title(self.reader, " · ".join([title, state_label(session.state), *check, cost]))
        self.activity.display = session.state in ("working", "waiting")
        self.activity.set_class(session.state == "waiting", "-waiting")
        self.activity.show(session if self.activity.display else None)
        self.app.mark_read(session)
        self.reply_box.show(self.all_obstacles().get("message"))
        self._read_on()

    def _follow(self) -> None:
        if self.is_current and self._session.is_open:
            self._read_on()

    def _read_on(self) -> None:
        if not self._is_reading:
            self._is_reading, self._transcript.folder = True, self._session.folder or ""
            self._read()

    @work(thread=True, group="conversation")
    def _read(self) -> None:
        self.call_later(self._show, self._transcript.catch_up())

    def _show(self, has_grown: bool) -> None:
        self._is_reading = False
        if not has_grown and self._shown_sessions is self.app.snapshot.sessions:
            return
        added_above = 0
        if self._shown_sessions is None and self.reader.entries:  # So far only the ending was shown.
            added_above = (
                self._transcript.position_of(self.reader.entries[-1].seq) + 1 - len(self.reader.entries)
            )
            self._opened = {position + added_above for position in self._opened}
            self._entries_seen += added_above
        self._shown_sessions = self.app.snapshot.sessions
        entries = [*self._transcript.entries, *self._transcript.queued]
        empty = str(self._session.remark or _("Nothing has been said yet."))
        self.reader.show(entries, empty, added_above)
        if self._wanted_seq is not None and entries:
            self.reader.mark(self._query)
            self._reveal(self._transcript.position_of(self._wanted_seq, self._query))
            self._wanted_seq, self._entries_seen = None, len(entries)
        if self._query and has_grown:
            self._search(entries, self._query, then_jump=False)
        self.show_notes()

    def _lay_out(self, position: int, width: int) -> list[Content]:
        entries = self.reader.entries
        entry, is_open = entries[position], position in self._opened or position == self._opened_match
        match entry:
            case TurnHeading():
                lines = [heading_line(self._bills.describe(entry), width)]
            case ToolUse():
                lines = call_lines(entry, self._child_of(entry), width, is_open, self._query)
            case Utterance():
                lines = list(utterance_lines(entry, width, is_open, self._query)) or [Content(" ")]
        is_apart = position and (_is_message(entry) or _is_message(entries[position - 1]))
        return [Content(), *lines] if is_apart or (position and isinstance(entry, TurnHeading)) else lines

    def _child_of(self, entry: Entry | None) -> Session | None:
        return self.app.snapshot.by_id.get(entry.child or "") if isinstance(entry, ToolUse) else None

    @on(Reader.Moved)
    def show_notes(self) -> None:
        """Say below the conversation where the cursor is, and count the matches and the unseen entries."""
        reader, turns, notes = self.reader, self._transcript.turns, []
        if self._transcript.is_damaged:
            notes.append(_("the rest of the log is damaged"))
        if self._query:
            count, text = len(self._matches), self._query[:20]
            notes.append(ngettext("{count} match for {text}", "{count} matches for {text}", count, text=text))
        if reader.is_following:
            self._entries_seen = len(reader.entries)
        unseen = len(reader.entries) - self._entries_seen
        if unseen > 0:
            notes.append(_("{count} new; {key} follows", key=self.app.key_of("row.last", "G"), count=unseen))
        if reader.current and turns and self._shown_sessions is not None:
            notes.append(_("turn {number} of {count}", number=reader.current.turn or 1, count=turns[-1].turn))
        set_subtitle(reader, " · ".join(notes))

    def action_back(self) -> None:
        if self.query_one(FilterBar).value:
            self.action_clear_filter()
        else:
            self.app.pop_screen()

    def action_open(self) -> None:
        child, position = self._child_of(self.reader.current), self.reader.position
        if child:
            self.app.push_screen(ConversationScreen(child))
            return
        if position == self._opened_match:
            self._opened_match = None
        else:
            self._opened ^= {position}
        self.reader.refold()

    def action_turn(self, direction: int) -> None:
        entries, here = self.reader.entries, self.reader.position
        ahead = range(here + 1, len(entries)) if direction > 0 else reversed(range(here))
        heading = next((at for at in ahead if isinstance(entries[at], TurnHeading)), None)
        if heading is not None:
            self.reader.point_at(heading)
        elif direction > 0:
            self.reader.action_last()

    def action_copy(self) -> None:
        if self.reader.current and self.reader.current.text:
            self.app.copy_to_clipboard(self.reader.current.text)
            self.app.tell(_("Copied."))

    def action_message(self) -> None:
        self.set_focus(self.reply_box)

    @on(ReplyBox.Submitted)
    def send_reply(self, event: ReplyBox.Submitted) -> None:
        self.app.send(self._session, event.text)
        self.reader.action_last()

    @on(FilterBar.Changed)
    def start_search(self, event: FilterBar.Changed) -> None:
        if event.value or self._wanted_seq is None:
            self._search(self.reader.entries, event.value, then_jump=True)

    @work(thread=True, exclusive=True, group="search")
    def _search(self, entries: Sequence[Entry], query: str, *, then_jump: bool) -> None:
        worker, wanted = get_current_worker(), query.lower()
        numbered = enumerate(entries if query else ())
        matches = [at for at, entry in numbered if not worker.is_cancelled and wanted in entry.text.lower()]
        if not worker.is_cancelled:
            self.call_later(self._show_matches, query, matches, then_jump)

    def _show_matches(self, query: str, matches: list[int], then_jump: bool) -> None:
        """Take in the matches, and jump to the nearest at or above the cursor."""
        self._query, self._matches = query, matches
        self.reader.mark(query)
        if then_jump and matches:
            self._reveal(matches[max(0, bisect_right(matches, self.reader.position) - 1)])
        self.show_notes()
        self.show_keys()

    def action_match(self, direction: int) -> None:
        if self._matches:
            after = bisect_right(self._matches, self.reader.position)
            before = bisect_left(self._matches, self.reader.position) - 1
            self._reveal(self._matches[(after if direction > 0 else before) % len(self._matches)])

    def _reveal(self, position: int) -> None:
        """Go to an entry, and unfold it unless it shows the query as it is."""
        entry, wanted = self.reader.entries[position], self._query.lower()
        self._opened_match = None
        shown = self._lay_out(position, self.reader.size.width)
        is_in_sight = any(wanted in line.plain.lower() for line in shown) if wanted else _is_message(entry)
        if wanted in entry.text.lower() and not is_in_sight:
            self._opened_match = position
        self.reader.lay_out_again()
        self.reader.point_at(position, at_match=True)


def _is_message(entry: Entry) -> bool:
    return isinstance(entry, Utterance) and entry.kind in MESSAGES
