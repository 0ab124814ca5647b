"""Every session, and the keys that switch the selected one."""

from typing import ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Resize

from dshsuite.contracts.session import title_of
from dshsuite.features.inbox.api import dismissed_roots, mark_unread
from dshsuite.features.queue.api import describe_queue
from dshsuite.features.routing.api import Mode, describe_mode, switch_tier
from dshsuite.i18n import _
from dshsuite_tui.base.top_bar import TopBar
from dshsuite_tui.views import VIEWS
from dshsuite_tui.views.sessions.details import PaneRow
from dshsuite_tui.views.sessions.listing import Choice, Listing
from dshsuite_tui.views.sessions.table import SessionTable
from dshsuite_tui.views.sessions.timeline import Timeline
from dshsuite_tui.views.starting.screen import StartingScreen
from dshsuite_tui.widgets.filter_bar import FILTER_BINDINGS, FilterBar
from dshsuite_tui.widgets.text import set_subtitle, set_title


def _mode_binding(key: str, mode: Mode, label: str) -> Binding:
    return Binding(
        key, f"switch('{mode}')", label, tooltip=f"{label}: {describe_mode(mode)}", id=f"mode.{mode}"
    )


class SessionsScreen(StartingScreen):
    HELP = _("A mode key switches the selected session at once, and {undo} takes it back.")
    DEMO_HINT = _("Scripted demo. Try . for what needs you, enter to read, n to start one.")
    AUTO_FOCUS = "SessionTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "full_stop",
            "next",
            _("inbox"),
            tooltip=_("go to the next session that needs you"),
            id="inbox.next",
        ),
        Binding("u", "toggle_unread", _("mark as read or unread"), show=False, id="inbox.toggle"),
        Binding("U", "read_all", _("mark all as read"), show=False, id="inbox.clear"),
        Binding("right_square_bracket", "turn(1)", _("more"), tooltip=_("next pane"), id="tab.next"),
        Binding("left_square_bracket", "turn(-1)", _("previous pane"), show=False, id="tab.previous"),
        Binding("space", "toggle_subagents", _("show or hide ended subagents"), show=False, id="subagents"),
        _mode_binding("s", "strong", _("strong")),
        _mode_binding("c", "cheap", _("cheap")),
        _mode_binding("a", "auto", _("auto")),
        _mode_binding("d", "delegated", _("delegated")),
        _mode_binding("o", "off", _("off")),
        *(
            Binding(
                view.key,
                f"push_view('{view.name}')",
                view.key_label or view.title,
                show=bool(view.key_label),
                tooltip=view.title,
                id=view.name,
            )
            for view in VIEWS
            if view.key
        ),
        *FILTER_BINDINGS,
    ]
    WRITING_ACTIONS = StartingScreen.WRITING_ACTIONS | {"switch", "toggle_unread", "read_all"}
    LEADING_KEYS = (
        *("answer", "resume", "inbox.next", "new", "message", "row.open", "stop", "tab.next", "filter"),
        *("mode.strong", "mode.cheap", "mode.auto", "changes", "search"),
    )

    table = getters.query_one(SessionTable)
    filter_bar = getters.query_one(FilterBar)
    details = getters.query_one(PaneRow)
    _is_starting = True
    _has_panes = False
    _listing: Listing | None = None
    _lists_all_subagents = False
    _awaited: str | None = None
    """A new session, to which the cursor moves once it is listed."""

    def compose_body(self) -> ComposeResult:
        yield FilterBar()
        yield SessionTable()
        yield PaneRow()

    def obstacles(self) -> dict[str, str]:
        found = super().obstacles()
        if not self.details.overflows:
            found["turn"] = _("Every pane is in view.")
        if not self.app.snapshot.sessions:
            found |= dict.fromkeys(("select", "turn"), _("No sessions yet."))
        if self.table.current is None:
            found["switch"] = _("There is no session to switch.")
        session, inbox = self.table.current, self.app.snapshot.inbox
        if not inbox or inbox == [session]:
            found["next"] = _("No other session needs you.")
        if not any(each.unread for each in inbox):
            found["read_all"] = _("Nothing is unread.")
        if session is None or session.state in ("working", "waiting") or session.parent:
            found["toggle_unread"] = _("Select a session whose turn has ended.")
        return found

    @on(FilterBar.Changed)
    def narrow(self) -> None:
        """Apply the filter. While it is being typed, the cursor is on the first match."""
        self.reload()
        if self.filter_bar.value.strip():
            self.table.action_jump(0)

    def reload(self) -> None:
        listing = self._list()
        set_title(self.table, listing.title(self.app.key_of("subagents", "space")))
        set_subtitle(self.table, describe_queue(self.control, self.app.key_of("queue", "Q")))
        self.details.display = bool(listing.sessions)
        # At the start, fresh rows replace the cached ones.
        self.table.show(listing.rows, self._empty_text(), stay_on_top=self._is_starting)
        if self._awaited in self.app.snapshot.by_id:
            session, self._awaited = self._awaited, None
            self.point_at(session)
        self._is_starting &= self.app.snapshot.indexing is not None
        self.show_selected()
        if self.app.snapshot.priced and not self._has_panes:
            self._has_panes = True
            self.call_next(self._add_panes)

    async def _add_panes(self) -> None:
        """Add the panes below the table. They are slow to import, so the first rows come before them."""
        from dshsuite_tui.views.now.pane import NowPane

        panes = [view.create_pane() for view in VIEWS if view.pane]
        await self.details.add_panes([NowPane(), *panes, Timeline()])
        self.follow_selection()

    @on(Resize)
    @on(SessionTable.Highlighted)
    def follow_selection(self) -> None:
        self.show_selected()
        self.show_keys()

    def show_selected(self) -> None:
        session = self.table.current
        self.app.selected = session.id if session else None
        with self.app.reporting_refusals():
            self.query_one(TopBar).show(self.app.snapshot)  # Its gauge follows the selection.
            self.details.show(session)

    def show_new(self, session: str) -> None:
        self._awaited = session
        self.reload_if_visible()

    def action_next(self) -> None:
        inbox = [session.id for session in self.app.snapshot.inbox]
        place = inbox.index(self.app.selected) + 1 if self.app.selected in inbox else 0
        self.point_at(inbox[place % len(inbox)])

    def point_at(self, session: str) -> None:
        """Move the cursor to a session, and clear a filter that hides it."""
        if all(row.id != session for row in self.table.rows):
            self.filter_bar.clear()
            self.reload()
        self.table.point_at(session)

    def action_toggle_unread(self) -> None:
        session = self.table.current
        if session and session.unread:
            self.app.mark_read(session)
        elif session:
            self.app.perform(lambda: mark_unread(self.control, session))

    def action_read_all(self) -> None:
        self.app.mark_read(*self.app.snapshot.inbox)

    def action_toggle_subagents(self) -> None:
        self._lists_all_subagents = not self._lists_all_subagents
        self.reload()

    def action_turn(self, panes: int) -> None:
        self.details.turn(panes)

    def action_switch(self, mode: Mode) -> None:
        from dshsuite.features.routing.api.quotes import price_of_switch  # Slow to import.

        session = self.table.current
        if session is None:
            return
        price = ""
        with self.app.reporting_refusals():
            price = price_of_switch(self.control, self.app.snapshot.sessions, session.scope, mode)
        title = title_of(self.app.root_of(session), 40)
        description = _("{title} is now {mode}", title=title, mode=_(mode))
        self.app.save(lambda: switch_tier(self.control, session.scope, mode), description, price)
        self.show_selected()

    @on(SessionTable.Selected)
    def open_conversation(self, event: SessionTable.Selected) -> None:
        from dshsuite_tui.views.conversation.screen import ConversationScreen

        self.app.push_screen(ConversationScreen(event.row))

    def action_push_view(self, name: str) -> None:
        view = next(view for view in VIEWS if view.name == name)
        self.app.push_screen(view.create_screen())

    def _list(self) -> Listing:
        """Return the sessions to show. They are chosen again only when something has changed."""
        snapshot, current = self.app.snapshot, self.table.current
        choice = Choice(
            self.filter_bar.value.strip(),
            dismissed_roots(self.control, snapshot.by_id),
            folds=not self._lists_all_subagents and len(snapshot.sessions) > self.app.size.height // 2,
            kept=current.id if current and current.depth else None,
        )
        if not (
            self._listing and self._listing.sessions is snapshot.sessions and self._listing.choice == choice
        ):
            self._listing = Listing(snapshot.sessions, choice, self.filter_bar.matches)
        return self._listing

    def _empty_text(self) -> str:
        if self.filter_bar.value.strip():
            return _("No session matches. {key} clears the filter.", key=self.app.key_of("back", "Esc"))
        if self.app.snapshot.indexing:
            return _("Reading DSH's logs…")
        return _(
            "No sessions yet.\nPress {key} to start one. Those that you start in DSH appear here too.",
            key=self.app.key_of("new", "n"),
        )
