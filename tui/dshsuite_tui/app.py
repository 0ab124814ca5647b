"""The panel: its views, the data that they share, and how they act."""

import gc
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen

from dshsuite.client import HomeControl
from dshsuite.config.scope import DEFAULT, Scope
from dshsuite.contracts.session import Session, short_id, title_of
from dshsuite.errors import Refusal
from dshsuite.features.steering.api import attending, send
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.alerts import Announcer
from dshsuite_tui.appearance import ThemedApp
from dshsuite_tui.feed import Feed, Snapshot
from dshsuite_tui.views import VIEWS
from dshsuite_tui.widgets.table import RowTable

if TYPE_CHECKING:
    from dshsuite.config.layered import Change

LONGEST_TOAST = 160
ALLOCATIONS_PER_COLLECTION = 10_000
"""With Python's default, drawing sets off a full collection every few keys."""


class SuiteApp(ThemedApp):
    TITLE = "dshsuite"
    CSS_PATH = sorted(Path(__file__).parent.rglob("*.tcss"), reverse=True)
    MODES: ClassVar = {view.name: view.create for view in VIEWS}
    DEFAULT_MODE = VIEWS[0].name
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (100, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(
                str(number),
                f"open_view('{view.name}')",
                _("go to {view}", view=view.title),
                show=False,
                id=f"view.{view.name}",
            )
            for number, view in enumerate(VIEWS, 1)
        ),
        Binding("z", "undo", _("undo"), tooltip=_("undo the last change of a setting"), id="undo"),
        Binding("I", "install", _("install into DSH"), show=False, id="install"),
        Binding("W", "setup", _("set up step by step"), show=False, id="setup"),
        Binding("colon", "command_palette", _("commands"), tooltip=_("find an action by name"), id="palette"),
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

    def __init__(
        self,
        control: HomeControl,
        *,
        demo: bool = False,
        first_run: bool = False,
        locks: set[int] | None = None,
    ) -> None:
        super().__init__(control)
        self.demo = demo
        self._is_first_run = first_run
        self.feed = Feed(control, lambda snapshot: self.post_message(self.SnapshotTaken(snapshot)), locks)
        self._undo_stack: list[tuple[Change, str]] = []
        self._announcer = Announcer(self)
        self.unsent: dict[str, str] = {}
        """By session: a message that could not be delivered, for the next try."""

    @property
    def selected_session(self) -> Session | None:
        return self.snapshot.by_id.get(self.selected or "")

    @property
    def selected_scope(self) -> Scope:
        session = self.selected_session
        return session.scope if session else DEFAULT

    def root_of(self, session: Session) -> Session:
        """The session that a subagent works for, which holds its settings."""
        return self.snapshot.by_id.get(session.scope.session or "", session)

    def name_of(self, id: str, limit: int = 200) -> str:
        """A session's title, or a short id if it has none or its log is gone."""
        session = self.snapshot.by_id.get(id)
        return title_of(session, limit) if session else short_id(id)

    def on_load(self) -> None:
        with self.reporting_refusals():
            self.snapshot = self.feed.recall()

    def on_ready(self) -> None:
        gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
        if not gc.isenabled():  # By the launcher, until now.
            gc.freeze()
            gc.enable()
        self._run_feed()

    def on_mount(self) -> None:
        if self._is_first_run:
            self.action_setup()

    def on_unmount(self) -> None:
        self.feed.stop()
        self._announcer.close()

    def on_suite_app_snapshot_taken(self, message: SnapshotTaken) -> None:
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
        self.notify(printable(text), markup=False, timeout=3)

    def warn(self, text: str) -> None:
        self.notify(printable(text), markup=False, severity="error", timeout=8)

    @contextmanager
    def reporting_refusals(self) -> Iterator[None]:
        try:
            yield
        except (Refusal, OSError, sqlite3.Error) as error:
            self.warn(str(error))

    def save(self, edit: "Callable[[], Change]", description: str, remark: str = "") -> bool:
        """Make an edit to the settings, say so, and let `z` undo it. Returns whether it was made."""
        with self.reporting_refusals():
            self.control.require_writable()
            self._undo_stack.append((edit(), description))
            self._announce_change(description, remark)
            return True
        return False

    @work(thread=True, group="requests")
    def perform(self, action: Callable[[], str | None]) -> None:
        """Run an action that waits for an engine or a process, and show what it returns."""
        with self.reporting_refusals():
            if reply := action():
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

    def confirm(self, question: str, verb: str, action: Callable[[], object]) -> None:
        """Call `action` if the user agrees."""
        from dshsuite_tui.widgets.dialogs import Confirm

        def answered(agreed: bool | None) -> None:
            if agreed:
                action()

        self.push_screen(Confirm(question, verb), answered)

    def ask(
        self, question: str, then: Callable[[str], object], value: str = "", placeholder: str = ""
    ) -> None:
        """Call `then` with the line that the user types, unless they cancel."""
        from dshsuite_tui.widgets.dialogs import AskText

        def answered(text: str | None) -> None:
            if text is not None:
                with self.reporting_refusals():
                    then(text)

        self.push_screen(AskText(question, value, placeholder), answered)

    def obstacles(self) -> dict[str, str]:
        """By action of the current view: why it cannot be used now."""
        from dshsuite_tui.widgets.screen import SuiteScreen  # It imports this module.

        view = next(screen for screen in reversed(self.screen_stack) if isinstance(screen, SuiteScreen))
        found = {} if self._undo_stack else {"undo": _("Nothing to undo.")}
        with self.reporting_refusals():
            found |= view.obstacles()
        try:
            self.control.require_writable()
        except Refusal as refusal:
            found |= dict.fromkeys({*view.WRITING_ACTIONS, "undo", "install"}, str(refusal))
        return found

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Every key, click and palette entry comes through here, so none is refused in silence."""
        owner = default_namespace or self
        if (
            isinstance(action, str)
            and isinstance(owner, App | Screen | RowTable)
            and not self.screen.is_modal
        ):
            name = action.partition("(")[0]
            if (reason := self.obstacles().get(name)) and owner.check_action(name, ()):
                self.drop_typeahead()
                self.clear_notifications()
                self.tell(reason)
                return True
        with self.reporting_refusals():
            return await super().run_action(action, default_namespace, namespaces)
        self.drop_typeahead()
        return True

    def action_open_view(self, name: str) -> None:
        """On the view that is open already, this leads back to its first screen."""
        while name == self.current_mode and len(self.screen_stack) > 1:
            self.pop_screen()
        self.switch_mode(name)

    def action_setup(self) -> None:
        from dshsuite_tui.views.setup.screen import SetupScreen

        if not isinstance(self.screen, SetupScreen):
            self.push_screen(SetupScreen())

    def action_command_palette(self) -> None:
        from dshsuite_tui.palette import Palette

        if not self.screen.is_modal:
            self.push_screen(Palette(self.selected_session))

    def action_help(self) -> None:
        from dshsuite_tui.widgets.help import HelpScreen

        self.push_screen(HelpScreen(self.screen, self.obstacles()))

    def action_install(self) -> None:
        def add_adapter() -> str:
            # Slow to import, and rarely needed.
            from dshsuite.client.adoption import adopt_settings
            from dshsuite.client.install import install

            adopted = adopt_settings(self.control) if install(self.control) else []
            done = _("Installed. A running web profile loads it by itself; restart any other DSH.")
            return "\n".join([done, *adopted])

        path = self.control.home.patch_file
        question = _("Add dshsuite to {path}? Sessions will be routed by tier.", path=path)
        self.confirm(question, _("Install"), lambda: self.perform(add_adapter))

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
        from dshsuite_tui.widgets.reply import ReplyScreen

        self.push_screen(ReplyScreen(command, reply))

    @work(thread=True, group="feed")
    def _run_feed(self) -> None:
        with self.reporting_refusals(), ExitStack() as attendance:
            with self.reporting_refusals():  # A full disk is no reason to stop watching.
                attendance.enter_context(attending(self.control))
            self.feed.run()
