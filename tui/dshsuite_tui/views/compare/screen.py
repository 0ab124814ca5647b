"""Comparisons, with the figures of each variant and the runs that can be merged."""

from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import ClassVar

from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from dshsuite.client.comparing import wording
from dshsuite.client.comparing.figures import best_run, results_of
from dshsuite.client.comparing.records import Comparison, TrialRun, all_comparisons, is_running, save
from dshsuite.client.comparing.running import ask_to_stop, delete_comparison, run_in_background
from dshsuite.client.starting import recent_folders
from dshsuite.contracts.session import short_id
from dshsuite.i18n import _
from dshsuite.pricing.money import format_cost
from dshsuite.text import clock_duration, one_line
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.compare.form import CompareForm
from dshsuite_tui.views.merge.screen import MergeScreen
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

_OUTCOME_STYLES = {"solved": "$text-success", "running": "$text-primary", "planned": MUTED, "stopped": MUTED}


class VariantTable(RowTable[list[str]], can_focus=False):
    def __init__(self) -> None:
        shapes = ((24, 1, 0), (6, 0, 0), (7, 0, 0), (23, 0, 0), (17, 0, 1), (12, 0, 2))
        columns = [
            Column[list[str]](heading, itemgetter(place), width, grow, minor=minor)
            for place, (heading, (width, grow, minor)) in enumerate(
                zip(wording.headings(), shapes, strict=True)
            )
        ]
        super().__init__(columns, itemgetter(0), classes="pane")


class RunTable(RowTable[TrialRun]):
    currency = "USD"
    best: str | None = None

    def __init__(self) -> None:
        columns = [
            Column[TrialRun](_("session"), lambda run: short_id(run.session), 8, minor=2),
            Column(_("variant"), lambda run: one_line(run.variant), 14, grow=1),
            Column(_("result"), self._outcome, 17),
            Column(_("cost"), self._cost, 8, right=True),
            Column(_("time"), lambda run: clock_duration(run.seconds) if run.requests else "", 5, right=True),
            Column(_("requests"), lambda run: str(run.requests or ""), 8, right=True, minor=1),
        ]
        super().__init__(columns, lambda run: run.session, classes="pane")

    def _outcome(self, run: TrialRun) -> Content:
        label = _("solved, the best") if run.session == self.best else wording.run_label(run)
        return Content.styled(label, _OUTCOME_STYLES.get(run.outcome, "$text-warning"))

    def _cost(self, run: TrialRun) -> str:
        return format_cost(run.cost, run.unpriced, self.currency) if run.requests else ""


