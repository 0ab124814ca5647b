"""The keys that start a session, and that hold, fork, rename and dismiss the selected one."""

from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType

from dshsuite.contracts.session import Session, title_of
from dshsuite.features.inbox.api import dismissed_roots, set_dismissed
from dshsuite.features.queue.api import holds_at_peak, set_hold, wake_dispatcher
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.views.starting.new_task import NewTaskScreen
from dshsuite_tui.views.steering.screen import SteeringScreen


class ForkingScreen(SteeringScreen):
    """Adds the keys that a session's conversation has too. Imports come late, for the first rows' sake."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("h", "hold", _("hold the session at peak, or stop doing so"), show=False, id="hold"),
        Binding("f", "fork", _("fork the session at a turn"), show=False, id="fork"),
        Binding("e", "rename", _("rename the session"), show=False, id="rename"),
    ]
    WRITING_ACTIONS = SteeringScreen.WRITING_ACTIONS | {"hold", "fork", "rename"}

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
        if session is None:
            found["hold"] = _("Select a session first.")
        return found

    def action_hold(self) -> None:
        session = self.app.selected_session
        if session is None:
            return
        holds, title = not holds_at_peak(self.control, session), title_of(self.app.root_of(session), 40)
        said = (
            _("{title} holds at peak", title=title) if holds else _("{title} works at any hour", title=title)
        )
        self.app.save(lambda: set_hold(self.control, session, holds), said)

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


class StartingScreen(ForkingScreen, NewTaskScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("X", "dismiss_session", _("dismiss the session, or bring it back"), show=False, id="dismiss"),
    ]
    WRITING_ACTIONS = ForkingScreen.WRITING_ACTIONS | NewTaskScreen.WRITING_ACTIONS | {"dismiss_session"}

    def on_mount(self) -> None:
        self.app.perform(lambda: wake_dispatcher(self.control))  # The computer may have been restarted.

    def obstacles(self) -> dict[str, str]:
        found, session = super().obstacles(), self.app.selected_session
        if session is None or self.app.root_of(session).state in ("working", "waiting"):
            found["dismiss_session"] = _("Select a session whose turn has ended.")
        return found

    def action_dismiss_session(self) -> None:
        root = self.app.selected_root
        if root is None:
            return
        is_back = root.id in dismissed_roots(self.control, self.app.snapshot.by_id)
        set_dismissed(self.control, root, not is_back)
        self.app.feed.hurry()
        self.reload_if_visible()
        title, key = title_of(root, 40), self.app.key_of("filter", "/")
        gone = _("{title} is dismissed. {key} still finds it.", title=title, key=key)
        self.app.tell(_("{title} is back in the list.", title=title) if is_back else gone)
