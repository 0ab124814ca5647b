"""The selected session's check in full, with the keys that set it, run it and decide on its flags."""

from typing import ClassVar

from textual import getters, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dshsuite.config.scope import Scope
from dshsuite.contracts.session import project_of, title_of
from dshsuite.features.checks.api import (
    CheckOrder,
    CheckRecord,
    check_of,
    give_order,
    set_check,
    suggested_command,
)
from dshsuite.i18n import _
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.checks.pane import check_text
from dshsuite_tui.widgets.text import Scroll, Text, set_title

OUTPUT_LINES = 200


class ChecksScreen(SuiteScreen):
    HELP = _(
        "The check runs when the model stops after changing files. A pass is flagged if the check may have "
        "been weakened, and counts only once you or a reviewer accept it."
    )
    AUTO_FOCUS = "#check"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "A", "accept", _("accept"), tooltip=_("count the flagged check as passed"), id="checks.accept"
        ),
        Binding("R", "reject", _("reject"), tooltip=_("send the flagged work back"), id="checks.reject"),
        Binding("r", "run", _("run now"), tooltip=_("run the check now"), id="checks.run"),
        Binding("C", "set_for_project", _("set for project"), id="checks.project"),
        Binding("e", "set_for_session", _("set for session"), id="checks.session"),
        Binding("escape", "app.pop_screen", _("back"), id="back"),
    ]
    WRITING_ACTIONS = frozenset({"accept", "reject", "run", "set_for_project", "set_for_session"})

    pane = getters.query_one("#check", Scroll)

    def __init__(self) -> None:
        super().__init__()
        self._record = CheckRecord()
        self._has_offered = False

    def compose_body(self) -> ComposeResult:
        yield Scroll(Text(), id="check", classes="pane")

    def obstacles(self) -> dict[str, str]:
        session, record, found = self.app.selected_root, self._record, dict[str, str]()
        if session is None:
            return dict.fromkeys(self.WRITING_ACTIONS, self._no_session())
        if session.state == "working" or record.activity:
            found |= dict.fromkeys(("accept", "reject", "run"), _("The session is working."))
        if not record.flags:
            found["reject"] = _("Nothing is flagged in this session.")
        if record.outcome != "flagged":
            found["accept"] = _("Nothing is flagged in this session.")
        if not record.command:
            found["run"] = _("No check is set.")
        if not session.scope.project:
            found["set_for_project"] = _("The session has no folder.")
        return found

    def reload(self) -> None:
        session, text = self.app.selected_root, self.pane.query_one(Text)
        if session is None:
            set_title(self.pane, _("Check"))
            text.show(self._no_session())
            return
        self._record = check_of(self.control, session)
        set_title(self.pane, _("Check · {title}", title=title_of(session, 60)))
        shown = check_text(self._record, OUTPUT_LINES)
        if not self._record.command:
            shown += _("\n{key} sets one for the project.", key=self.app.key_of("checks.project", "C"))
        text.show(shown)
        is_unset = not (self._record.command or self._record.status)
        if is_unset and not self._has_offered and "set_for_project" not in self.all_obstacles():
            self.action_set_for_project()
        self._has_offered = True

    def action_accept(self) -> None:
        question = _("Count the check as passed, although it may have been weakened?")
        self.app.confirm(question, _("Accept"), lambda: self._order("accept"))

    def action_reject(self) -> None:
        self.app.ask(
            _("What should the model do instead? (optional)"), lambda why: self._order("reject", why)
        )

    def action_run(self) -> None:
        self._order("run")

    def action_set_for_project(self) -> None:
        session = self.app.selected_root
        if session:
            question = _("The check of every session in {project}:", project=project_of(session))
            folder = session.copy_of or session.scope.project
            self._ask_for_command(question, Scope(folder), folder)

    def action_set_for_session(self) -> None:
        session = self.app.selected_root
        if session:
            self._ask_for_command(_("The check of this session:"), session.scope, session.scope.project)

    @work(thread=True, exclusive=True, group="checks")
    def _ask_for_command(self, question: str, scope: Scope, folder: str | None) -> None:
        def save(command: str) -> None:
            said = (
                _("The check is now {command}", command=command) if command.strip() else _("The check is off")
            )
            self.app.save(lambda: set_check(self.control, scope, command), said)
            self.reload_if_visible()

        with self.app.reporting_refusals():
            current = self.control.config.settings(scope).checks.command
            offered = current or (folder and suggested_command(self.control, folder)) or ""
            self.call_later(self.app.ask, question, save, offered)

    def _order(self, order: CheckOrder, why: str = "") -> None:
        session = self.app.selected_root
        if session:
            self.app.perform(lambda: give_order(self.control, session, order, why))

    def _no_session(self) -> str:
        return _("No session is selected. {key} goes back to choose one.", key=self.app.key_of("back", "Esc"))
