"""The keys that steer the selected session, for any view that has one."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from dshsuite.contracts.session import Session, can_take_orders, title_of
from dshsuite.features.budgets.api import is_held_back, spent_budgets
from dshsuite.features.steering.api import open_asks, send
from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen


class SteeringScreen(SuiteScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "answer", _("answer"), tooltip=_("answer what the session asks"), id="answer"),
        Binding("r", "resume", _("resume"), tooltip=_("resume after a budget or a repeat"), id="resume"),
        Binding("m", "message", _("message"), tooltip=_("send a message or a slash command"), id="message"),
        Binding("x", "stop", _("stop"), tooltip=_("stop the turn"), id="stop"),
    ]
    WRITING_ACTIONS = frozenset({"answer", "resume", "message", "stop"})

    def obstacles(self) -> dict[str, str]:
        session = self.app.selected_session
        if session is None or not can_take_orders(session):
            reason = _("Select a session, or a subagent that is still running.")
            return dict.fromkeys(SteeringScreen.WRITING_ACTIONS, reason)
        found = {}
        is_held = is_held_back(self.control, self.app.root_of(session).id)
        if not (open_asks(self.control, session) or _is_flagged(session) or self._view_that_awaits(session)):
            found["answer"] = _("This session is not waiting for an answer.")
            if is_held:
                found["answer"] = _("It asks nothing. {key} resumes it.", key=self.app.key_of("resume", "r"))
        if not is_held:
            found["resume"] = _("No budget or repeat holds this session back.")
        has_subagents = any(other.live and other.parent == session.id for other in self.app.snapshot.sessions)
        if session.state not in ("working", "waiting") and not has_subagents:
            found["stop"] = _("This session is not working.")
        elif session.live is None:
            found["stop"] = _("That session is not open in a DSH that runs dshsuite.")
        return found

    def action_answer(self) -> None:
        from dshsuite_tui.views.checks.screen import ChecksScreen
        from dshsuite_tui.views.steering.answer import offer_answer

        session = self.app.selected_session
        if session is None or offer_answer(self.app, session):
            return
        view = self._view_that_awaits(session)
        if view:
            self.app.switch_mode(view)
        elif _is_flagged(session):
            self.app.push_screen(ChecksScreen())

    def action_resume(self) -> None:
        session = self.app.selected_session
        if session is None:
            return
        resume = partial(self._send_command, session, "/resume")
        budgets = spent_budgets(self.control, self.app.root_of(session).id)
        if not budgets:
            resume()
            return
        question = _("Let {title} spend its budget once more?", title=title_of(session, 50))
        self.app.confirm("\n".join([question, *map(str, budgets)]), _("Resume"), resume)

    def action_message(self) -> None:
        from dshsuite_tui.widgets.text_box import AskMessage

        session = self.app.selected_session
        if session is None:
            return
        question = _("Message to {title}", title=title_of(session, 50))
        dialog = AskMessage(question, self.app.unsent.pop(session.id, ""), _("text, or a slash command"))

        def closed(text: str | None) -> None:
            if text is None:
                self.app.unsent[session.id] = dialog.box.text
            elif text.strip():
                self.app.send(session, text)

        self.app.push_screen(dialog, closed)

    def action_stop(self) -> None:
        session = self.app.selected_session
        if session:
            question = _("Stop the turn of {title}, and its subagents?", title=title_of(session, 50))
            self.app.confirm(question, _("Stop"), lambda: self._send_command(session, "/stop"))

    def _send_command(self, session: Session, command: str) -> None:
        self.app.perform(lambda: send(self.control, session, command))

    def _view_that_awaits(self, session: Session) -> str | None:
        """Return the view that holds the decision for which the session waits, if there is one."""
        if session.state != "waiting" or not self.app.snapshot.priced:
            return None
        # Imported here, because they would delay the panel's first rows.
        from dshsuite.features.graded.api import needs_user
        from dshsuite.features.plugins.api import overview

        if needs_user(self.control, session.id):
            return "graded"
        proposals = overview(self.control).proposals
        return "plugins" if any(proposal.session == session.id for proposal in proposals) else None


def _is_flagged(session: Session) -> bool:
    """Return whether the session waits for the user to accept or reject its check's flags."""
    check = session.check
    return session.state == "waiting" and check is not None and check.outcome == "flagged"
