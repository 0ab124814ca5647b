"""One session's graded run, live, and the decisions that are the user's to make."""

from functools import partial
from pathlib import Path
from typing import ClassVar, get_args

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from dshsuite.contracts.session import Session, can_take_orders, short_id
from dshsuite.features.graded.api import (
    DECISIONS,
    PLANNING,
    Audit,
    GradedOrder,
    Mode,
    Node,
    Verb,
    audit_of,
    export_report,
    give_order,
    graded_sessions,
    refused_orders,
)
from dshsuite.features.steering.api import open_asks
from dshsuite.i18n import _
from dshsuite.logs.latest import read_latest_turn
from dshsuite.text import one_line, printable
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.graded import details
from dshsuite_tui.views.graded.diff import DiffDialog
from dshsuite_tui.views.graded.plan import FINAL, STAR, PlanTree
from dshsuite_tui.views.graded.questions import approval_question, pass_question, revert_question
from dshsuite_tui.views.steering.answer import offer_answer
from dshsuite_tui.widgets.filter_bar import FILTER_BINDINGS, FilterBar
from dshsuite_tui.widgets.text import Scroll, Text, set_title

SAID_CHARACTERS = 500
_RUN_ACTIONS = (*DECISIONS, "next_mode", "stop")


class GradedScreen(SuiteScreen):
    HELP = _(
        "A long task, item by item. {open} folds a group. ● is current; ✓ checked, ◆ reviewed, ! flagged, "
        "≈ only claimed."
    )
    AUTO_FOCUS = "PlanTree"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "A",
            "approve",
            _("approve"),
            tooltip=_("approve the plan, or answer a question"),
            id="graded.approve",
        ),
        Binding("R", "reject", _("reject"), tooltip=_("send the plan back"), id="graded.reject"),
        Binding("v", "pass", _("pass"), tooltip=_("give the verdict pass"), id="graded.pass"),
        Binding("V", "fail", _("fail"), tooltip=_("give the verdict reject"), id="graded.fail"),
        Binding("r", "reopen", _("reopen"), tooltip=_("reopen an item or a group"), id="graded.reopen"),
        Binding(
            "u", "revert", _("take back"), tooltip=_("reopen, and restore its files"), id="graded.revert"
        ),
        Binding("D", "diff", _("diff"), tooltip=_("show its changes"), id="graded.diff"),
        Binding("e", "export", _("export"), tooltip=_("export a Markdown report"), id="graded.export"),
        Binding("M", "next_mode", _("mode"), tooltip=_("judge by the next mode"), id="graded.mode"),
        Binding("t", "start", _("start a graded task"), show=False, id="graded.start"),
        Binding("x", "stop", _("end the run"), show=False, id="graded.stop"),
        Binding("left_square_bracket", "turn(-1)", _("previous run"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "turn(1)", _("next run"), id="tab.next"),
        *FILTER_BINDINGS,
    ]
    WRITING_ACTIONS = frozenset({*_RUN_ACTIONS, "start"})

    plan = getters.query_one(PlanTree)
    filter_bar = getters.query_one(FilterBar)

    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self._sessions: list[str] = []
        """The sessions that have a run, in an order that does not change while they work."""
        self._shown: str | None = None
        self._last_selected: str | None = None

    def compose_body(self) -> ComposeResult:
        yield Text(id="headline")
        yield FilterBar()
        with Horizontal():
            yield PlanTree()
            with Vertical(id="beside"):
                with Scroll(id="node", classes="pane"):
                    yield Text()
                yield Text(id="audit", classes="pane")

    def on_mount(self) -> None:
        set_title(self.query_one("#audit"), _("Audit"))
        set_title(self.plan, _("Plan"))

    def reload(self) -> None:
        self._choose_session()
        before = self._audit
        audit = self._audit = audit_of(self.control, self._shown, before) if self._shown else None
        self.set_class(audit is None, "-empty")
        if audit is None:
            self.plan.show([], self._empty_text())
            return
        session, count = audit.row.session, len(self._sessions)
        position = _(" · run {at} of {count}", at=self._sessions.index(session) + 1, count=count)
        headline = details.headline(
            audit, self._name_of(session), position if count > 1 else "", self._halt()
        )
        self.query_one("#headline", Text).show(headline)
        if audit is before:
            return
        self.query_one("#audit", Text).show(details.audit_text(audit))
        is_another = before is None or before.row.id != audit.row.id
        if is_another:
            self.plan.folded = {group.title for group in audit.run.groups if group.done}
        self.show_plan()
        if is_another:
            self.call_after_refresh(
                self.plan.point_at, audit.current_node.key if audit.current_node else STAR
            )

    @on(FilterBar.Changed)
    def show_plan(self) -> None:
        if self._audit:
            wanted = self.filter_bar.value.strip()
            set_title(self.plan, _("Plan /{filter}", filter=wanted) if wanted else _("Plan"))
            self.plan.show_plan(self._audit, self.filter_bar.matches if wanted else None)
            self.show_row()

    @on(PlanTree.Highlighted)
    def show_row(self) -> None:
        audit, row, node = self._audit, self.plan.current, self._node
        if audit and row:
            if node:
                text = details.node_text(audit, node)
            else:
                text = details.final_text(audit) if row.key == FINAL else details.star_text(audit)
            set_title(self.query_one("#node"), one_line(row.title))
            self.query_one("#node Text", Text).show(text)
            self.show_keys()

    @on(PlanTree.Selected)
    def fold(self) -> None:
        node = self._node
        if node and node.level == "L1":
            self.plan.folded ^= {node.title}
            self.show_plan()

    def obstacles(self) -> dict[str, str]:
        if self._audit:
            found = refused_orders(self._audit.run, self._node)
            if not self._can_order(self._audit.row.session):
                closed = _("DSH has no log of that session.")
                found |= dict.fromkeys(_RUN_ACTIONS, closed)
            if self._session and (open_asks(self.control, self._session) or self._awaits_reply):
                found.pop("approve", None)
            if self._node is None:
                found["diff"] = _("Move to a group or an item first.")
            if len(self._sessions) == 1:
                found["turn"] = _("There is no other run.")
        else:
            found = dict.fromkeys(
                (*_RUN_ACTIONS, "diff", "export", "turn", "filter"), _("No graded run yet.")
            )
        if not self._can_order(self._selected_root):
            found["start"] = _("Select a session first.")
        return found

    def action_approve(self) -> None:
        session = self._session
        if session and offer_answer(self.app, session):
            return
        if session and self._awaits_reply:
            log = self.control.index.logs.get(session.folder or "")
            said = printable(read_latest_turn(log).reply)[-SAID_CHARACTERS:] if log else ""
            self.app.ask(said or self._name_of(session.id), partial(self.app.send, session))
        elif self._audit:
            question = approval_question(self._audit, self._name_of(self._audit.row.session))
            self._confirm(question, _("Approve"), GradedOrder("approve", seen=self._audit.run.plan_digest))

    def action_reject(self) -> None:
        self._ask_why("reject", _("Send the plan back. What should change?"))

    def action_pass(self) -> None:
        node = self._node
        if node:
            self._confirm(pass_question(node), _("Pass"), GradedOrder("pass", node=node.key))

    def action_fail(self) -> None:
        node = self._node
        if node:
            self._ask_why("fail", _("Reject {title}. What is wrong with it?", title=node.title), node)

    def action_reopen(self) -> None:
        node = self._node
        if node:
            self._ask_why(
                "reopen", _("Reopen {title} and discard its evidence. Why?", title=node.title), node
            )

    def action_revert(self) -> None:
        node = self._node
        if node:
            self._ask_why("revert", revert_question(node), node)

    def action_diff(self) -> None:
        if self._audit and self._node:
            self.app.push_screen(DiffDialog(self._audit, self._node))

    def action_next_mode(self) -> None:
        if self._audit:
            modes = get_args(Mode)
            following = modes[(modes.index(self._audit.run.mode) + 1) % len(modes)]
            self._order(self._audit.row.session, GradedOrder("mode", following))

    def action_export(self) -> None:
        audit = self._audit
        if audit:
            self.app.ask(
                _("Write the report to:"),
                lambda path: self.app.perform(lambda: export_report(audit, Path(path.strip()))),
                f"graded-{short_id(audit.row.session)}.md",
            )

    def action_start(self) -> None:
        session = self._selected_root
        if session is None:
            return
        name, running = self._name_of(session), audit_of(self.control, session)
        verb: Verb = "start"
        question = _("Start a graded run in {name}. The task:", name=name)
        if running and running.run.is_live:
            verb = "replace"
            question = _("{name} has a run under way, which a new task archives. The task:", name=name)

        def start(task: str) -> None:
            self._shown = session
            self._order(session, GradedOrder(verb, task))

        self.app.ask(question, start)

    def action_stop(self) -> None:
        if self._audit:
            name = self._name_of(self._audit.row.session)
            question = _("End the run of {name}? Its plan is archived.", name=name)
            self._confirm(question, _("End"), GradedOrder("off"))

    def action_turn(self, step: int) -> None:
        if self._audit:
            sessions = self._sessions
            self._shown = sessions[(sessions.index(self._audit.row.session) + step) % len(sessions)]
            self.reload_if_visible()

    @property
    def _node(self) -> Node | None:
        row = self.plan.current
        return self._audit.run.find(*row.key) if self._audit and row else None

    @property
    def _session(self) -> Session | None:
        return self.app.snapshot.by_id.get(self._shown or "")

    @property
    def _awaits_reply(self) -> bool:
        """Whether the model has ended its turn before the plan was ready, as it does to ask in prose."""
        is_planning = self._audit and self._audit.run.stage in PLANNING and not self._audit.need
        return bool(is_planning and self._session and self._session.state in ("idle", "ended"))

    @property
    def _selected_root(self) -> str | None:
        return self.app.selected_scope.session

    def _halt(self) -> str:
        """Say why the run's session does not go on by itself, if that is so."""
        session = self._session
        if session is None or not (self._audit and self._audit.run.is_live):
            return ""
        if open_asks(self.control, session) or self._awaits_reply:
            need = session.remark or _("waits for your answer")
            return _("press {key}: {need}", key=self.app.key_of("graded.approve", "A"), need=need)
        if session.state == "waiting":
            return str(session.remark)
        reason = {
            "crashed": _("DSH stopped in the middle of a turn"),
            "failed": _("failed: {error}", error=session.remark),
            "ended": _("its session is closed"),
        }.get(session.state)
        key = self.app.key_of("message", "m")
        return _("{reason}. On Sessions, {key} continues it.", reason=reason, key=key) if reason else ""

    def _choose_session(self) -> None:
        """Show the run of a newly selected session, or else the one shown so far, or else the latest."""
        latest_first, selected = graded_sessions(self.control), self._selected_root
        fresh = [session for session in latest_first if session not in self._sessions]
        self._sessions = [session for session in self._sessions if session in latest_first] + fresh
        if selected != self._last_selected or selected in fresh:
            self._last_selected = self._shown = selected
        if self._shown not in latest_first:
            self._shown = latest_first[0] if latest_first else None

    def _can_order(self, id: str | None) -> bool:
        session = self.app.snapshot.by_id.get(id or "")
        return session is not None and can_take_orders(session)

    def _name_of(self, session: str) -> str:
        return self.app.name_of(session, 40)

    def _empty_text(self) -> str:
        lines = [
            _("No graded run yet."),
            _("Tick “graded” when you start a session, or type /graded in DSH."),
        ]
        session, key = self._selected_root, self.app.key_of("graded.start", "t")
        if session and self._can_order(session) and not self.control.readonly:
            lines.append(_("Or press {key} to start one in {name}.", key=key, name=self._name_of(session)))
        return "\n".join(lines)

    def _order(self, session: str, order: GradedOrder) -> None:
        self.app.perform(lambda: give_order(self.control, session, order))

    def _confirm(self, question: str, button: str, order: GradedOrder) -> None:
        if self._audit:
            session = self._audit.row.session
            self.app.confirm(question, button, lambda: self._order(session, order))

    def _ask_why(self, verb: Verb, question: str, node: Node | None = None) -> None:
        if self._audit:
            session, key = self._audit.row.session, node.key if node else None
            self.app.ask(question, lambda why: self._order(session, GradedOrder(verb, why, key)))
