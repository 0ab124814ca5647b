"""The first run: from nothing to a routed session."""

from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar, NamedTuple

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.worker import WorkerCancelled, get_current_worker

from dshsuite.client.first_run import end_first_run
from dshsuite.client.health import quick_checks
from dshsuite.client.usage import caveats, usage_report
from dshsuite.contracts.models import Route, Tier
from dshsuite.features.providers.api import list_providers, price_labels, unusable_routes
from dshsuite.features.routing.api import describe_mode
from dshsuite.features.routing.api.chains import OWN_PROVIDER, chain_of, describe_route
from dshsuite.features.savings.api import headline, replay_home
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.money import format_cost, format_money
from dshsuite.text import one_line, short_count
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.providers.screen import ProvidersScreen
from dshsuite_tui.views.tiers.pickers import DEEPSEEK_MODELS, pick_route, route_name
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Scroll, Text, set_title

MODELS_LISTED = 3


class SetupStep(NamedTuple):
    key: str
    name: str
    is_done: bool
    state: str
    advice: str


_COLUMNS: list[Column[SetupStep]] = [
    Column("", lambda step: Content.styled("✓", "$text-success") if step.is_done else "○", 1),
    Column("", lambda step: Content.styled(step.name, "b"), 16),
    Column("", lambda step: one_line(step.state, 400), 20, grow=1),
]


