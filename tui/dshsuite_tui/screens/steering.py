"""The keys that steer the selected session, for any view that has one."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from dshsuite.control.sessions import Session
from dshsuite.control.steering import answer, open_asks, send
from dshsuite.features.budgets.tables import Accounts
from dshsuite.features.steering.asks import Choice
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.screens.base import SuiteScreen
from dshsuite_tui.screens.dialogs import AskText
from dshsuite_tui.widgets.session_table import title_of


class SteeringScreen(SuiteScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "answer", _("answer"), tooltip=_("answer what the session asks"), id="answer"),
        Binding("r", "resume", _("resume"), tooltip=_("resume after a budget or a repeat"), id="resume"),
        Binding("m", "message", _("message"), tooltip=_("send a message or a slash command"), id="message"),
        Binding("x", "stop", _("stop"), tooltip=_("stop the turn"), id="stop"),
    ]
    WRITING_ACTIONS = frozenset({"answer", "resume", "message", "stop"})

    def idle_actions(self) -> set[str]:
        session = self.app.selected_session
        if session is None or session.live is None:
            return set(SteeringScreen.WRITING_ACTIONS)
        useful = {
            "answer": open_asks(self.control, session) or self._awaits_graded_decision(session),
            "resume": Accounts(self.control.db).of(session.live.root).is_restrained,
            "stop": session.state in ("working", "waiting")
            or any(other.live and other.parent == session.id for other in self.app.snapshot.sessions),
        }
        return {action for action, applies in useful.items() if not applies}

    def action_answer(self) -> None:
        from dshsuite_tui.screens.answer import AnswerScreen

        if not (session := self._reachable()):
            return
        if not (asks := open_asks(self.control, session)):
            if self._awaits_graded_decision(session):
                self.app.switch_mode("graded")
            else:
                self.app.tell(_("This session is not waiting for an answer."))
            return

        def chosen(choices: list[Choice] | None) -> None:
            if choices:
                self.app.perform(lambda: answer(self.control, session, asks[0], choices))

        self.app.push_screen(AnswerScreen(session, asks[0]), chosen)

    def action_resume(self) -> None:
        if session := self._reachable():
            self.app.perform(lambda: send(self.control, session, "/resume"))

    def action_message(self) -> None:
        if not (session := self._reachable()):
            return

        def written(text: str | None) -> None:
            if text and text.strip():
                self.app.send(session, text)

        question = _("Message to {title}", title=one_line(title_of(session), 50))
        draft = self.app.unsent.pop(session.id, "")
        self.app.push_screen(AskText(question, draft, _("text, or a slash command")), written)

    def action_stop(self) -> None:
        if session := self._reachable():
            question = _(
                "Stop the turn of {title}, and its subagents?", title=one_line(title_of(session), 50)
            )
            self.app.confirm(
                question, _("Stop"), lambda: self.app.perform(lambda: send(self.control, session, "/stop"))
            )

    def _awaits_graded_decision(self, session: Session) -> bool:
        if session.state != "waiting" or not self.app.snapshot.priced:
            return False
        from dshsuite.control.graded import needs_user  # Slow to import, so it follows the first rows.

        return needs_user(self.control, session.id)

    def _reachable(self) -> Session | None:
        session = self.app.selected_session
        if session and session.live:
            return session
        self.app.drop_typeahead()
        self.app.warn(_("Select a session that is open in a DSH that runs dshsuite."))
        return None