class CompareScreen(SuiteScreen):
    HELP = _(
        "One task, run in isolated copies under several settings. A figure is the mean of a variant's runs, "
        "with the lowest and the highest. A comparison goes on when the panel is closed."
    )
    AUTO_FOCUS = "RunTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", _("back"), id="back"),
        Binding("n", "new", _("new"), tooltip=_("start a comparison"), id="new"),
        Binding("M", "merge", _("merge"), tooltip=_("review and merge this run"), id="merge"),
        Binding("x", "stop", _("stop"), tooltip=_("stop the comparison"), id="stop"),
        Binding("r", "resume", _("resume"), tooltip=_("make the runs that are left"), id="resume"),
        Binding("X", "discard", _("discard"), tooltip=_("delete it, with its copies"), id="merge.discard"),
        Binding("left_square_bracket", "turn(1)", _("older"), id="tab.previous"),
        Binding("right_square_bracket", "turn(-1)", _("newer"), show=False, id="tab.next"),
    ]
    WRITING_ACTIONS = frozenset({"new", "stop", "resume", "discard"})

    variants = getters.query_one(VariantTable)
    runs = getters.query_one(RunTable)

    def __init__(self) -> None:
        super().__init__()
        self._all: list[Comparison] = []
        self._shown: Comparison | None = None
        self._has_runner = False
        self._is_placed = False
        self._unsent = ""

    def compose_body(self) -> ComposeResult:
        yield VariantTable()
        yield Text(id="verdict")
        yield RunTable()

    def on_mount(self) -> None:
        self.set_interval(1, self.reload_if_visible)  # A comparison's file wakes no feed.

    def obstacles(self) -> dict[str, str]:
        shown, run, found = self._shown, self.runs.current, {}
        if len(self._all) < 2:
            found["turn"] = _("There is no other comparison.")
        if run is None or run.session not in self.app.snapshot.by_id:
            found["merge"] = _("Select a run that has started.")
        if shown is None or not shown.runs_that_are("planned", "running"):
            found["resume"] = _("No run is left to make.")
        if shown is None:
            found["discard"] = _("There is no comparison yet.")
        if self._has_runner:
            return found | dict.fromkeys(
                ("resume", "discard"), _("That comparison is still running. Stop it first.")
            )
        return found | {"stop": _("That comparison is not running.")}

    def reload(self) -> None:
        self._all, wanted = all_comparisons(self.control.home), self._shown and self._shown.id
        shown = self._shown = next(
            (each for each in self._all if each.id == wanted), next(iter(self._all), None)
        )
        self._has_runner = bool(shown and is_running(self.control.home, shown))
        self.variants.display = self.query_one("#verdict").display = shown is not None
        if shown:
            self._show(shown)
            return
        set_title(self.runs, _("Compare"))
        empty = _(
            "No comparison yet.\n{key} runs a task under several settings, and shows what each costs.",
            key=self.app.key_of("new", "n"),
        )
        self.runs.show([], empty)

    def _show(self, shown: Comparison) -> None:
        set_title(
            self.variants,
            f"{_('Compare')} · {one_line(shown.task, 50)} · {one_line(Path(shown.project).name)}",
        )
        set_subtitle(self.variants, wording.progress(shown))
        self.variants.styles.height = len(shown.variants) + 3
        self.variants.show([wording.result_cells(result, shown.currency) for result in results_of(shown)])
        lines = [*wording.verdict(shown), one_line(shown.problem or "")]
        self.query_one("#verdict", Text).show("\n".join(filter(None, lines)))
        best = best_run(shown)
        is_new_best = self.runs.best != (best and best.session)
        self.runs.currency, self.runs.best = shown.currency, best.session if best else None
        set_title(self.runs, _("Runs · check: {command}", command=one_line(shown.check, 50)))
        self.runs.show(shown.runs)
        if is_new_best:
            self.runs.notify_style_update()  # It drops the rows that were drawn.
            self.runs.refresh()
        if best and not self._is_placed:
            self.runs.point_at(best.session)
        self._is_placed = True

    @on(RunTable.Highlighted, "RunTable")
    def follow_cursor(self) -> None:
        self.show_keys()

    @on(RunTable.Selected, "RunTable")
    def open_conversation(self, event: RunTable.Selected) -> None:
        from dshsuite_tui.views.conversation.screen import ConversationScreen

        session = self.app.snapshot.by_id.get(event.row.session)
        if session:
            self.app.selected = session.id
            self.app.push_screen(ConversationScreen(session))

    def action_merge(self) -> None:
        if self.runs.current:
            self.app.push_screen(MergeScreen(self.runs.current.session))

    def action_turn(self, direction: int) -> None:
        if self._shown:
            self._shown = self._all[(self._all.index(self._shown) + direction) % len(self._all)]
            self._is_placed = False
            self.reload_if_visible()

    def action_new(self) -> None:
        folders = recent_folders(self.app.snapshot.sessions, with_current=not self.app.demo)
        form = CompareForm(self._unsent, folders)

        def start(comparison: Comparison | None) -> None:
            self._unsent = "" if comparison else form.box.text
            with self.app.reporting_refusals():
                if comparison:
                    save(self.control.home, comparison)
                    self._shown = comparison
                    self.action_resume()

        self.app.push_screen(form, start)

    def action_resume(self) -> None:
        shown = self._shown
        if shown:
            self.app.perform(lambda: run_in_background(self.control, shown))

    def action_stop(self) -> None:
        shown = self._shown
        if shown:
            question = _("Stop this comparison? The runs that are working will not count.")
            self.app.confirm(
                question, _("Stop"), lambda: self.app.perform(lambda: ask_to_stop(self.control, shown))
            )

    def action_discard(self) -> None:
        shown = self._shown
        if shown:
            question = _(
                "This deletes the copies of all its runs, merged or not: {task}", task=one_line(shown.task)
            )
            delete = partial(delete_comparison, self.control, shown)
            self.app.confirm(question, _("Discard"), lambda: self.app.perform(delete))
