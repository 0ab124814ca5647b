"""One session's graded run, live, and the decisions that are the user's to make."""

from pathlib import Path
from typing import ClassVar, get_args

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from dshsuite.contracts.session import short_id
from dshsuite.features.graded.api import (
    DECISIONS,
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
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.graded import details
from dshsuite_tui.views.graded.plan import FINAL, STAR, PlanTree
from dshsuite_tui.widgets.filter_bar import FILTER_BINDINGS, FilterBar
from dshsuite_tui.widgets.text import Scroll, Text, set_title

CHECKS_LISTED = 6
_ON_THE_RUN = (*DECISIONS, "next_mode", "stop")


class GradedScreen(SuiteScreen):
    HELP = _("A task in which done means checked. {open} folds a group; ● marks the item in hand.")
    AUTO_FOCUS = "PlanTree"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "approve", _("approve"), tooltip=_("approve the plan"), id="graded.approve"),
        Binding("R", "reject", _("reject"), tooltip=_("send the plan back"), id="graded.reject"),
        Binding("v", "pass", _("pass"), tooltip=_("give the verdict pass"), id="graded.pass"),
        Binding("V", "fail", _("fail"), tooltip=_("give the verdict reject"), id="graded.fail"),
        Binding("r", "reopen", _("reopen"), tooltip=_("reopen an item or a group"), id="graded.reopen"),
        Binding("e", "export", _("export"), tooltip=_("export a Markdown report"), id="graded.export"),
        Binding("M", "next_mode", _("mode"), tooltip=_("judge by the next mode"), id="graded.mode"),
        Binding("t", "start", _("start a graded task"), show=False, id="graded.start"),
        Binding("x", "stop", _("end the run"), show=False, id="graded.stop"),
        Binding("left_square_bracket", "turn(-1)", _("previous run"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "turn(1)", _("next run"), id="tab.next"),
        *FILTER_BINDINGS,
    ]
    WRITING_ACTIONS = frozenset({*_ON_THE_RUN, "start"})

    plan = getters.query_one(PlanTree)
    filter_bar = getters.query_one(FilterBar)

    def __init__(self) -> None:
        super().__init__()
        self._audit: Audit | None = None
        self._sessions: list[str] = []
        """Those with a run. They keep their places while they work."""
        self._wanted: str | None = None
        self._followed: str | None = None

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
        audit = self._audit = audit_of(self.control, self._wanted, before) if self._wanted else None
        self.set_class(audit is None, "-empty")
        if audit is None:
            self.plan.show([], self._empty_text())
            return
        session, count = audit.row.session, len(self._sessions)
        position = _(" · run {at} of {count}", at=self._sessions.index(session) + 1, count=count)
        headline = details.headline(audit, self._name_of(session), position if count > 1 else "")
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
        if (audit := self._audit) and (row := self.plan.current):
            if node := self._node:
                text = details.node_text(audit, node)
            else:
                text = details.final_text(audit) if row.key == FINAL else details.star_text(audit)
            set_title(self.query_one("#node"), one_line(row.title))
            self.query_one("#node Text", Text).show(text)
            self.show_keys()

    @on(PlanTree.Selected)
    def fold(self) -> None:
        if (node := self._node) and node.level == "L1":
            self.plan.folded ^= {node.title}
            self.show_plan()

    def obstacles(self) -> dict[str, str]:
        if self._audit:
            found = refused_orders(self._audit.run, self._node)
            if not self._is_served(self._audit.row.session):
                closed = _("That session is not open in a DSH that runs dshsuite.")
                found |= dict.fromkeys(_ON_THE_RUN, closed)
            if len(self._sessions) == 1:
                found["turn"] = _("There is no other run.")
        else:
            found = dict.fromkeys((*_ON_THE_RUN, "export", "turn", "filter"), _("No graded run yet."))
        if not self._is_served(self._selected_root):
            found["start"] = _("Select a session that is open in a DSH that runs dshsuite.")
        return found

    def action_approve(self) -> None:
        if audit := self._audit:
            order = GradedOrder("approve", seen=audit.run.plan_digest)
            question = _approval_question(audit, self._name_of(audit.row.session))
            self.app.confirm(question, _("Approve"), lambda: self._give(audit.row.session, order))

    def action_reject(self) -> None:
        self._ask_why("reject", _("Send the plan back. What should change?"))

    def action_pass(self) -> None:
        if (audit := self._audit) and (node := self._node):
            order = GradedOrder("pass", node=node.key)
            question = _("Pass {title}? Your verdict opens its gate.", title=node.title)
            self.app.confirm(question, _("Pass"), lambda: self._give(audit.row.session, order))

    def action_fail(self) -> None:
        if node := self._node:
            self._ask_why("fail", _("Reject {title}. What is wrong with it?", title=node.title), node)

    def action_reopen(self) -> None:
        if node := self._node:
            self._ask_why("reopen", _("Reopen {title} and void its evidence. Why?", title=node.title), node)

    def action_next_mode(self) -> None:
        if audit := self._audit:
            modes = get_args(Mode)
            following = modes[(modes.index(audit.run.mode) + 1) % len(modes)]
            self._give(audit.row.session, GradedOrder("mode", following))

    def action_export(self) -> None:
        if audit := self._audit:
            self.app.ask(
                _("Write the report to:"),
                lambda path: self.app.perform(lambda: export_report(audit, Path(path.strip()))),
                f"graded-{short_id(audit.row.session)}.md",
            )

    def action_start(self) -> None:
        if (session := self._selected_root) is None:
            return
        name, running = self._name_of(session), audit_of(self.control, session)
        replaces = running is not None and running.run.is_live

        def start(task: str) -> None:
            self._wanted = session
            self._give(session, GradedOrder("replace" if replaces else "start", task))

        if replaces:
            self.app.ask(
                _("{name} has a run under way, which a new task archives. The task:", name=name), start
            )
        else:
            self.app.ask(_("Start a graded run in {name}. The task:", name=name), start)

    def action_stop(self) -> None:
        if audit := self._audit:
            session = audit.row.session
            question = _("End the run of {name}? Its plan is archived.", name=self._name_of(session))
            self.app.confirm(question, _("End"), lambda: self._give(session, GradedOrder("off")))

    def action_turn(self, step: int) -> None:
        if self._audit:
            sessions = self._sessions
            self._wanted = sessions[(sessions.index(self._audit.row.session) + step) % len(sessions)]
            self._reload_if_visible()

    @property
    def _node(self) -> Node | None:
        row = self.plan.current
        return self._audit.run.find(*row.key) if self._audit and row else None

    @property
    def _selected_root(self) -> str | None:
        return self.app.selected_scope.session

    def _choose_session(self) -> None:
        """The selected session if it has a run, else the latest run; and then stay with that one."""
        latest_first, selected = graded_sessions(self.control), self._selected_root
        fresh = [session for session in latest_first if session not in self._sessions]
        self._sessions = [session for session in self._sessions if session in latest_first] + fresh
        if selected != self._followed or selected in fresh:
            self._followed = self._wanted = selected
        if self._wanted not in latest_first:
            self._wanted = latest_first[0] if latest_first else None

    def _is_served(self, id: str | None) -> bool:
        session = self.app.snapshot.by_id.get(id or "")
        return session is not None and session.live is not None

    def _name_of(self, session: str) -> str:
        return self.app.name_of(session, 40)

    def _empty_text(self) -> str:
        lines = [_("No graded run yet."), _("In DSH, type /graded and a task that you want checked.")]
        if (session := self._selected_root) and self._is_served(session) and not self.control.readonly:
            lines.append(
                _(
                    "Or press {key} to start one in {name}.",
                    key=self.app.key_of("graded.start", "t"),
                    name=self._name_of(session),
                )
            )
        return "\n".join(lines)

    def _give(self, session: str, order: GradedOrder) -> None:
        self.app.perform(lambda: give_order(self.control, session, order))

    def _ask_why(self, verb: Verb, question: str, node: Node | None = None) -> None:
        if audit := self._audit:
            key = node.key if node else None
            self.app.ask(question, lambda why: self._give(audit.row.session, GradedOrder(verb, why, key)))


def _approval_question(audit: Audit, name: str) -> str:
    commands = audit.run.commands
    lines = [
        ngettext(
            "Approve {count} item for {name}?",
            "Approve {count} items for {name}?",
            audit.progress[1],
            name=name,
        )
    ]
    lines.append(_("The engine will run these checks:") if commands else _("The plan has no checks."))
    lines += [f"$ {one_line(command, 60)}" for command in commands[:CHECKS_LISTED]]
    if len(commands) > CHECKS_LISTED or any(one_line(command, 60) != command for command in commands):
        lines.append(_("This list is shortened. The plan shows each check in full."))
    return "\n".join(lines)
