"""The tables of the subagent policy with the task preferences, and of the route that each subagent got."""

from typing import ClassVar, NamedTuple

from textual import getters, on, work
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.contracts.models import Route, Tier
from dshsuite.contracts.session import state_label, title_of
from dshsuite.features.routing.api.chains import TIERS
from dshsuite.features.routing.api.subagents import (
    POLICIES,
    Policy,
    RoutedChild,
    SubagentSettings,
    Task,
    list_children,
    list_preferences,
    set_policy,
    set_preference,
)
from dshsuite.i18n import _
from dshsuite.text import one_line, short_count
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.tiers.pickers import complete_route, model_choices
from dshsuite_tui.widgets.choose import Choice, Choose
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import AS_SHOWN, Column, RowTable


class PreferenceRow(NamedTuple):
    task: Task | None
    """None for the policy."""
    value: str
    remark: str
    is_inactive: bool = False
    route: Route | None = None


def _describe_policy(policy: Policy) -> str:
    if policy == "inherit":
        return _("a subagent follows its session's mode")
    return _("a subagent that was given no route runs on {tier}", tier=policy)


def _describe_task(task: Task) -> str:
    return {
        "routine": _("searches, summaries and rote edits"),
        "complex": _("building, design, hard bugs and anything risky"),
        "review": _("a second opinion"),
    }[task]


def _remark(row: PreferenceRow) -> Content:
    return Content.styled(row.remark, "$text-warning" if row.is_inactive else MUTED)


class PreferenceTable(RowTable[PreferenceRow]):
    app = getters.app(BaseApp)

    BORDER_TITLE = _("Subagent tiers")
    HELP = _("Which tier subagents get, in general and by the kind of task.")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "select", _("edit"), tooltip=_("choose another model"), id="tiers.edit")
    ]

    def __init__(self) -> None:
        columns: list[Column[PreferenceRow]] = [
            Column("", lambda row: row.task or _("policy"), 7),
            Column("", lambda row: one_line(row.value), 12, grow=1),
            Column("", _remark, 40, grow=3),
        ]
        super().__init__(columns, lambda row: row.task or "", classes="pane")

    def reload(self) -> None:
        control = self.app.control
        policy = control.config.section(SubagentSettings).policy
        rows = [PreferenceRow(None, policy, _describe_policy(policy))]
        for each in list_preferences(control, self.app.snapshot.sessions):
            reason = each.why_inactive
            remark = _("inactive: {reason}", reason=reason) if reason else _describe_task(each.task)
            rows.append(PreferenceRow(each.task, each.target, remark, reason is not None, each.route))
        self.show(rows)

    @on(RowTable.Selected)
    @work(exclusive=True)
    async def edit(self, event: RowTable.Selected) -> None:
        with self.app.reporting_refusals():
            await (self._edit_preference(event.row) if event.row.task else self._edit_policy(event.row))
            self.reload()

    async def _edit_policy(self, row: PreferenceRow) -> None:
        choices = [(policy, str(policy), _describe_policy(policy)) for policy in POLICIES]
        question = _("Which tier do subagents get?")
        policy = await self.app.push_screen_wait(Choose(question, choices, row.value))
        if policy:
            description = _("The subagent policy is now {policy}", policy=policy)
            self.app.save(lambda: set_policy(self.app.control, policy), description)

    async def _edit_preference(self, row: PreferenceRow) -> None:
        assert row.task
        control, task, route = self.app.control, row.task, row.route
        choices: list[Choice[Policy | Route]] = [("inherit", "inherit", _("no preference"))]
        choices += [(tier, tier, _("with its effort and fallbacks")) for tier in TIERS]
        choices += model_choices(control, route)
        question = _("Who gets {task} tasks?", task=task)
        if row.is_inactive:
            question += f"\n{row.remark}"
        chosen: Policy | Route | None = await self.app.push_screen_wait(
            Choose(question, choices, Route(*route.target) if route else row.value)
        )
        if isinstance(chosen, Route):
            chosen = await complete_route(self.app, chosen, route.effort if route else None)
        if chosen:
            target: Tier | Route | None = None if chosen == "inherit" else chosen
            description = _("{task} tasks now go to {target}", task=task, target=chosen)
            self.app.save(lambda: set_preference(control, task, target), description)


def _why(child: RoutedChild) -> Content:
    notes = "".join(f"{note}; " for note in child.used.notes)
    return Content.assemble((notes, "$text-warning"), (str(child.used.reason), MUTED))


class ChildTable(RowTable[RoutedChild]):
    app = getters.app(BaseApp)

    BORDER_TITLE = _("Recent subagents")
    HELP = _("The latest subagents: the route that each asked for, and the one that it got.")

    def __init__(self) -> None:
        columns: list[Column[RoutedChild]] = [
            Column(_("task"), lambda child: title_of(child.session), 16, grow=2, order=AS_SHOWN),
            Column(_("state"), lambda child: state_label(child.session.state), 8, minor=1, order=AS_SHOWN),
            Column(_("asked"), lambda child: one_line(_(child.asked) if child.asked else "-"), 7, grow=1),
            Column(_("used"), lambda child: one_line(child.used.route.model), 15, order=AS_SHOWN),
            Column(
                _("tokens"),
                lambda child: short_count(child.session.tokens),
                6,
                right=True,
                minor=2,
                order=lambda child: child.session.tokens,
            ),
            Column(_("why"), _why, 20, grow=3),
        ]
        super().__init__(columns, lambda child: child.session.id, classes="pane")

    def reload(self) -> None:
        children = list_children(self.app.control, self.app.snapshot.sessions)
        self.show(children, _("Subagents appear here when an agent delegates."), stay_on_top=True)
