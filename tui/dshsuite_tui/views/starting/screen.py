"""The keys that start a session, and that fork, rename and dismiss the selected one."""

from typing import TYPE_CHECKING, ClassVar

from textual import work
from textual.binding import Binding, BindingType

from dshsuite.contracts.session import Session, title_of
from dshsuite.features.inbox.api import dismissed_roots, set_dismissed
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.views.steering.screen import SteeringScreen

if TYPE_CHECKING:
    from dshsuite.client.starting import NewTask


class ForkingScreen(SteeringScreen):
    """Adds the keys that a session's conversation has too. Imports come late, for the first rows' sake."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "fork", _("fork the session at a turn"), show=False, id="fork"),
        Binding("e", "rename", _("rename the session"), show=False, id="rename"),
    ]
    WRITING_ACTIONS = SteeringScreen.WRITING_ACTIONS | {"fork", "rename"}

    @property
    def turn_in_view(self) -> int | None:
        """The turn that `f` offers first. None means the last one."""
        return None

    def show_new(self, session: str) -> None:
        """Called when a session that was started or forked here exists."""

    def obstacles(self) -> dict[str, str]:
        found, session = super().obstacles(), self.app.selected_session
        if session is None or session.parent or session.state == "unreadable":
            found |= dict.fromkeys(("fork", "rename"), _("Select a session that is not a subagent."))
        return found

    def action_rename(self) -> None:
        from dshsuite.client.starting import rename_session

        session = self.app.selected_session
        if session is None:
            return

        def rename(title: str) -> None:
            self.app.perform(
                lambda: _("Renamed to {title}.", title=rename_session(self.control, session, title))
            )

        self.app.ask(_("The session's title"), rename, session.title)

    def action_fork(self) -> None:
        if self.app.selected_session:
            self._read_turns(self.app.selected_session)

    @work(thread=True, exclusive=True, group="fork")
    def _read_turns(self, session: Session) -> None:
        from dshsuite.client.starting import finished_turns

        with self.app.reporting_refusals():
            self.call_later(self._choose_turn, session, finished_turns(session))

    def _choose_turn(self, session: Session, prompts: dict[int, str]) -> None:
        from dshsuite.client.starting import fork_session
        from dshsuite_tui.widgets.choose import Choose

        def fork(turn: int) -> str:
            self.call_later(self.show_new, fork_session(self.control, session, turn))
            return _("Forked after turn {number}.", number=turn)

        def chosen(turn: int | None) -> None:
            if turn:
                self.app.perform(lambda: fork(turn))

        choices = [(turn, str(turn), one_line(prompt, 56)) for turn, prompt in reversed(prompts.items())]
        question = _(
            "Fork {title} after which turn? Files stay as they are now.", title=title_of(session, 40)
        )
        self.app.push_screen(Choose(question, choices, self.turn_in_view), chosen)


class StartingScreen(ForkingScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "new", _("new"), tooltip=_("start a session on a task"), id="new"),
        Binding("X", "dismiss_session", _("dismiss the session, or bring it back"), show=False, id="dismiss"),
    ]
    WRITING_ACTIONS = ForkingScreen.WRITING_ACTIONS | {"new", "dismiss_session"}

    _draft: "NewTask | None" = None
    """A task that was typed, and has not started."""
    _last_folder: str | None = None

    def obstacles(self) -> dict[str, str]:
        found, session = super().obstacles(), self.app.selected_session
        if session is None or self.app.root_of(session).state in ("working", "waiting"):
            found["dismiss_session"] = _("Select a session whose turn has ended.")
        return found

    def action_new(self) -> None:
        from dshsuite.client.starting import NewTask, recent_folders
        from dshsuite_tui.views.starting.form import TaskForm

        folders = recent_folders(self.app.snapshot.sessions, with_current=not self.app.demo)
        form = TaskForm(self._draft or NewTask("", self._last_folder or folders[0]), folders)

        def closed(task: NewTask | None) -> None:
            self._draft = form.draft if task is None and form.draft.text.strip() else None
            if task:
                self._last_folder = task.cwd
                self.app.tell(_("Starting…"))
                self.app.perform(lambda: self._start(task))

        self.app.push_screen(form, closed)

    def _start(self, task: "NewTask") -> None:
        from dshsuite.client.starting import start_session

        try:
            self.call_later(self.show_new, start_session(self.control, task))
        except Exception:
            self._draft = task
            raise

    def action_dismiss_session(self) -> None:
        if self.app.selected_session is None:
            return
        root = self.app.root_of(self.app.selected_session)
        is_back = root.id in dismissed_roots(self.control, self.app.snapshot.by_id)
        set_dismissed(self.control, root, not is_back)
        self.app.feed.hurry()
        self.reload_if_visible()
        title, key = title_of(root, 40), self.app.key_of("filter", "/")
        gone = _("{title} is dismissed. {key} still finds it.", title=title, key=key)
        self.app.tell(_("{title} is back in the list.", title=title) if is_back else gone)