class SetupScreen(SuiteScreen):
    HELP = _("Each step is saved as you take it. You can leave at any time, and come back with {setup}.")
    AUTO_FOCUS = "RowTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "take_step", _("take this step"), id="setup.step", priority=True),
        Binding("escape", "leave", _("skip the rest"), id="back"),
    ]
    WRITING_ACTIONS = frozenset({"take_step"})

    table: getters.query_one[RowTable[SetupStep]] = getters.query_one(RowTable)
    history = getters.query_one("#history Text", Text)
    _has_started_history = False

    def compose_body(self) -> ComposeResult:
        yield RowTable(_COLUMNS, lambda step: step.key, classes="pane")
        yield Text(id="advice", classes="pane")
        with Scroll(id="history", classes="pane") as history:
            history.border_title = _("Your history")
            yield Text(_("Reading DSH's logs…"))

    def on_mount(self) -> None:
        set_title(self.table, _("Welcome to dshsuite"))

    def reload(self) -> None:
        was_done = {step.key: step.is_done for step in self.table.rows}
        self.table.show(list(self._steps()))
        is_done = {step.key: step.is_done for step in self.table.rows}
        if not was_done:
            self.table.point_at(_first_open_step(is_done, "dsh", "install", "providers"))
        elif is_done["install"] and not was_done["install"]:
            self.table.point_at(_first_open_step(is_done, "providers"))
        self.show_advice()
        if self.app.snapshot.indexing is None and not self._has_started_history:
            self._has_started_history = True
            self._show_history()

    @on(RowTable.Highlighted)
    def show_advice(self) -> None:
        step = self.table.current
        if step:
            advice = self.query_one("#advice", Text)
            set_title(advice, step.name)
            advice.show(step.advice)

    @on(RowTable.Selected)
    def action_take_step(self) -> None:
        step = self.table.current
        if step is None:
            return
        match step.key:
            case "install" if not step.is_done:
                self.call_later(self.app.run_action, "install")
            case "providers":
                self.app.push_screen(ProvidersScreen())
            case "strong" | "cheap":
                self._pick("strong" if step.key == "strong" else "cheap", 0)
            case "strong fallback" | "cheap fallback":
                self._pick("strong" if step.key == "strong fallback" else "cheap", 1)
            case "start":
                self.action_leave()
            case _:
                self.table.action_move(1)

    def action_leave(self) -> None:
        end_first_run(self.control)
        self.dismiss()

    @work(exclusive=True)
    async def _pick(self, tier: Tier, place: int) -> None:
        if await pick_route(self.app, tier, place):
            self.table.action_move(1)

    def _steps(self) -> Iterator[SetupStep]:
        found = {finding.check: finding for finding in quick_checks(self.control)}
        dsh, adapter = found["dsh"], found.get("adapter") or found["patch"]
        advice = dsh.remedy or _("For another home, start with --home.")
        yield SetupStep("dsh", _("Find DSH"), dsh.level == "ok", dsh.text, advice)
        installing = _("Adds one row to DSH's patch file. dshsuite uninstall takes it out again.")
        advice = adapter.remedy if "patch" in found else installing
        yield SetupStep("install", _("Install"), adapter.level == "ok", adapter.text, advice)
        yield self._providers_step()
        strong, cheap = chain_of(self.control, "strong"), chain_of(self.control, "cheap")
        prices = price_labels(self.control, [Route(OWN_PROVIDER, model) for model in DEEPSEEK_MODELS])
        costs = _(
            "Per million tokens in / out: {prices}.",
            prices=", ".join(f"{route.model} {price}" for route, price in prices.items()),
        )
        yield self._route_step(
            "strong", _("Strong tier"), strong[:1], f"{_('It plans, advises and reviews.')} {costs}"
        )
        yield self._route_step("cheap", _("Cheap tier"), cheap[:1], _("It does the everyday work."))
        advice = _("Optional. It takes over when the tier's model fails; best on another provider.")
        yield self._route_step("cheap fallback", _("Cheap fallback"), cheap[1:], advice)
        yield self._route_step("strong fallback", _("Strong fallback"), strong[1:], advice)
        hosts, mode = self.app.snapshot.hosts, self.control.config.settings().tiers.mode
        yield SetupStep(
            "start",
            _("Start working"),
            bool(hosts),
            found["hosts"].text if hosts else _("Start DSH as always, or restart it."),
            _(
                "Mode {mode}: {meaning}. {key} opens the panel.",
                key=self.app.key_of("setup.step", "Enter"),
                mode=_(mode),
                meaning=describe_mode(mode),
            ),
        )

    def _providers_step(self) -> SetupStep:
        usable = [each.id for each in list_providers(self.control) if not each.problem]
        advice = _("Store DeepSeek's key, or add another provider to fall back on.")
        return SetupStep("providers", _("Providers"), bool(usable), ", ".join(usable) or _("no key"), advice)

    def _route_step(self, key: str, name: str, routes: list[Route], advice: str) -> SetupStep:
        for route, reason in unusable_routes(self.control, routes).items():
            state = _("{route} is unusable: {reason}.", route=route_name(route), reason=reason)
            return SetupStep(
                key, name, False, state, _("Add its provider or key under Providers, or choose another.")
            )
        return SetupStep(
            key, name, bool(routes), " → ".join(map(describe_route, routes)) or _("none"), advice
        )

    @work(thread=True, group="history")
    def _show_history(self) -> None:
        """Show what past sessions cost, and then what shorter tool results would have saved."""

        def progress(done: int, total: int) -> None:
            if get_current_worker().is_cancelled:
                raise WorkerCancelled
            show(Content.styled(_("Replaying {done} of {total} sessions…", done=done, total=total), MUTED))

        def show(*more: Content) -> None:
            self.call_later(history.show, Content("\n").join([*spent, *more]))

        history = self.history
        with suppress(WorkerCancelled), self.app.reporting_refusals():
            spent = list(self._spending())
            show()
            if self.app.snapshot.sessions:
                report = replay_home(self.control, progress=progress).report
                saving = _(
                    "Shorter tool results would have saved {tokens} tokens and {money}.",
                    tokens=short_count(report.net.tokens),
                    money=format_money(report.net.money, report.currency),
                )
                show(Content.styled(saving, "b"), Content.styled(headline(report), MUTED))

    def _spending(self) -> Iterator[Content]:
        sessions = len(self.app.snapshot.sessions)
        if not sessions:
            yield Content.styled(_("No sessions yet. To look around first: dshsuite-tui --demo"), MUTED)
            return
        report = usage_report(self.control, "model")
        cost = format_cost(report.total.cost, report.total.unpriced, report.currency)
        spent = ngettext("{count} session cost {cost}.", "{count} sessions cost {cost}.", sessions, cost=cost)
        yield Content.styled(spent, "b")
        for row in report.rows[:MODELS_LISTED]:
            cost = format_cost(row.totals.cost, row.totals.unpriced, report.currency)
            yield Content.assemble(f"{cost:>10}  ", (one_line(row.key), MUTED))
        if report.total.unpriced:
            yield Content.styled(next(iter(caveats(report))), MUTED)


def _first_open_step(is_done: dict[str, bool], *keys: str) -> str:
    """Return the first of these steps that is not done, or else the choice of the strong tier."""
    return next((key for key in keys if not is_done[key]), "strong")
