"""The panel: its views, the data that they share, and how they act."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.reactive import var

from dshsuite.control import Control
from dshsuite.control.steering import attending, send
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.alerts import Announcer
from dshsuite_tui.appearance import ThemedApp
from dshsuite_tui.feed import Feed, Snapshot
from dshsuite_tui.screens import VIEWS
from dshsuite_tui.screens.dialogs import Confirm
from dshsuite_tui.screens.help import HelpScreen
from dshsuite_tui.screens.reply import ReplyScreen

if TYPE_CHECKING:
    from dshsuite.config.layered import Change
    from dshsuite.control.sessions import Session


LONGEST_TOAST = 160


class SuiteApp(ThemedApp):
    TITLE = "dshsuite"
    CSS_PATH = sorted(Path(__file__).with_name("styles").glob("*.tcss"))
    MODES: ClassVar = {view.name: view.create for view in VIEWS}
    DEFAULT_MODE = VIEWS[0].name
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(
                str(number), f"switch_mode('{view.name}')", view.title, show=False, id=f"view.{view.name}"
            )
            for number, view in enumerate(VIEWS, 1)
        ),
        Binding("z", "undo", _("undo"), id="undo"),
        Binding("I", "install", _("install into DSH"), show=False, id="install"),
        Binding("colon", "command_palette", _("commands"), id="palette"),
        Binding("question_mark", "help", _("help"), id="help"),
        Binding("q", "quit", _("quit"), id="quit"),
        Binding("ctrl+c", "quit", _("quit"), show=False, priority=True),
    ]

    snapshot: var[Snapshot] = var(Snapshot)
    selected: var[str | None] = var(None)
    """The id of the session that the user last pointed at, which other views follow."""

    class SnapshotTaken(Message):
        def __init__(self, snapshot: Snapshot) -> None:
            super().__init__()
            self.snapshot = snapshot

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, SuiteApp.SnapshotTaken)

    def __init__(self, control: Control, *, demo: bool = False) -> None:
        super().__init__(control)
        self.demo = demo
        self.feed = Feed(control, lambda snapshot: self.post_message(self.SnapshotTaken(snapshot)))
        self._undo_stack: list[tuple[Change, str]] = []
        self._announcer = Announcer(self)
        self.unsent: dict[str, str] = {}
        """By session: a message that could not be delivered, for the next try."""

    @property
    def selected_session(self) -> "Session | None":
        return self.snapshot.by_id.get(self.selected or "")

    def on_mount(self) -> None:
        self._run_feed()

    def on_unmount(self) -> None:
        self.feed.stop()
        self._announcer.close()

    def on_suite_app_snapshot_taken(self, message: SnapshotTaken) -> None:
        self.snapshot = message.snapshot
        with self.reporting_refusals():
            self._announcer.observe(message.snapshot)

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    def tell(self, text: str) -> None:
        self.notify(printable(text), markup=False, timeout=3)

    def warn(self, text: str) -> None:
        self.notify(printable(text), markup=False, severity="error", timeout=8)

    @contextmanager
    def reporting_refusals(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, OSError, sqlite3.Error) as error:
            self.warn(str(error))

    def save(self, edit: "Callable[[], Change]", description: str) -> None:
        """Make an edit to the settings, say so, and let `z` undo it."""
        with self.reporting_refusals():
            self.control.require_writable()
            self._undo_stack.append((edit(), description))
            self.feed.hurry()
            self.clear_notifications()
            self.tell(description)

    @work(thread=True, group="requests")
    def perform(self, action: Callable[[], str | None]) -> None:
        """Run an action that waits for an engine or a process, and show what it returns."""
        with self.reporting_refusals():
            if reply := action():
                self.tell(reply)
        self.feed.hurry()

    def send(self, session: "Session", text: str) -> None:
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

    def confirm(self, question: str, verb: str, action: Callable[[], object]) -> None:
        """Call `action` if the user agrees."""

        def answered(agreed: bool | None) -> None:
            if agreed:
                action()

        self.push_screen(Confirm(question, verb), answered)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (self.control.readonly and action in ("undo", "install"))

    def action_command_palette(self) -> None:
        from dshsuite_tui.palette import Palette

        if not self.screen.is_modal:
            self.push_screen(Palette(self.selected_session))

    def action_help(self) -> None:
        self.push_screen(HelpScreen(list(self.screen.active_bindings.values())))

    def action_install(self) -> None:
        def add_adapter() -> str:
            from dshsuite.control.install import install  # Slow to import, and rarely needed.

            install(self.control)
            return _("Installed. A running web profile loads it by itself; restart any other DSH.")

        path = self.control.home.patch_file
        question = _("Add dshsuite to {path}? Sessions will be routed by tier.", path=path)
        self.confirm(question, _("Install"), lambda: self.perform(add_adapter))

    def action_undo(self) -> None:
        if not self._undo_stack:
            self.tell(_("Nothing to undo."))
            return
        with self.reporting_refusals():
            change, description = self._undo_stack[-1]
            self.control.config.undo(change)
            self._undo_stack.pop()
            self.feed.hurry()
            self.clear_notifications()
            self.tell(_("Undone: {description}", description=description))

    def _show_reply(self, command: str, reply: str) -> None:
        self.push_screen(ReplyScreen(command, reply))

    @work(thread=True, group="feed")
    def _run_feed(self) -> None:
        with self.reporting_refusals(), attending(self.control):
            self.feed.run()
