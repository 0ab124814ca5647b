"""What the app offers its views: the current data, the selected session, and ways to act and to ask."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import ClassVar

from textual import on, work
from textual.message import Message
from textual.reactive import var

from dshsuite.client import HomeControl
from dshsuite.config.scope import DEFAULT, Change, Scope
from dshsuite.contracts.session import Session, short_id, title_of
from dshsuite.errors import Refusal
from dshsuite.features.inbox.api import mark_read
from dshsuite.features.steering.api import attending, send
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.alerts import Announcer
from dshsuite_tui.appearance import ThemedApp
from dshsuite_tui.feed import Feed, Snapshot
from dshsuite_tui.widgets.dialogs import AskText, Confirm, ReplyScreen

LONGEST_TOAST = 160


class BaseApp(ThemedApp):
    """The app as views see it. `SuiteApp` adds the views themselves and the keys that work everywhere."""

    TAB_TITLES: ClassVar[Mapping[str, str]] = {}
    """The labels in the top bar, by the name of their view."""

    snapshot: var[Snapshot] = var(Snapshot)
    selected: var[str | None] = var(None)
    """The id of the session that the user last pointed at, which other views follow."""

    class SnapshotTaken(Message):
        """The feed has new data. A newer message replaces one that is still queued."""

        def __init__(self, snapshot: Snapshot) -> None:
            super().__init__()
            self.snapshot = snapshot

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, BaseApp.SnapshotTaken)

    def __init__(self, control: HomeControl, *, demo: bool = False, locks: set[int] | None = None) -> None:
        super().__init__(control)
        self.demo = demo
        self.feed = Feed(control, lambda snapshot: self.post_message(self.SnapshotTaken(snapshot)), locks)
        self._undo_stack: list[tuple[Change, str]] = []
        self._announcer = Announcer(control, self.notify, self.write_to_terminal)
        self.unsent: dict[str, str] = {}
        """Messages that could not be delivered, by session id, kept for the next try."""

    @property
    def selected_session(self) -> Session | None:
        return self.snapshot.by_id.get(self.selected or "")

    @property
    def selected_root(self) -> Session | None:
        """The selected session, or the top-level one that it works for."""
        session = self.selected_session
        return session and self.root_of(session)

    @property
    def selected_scope(self) -> Scope:
        session = self.selected_session
        return session.scope if session else DEFAULT

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_stack)

    def root_of(self, session: Session) -> Session:
        """Return the top-level session that a subagent works for, or else the session itself."""
        return self.snapshot.by_id.get(session.root, session)

    def name_of(self, id: str, limit: int = 200) -> str:
        """Return a session's title, or a short id if it has none or its log is gone."""
        session = self.snapshot.by_id.get(id)
        return title_of(session, limit) if session else short_id(id)

    def on_load(self) -> None:
        with self.reporting_refusals():
            self.snapshot = self.feed.recall()

    def on_ready(self) -> None:
        self._run_feed()

    def on_unmount(self) -> None:
        self.feed.stop()
        self._announcer.close()

    @on(SnapshotTaken)
    def adopt_snapshot(self, message: SnapshotTaken) -> None:
        self.snapshot = message.snapshot
        with self.reporting_refusals():
            self._announcer.observe(message.snapshot)

    def clear_selection(self) -> None:
        if self.screen_stack:  # An input that mounts while the app closes calls this.
            super().clear_selection()

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    def tell(self, text: str) -> None:
        """Show plain text in a short toast."""
        self.notify(printable(text), markup=False, timeout=3)

    def warn(self, text: str) -> None:
        """Show plain text in an error toast."""
        self.notify(printable(text), markup=False, severity="error", timeout=8)

    @contextmanager
    def reporting_refusals(self) -> Iterator[None]:
        """Turn a refusal, or a failure of a file or the database, into an error toast."""
        try:
            yield
        except (Refusal, OSError, sqlite3.Error) as error:
            self.warn(str(error))

    def save(self, edit: Callable[[], Change], description: str, remark: str = "") -> bool:
        """Edit the settings, say so, and keep the change for undo. Return whether it was made."""
        with self.reporting_refusals():
            self.control.require_writable()
            self._undo_stack.append((edit(), description))
            self._announce_change(description, remark)
            return True
        return False

    @work(thread=True, group="requests")
    def perform(self, action: Callable[[], str | None]) -> None:
        """Run a slow action in a thread, and show the text that it returns."""
        with self.reporting_refusals():
            reply = action()
            if reply:
                self.tell(reply)
        self.feed.hurry()

    def send(self, session: Session, text: str) -> None:
        """Send a message or a slash command, and show the reply."""

        def deliver() -> str | None:
            try:
                reply = send(self.control, session, text)
            except Exception:
                self.unsent[session.id] = text
                raise
            if len(reply) <= LONGEST_TOAST and "\n" not in reply:
                return reply
            self.call_later(self._show_reply, text, reply)
            return None

        self.perform(deliver)

    def mark_read(self, *sessions: Session) -> None:
        """Take sessions out of the inbox. A view that shows a conversation calls this on every change."""
        if any(session.unread for session in sessions) and not self.control.readonly:
            self.perform(lambda: mark_read(self.control, sessions))

    def confirm(self, question: str, verb: str, action: Callable[[], object]) -> None:
        """Call `action` if the user agrees."""

        def answered(agreed: bool | None) -> None:
            if agreed:
                action()

        self.push_screen(Confirm(question, verb), answered)

    def ask(
        self, question: str, then: Callable[[str], object], value: str = "", placeholder: str = ""
    ) -> None:
        """Call `then` with the line that the user types, unless they cancel."""

        def answered(text: str | None) -> None:
            if text is not None:
                with self.reporting_refusals():
                    then(text)

        self.push_screen(AskText(question, value, placeholder), answered)

    def action_open_view(self, name: str) -> None:
        """Switch to a view. If it is open already, go back to its first screen."""
        while name == self.current_mode and len(self.screen_stack) > 1:
            self.pop_screen()
        self.switch_mode(name)

    def action_undo(self) -> None:
        change, description = self._undo_stack[-1]
        self.control.config.undo(change)
        self._undo_stack.pop()
        self._announce_change(_("Undone: {description}", description=description))

    def _announce_change(self, description: str, remark: str = "") -> None:
        self.feed.hurry()
        self.clear_notifications()
        self.tell(f"{description}\n{remark}".rstrip())
        self.follow_preferences()

    def _show_reply(self, command: str, reply: str) -> None:
        self.push_screen(ReplyScreen(command, reply))

    @work(thread=True, group="feed")
    def _run_feed(self) -> None:
        with self.reporting_refusals(), ExitStack() as attendance:
            with self.reporting_refusals():  # Keep watching even if this write fails, as on a full disk.
                attendance.enter_context(attending(self.control))
            self.feed.run()
