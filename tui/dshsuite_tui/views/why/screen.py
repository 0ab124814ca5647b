"""Why a session, a day, a model or a project cost what it did."""

import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from typing import ClassVar, Literal

from textual import getters, on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.worker import Worker, WorkerCancelled, get_current_worker

from dshsuite.client.why import (
    advice_on,
    explain_session,
    explain_sessions,
    selected_bills,
    set_price,
    subagent_bills,
)
from dshsuite.config.scope import Change
from dshsuite.features.history.api import Advice, CacheBreak, Explanation, Item, Selection
from dshsuite.i18n import _, ngettext
from dshsuite.pricing.bills import Totals
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.why import lines
from dshsuite_tui.views.why.lines import Line, Narrowing
from dshsuite_tui.views.why.overview import StepChart, overview_lines
from dshsuite_tui.widgets.filter_bar import FilterBar
from dshsuite_tui.widgets.table import RowTable
from dshsuite_tui.widgets.tabs import tabs
from dshsuite_tui.widgets.text import Text, set_subtitle, set_title

REFRESH_SECONDS = 2
Tab = Literal["sessions", "turns", "items", "content", "files", "breaks", "advice"]


@dataclass(frozen=True)
class Topic:
    """The calls that a Why screen explains."""

    trail: tuple[str, ...]
    """The way to it, for the title."""
    selection: Selection = field(default_factory=Selection)
    session: str | None = None
    folder: str | None = None


class WhyScreen(SuiteScreen):
    HELP = _(
        "An item costs its first sending, and every later request that carried it. Advice shows the most"
        " that it would have saved."
    )
    AUTO_FOCUS = "RowTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "turn_tab(-1)", _("previous list"), show=False, id="tab.previous"),
        Binding("right_square_bracket", "turn_tab(1)", _("next list"), id="tab.next"),
        Binding("slash", "filter", _("filter"), id="filter"),
        Binding("escape", "back", _("back"), id="back"),
    ]

    table: getters.query_one[RowTable[Line]] = getters.query_one("#lines", RowTable)
    overview = getters.query_one("#overview", Text)
    filter_bar = getters.query_one(FilterBar)

    @dataclass
    class Explained(Message):
        """The worker has explained `done` of the topic's sessions."""

        found: Explanation
        bills: dict[str, Totals]
        """Of the topic's sessions, or of its one session's subagents."""
        advice: list[Advice] | None = None
        """None until all are done."""
        done: int = 0

    def __init__(self, topic: Topic | None = None, tab: Tab | None = None) -> None:
        """Without a topic, explain the selected session, or all sessions if there is none."""
        super().__init__()
        selected = self.app.selected_session
        if topic is None and selected:
            topic = Topic((_("Sessions"), self.app.name_of(selected.id, 50)), session=selected.id)
        self._topic = topic or Topic((_("Sessions"),))
        self._tab: Tab = tab or ("turns" if self._topic.session else "sessions")
        self._narrowed: tuple[Narrowing, Tab, Hashable] | None = None
        """What the items are limited to, and the list and the line from which that was opened."""
        self._shown = self.Explained(Explanation("USD"), {})
        self._scale = lines.Scale()
        self._stamp: object = None
        self._worker: Worker[None] | None = None

    def compose_body(self) -> ComposeResult:
        columns = lines.columns(lambda: self._scale)
        yield Text(id="overview", classes="pane")
        yield StepChart()
        yield FilterBar()
        yield RowTable(columns, attrgetter("key"), id="lines", classes="pane")
        yield Text(id="detail")

    def on_mount(self) -> None:
        self.set_interval(REFRESH_SECONDS, self._explain_if_changed)
        self.show_explanation(self._shown)

    def on_screen_resume(self) -> None:
        self._explain_if_changed()

    def action_turn_tab(self, step: int) -> None:
        order = list(self._tabs())
        self.action_show_tab(order[(order.index(self._tab) + step) % len(order)])

    def action_show_tab(self, tab: Tab) -> None:
        self._tab, self._narrowed = tab, None
        self._show_lines()
        self.table.action_jump(0)

    def action_back(self) -> None:
        if self.filter_bar.value:
            self.action_clear_filter()
        elif self._narrowed:
            _narrowing, tab, key = self._narrowed
            self.action_show_tab(tab)
            self.table.point_at(key)
        else:
            self.app.pop_screen()

    @on(RowTable.Selected)
    def open_line(self, event: RowTable.Selected) -> None:
        line: Line = event.row
        match line.target:
            case str(session):
                trail = *self._topic.trail, self.app.name_of(session, 40)
                self.app.push_screen(WhyScreen(replace(self._topic, trail=trail, session=session)))
            case Narrowing():
                self._narrowed, self._tab = (line.target, self._tab, line.key), "items"
                self.filter_bar.clear()
                self._show_lines()
                self.table.action_jump(0)
            case Advice():
                self._follow(line.target)
            case _:
                self._open_conversation(line.target)

    @on(Explained)
    def show_explanation(self, shown: Explained) -> None:
        self._shown = shown
        is_reading = shown.advice is None
        reading = _("reading logs {done}/{total}", done=shown.done, total=len(shown.bills) or 1)
        calls = ngettext("{count:,} call", "{count:,} calls", shown.found.totals.calls)
        set_title(self.overview, " › ".join(self._topic.trail))
        set_subtitle(self.overview, reading if is_reading else calls)
        has_calls = shown.found.totals.calls
        self.overview.show(Content("\n").join(filter(None, overview_lines(shown.found))) if has_calls else "")
        self.query_one(StepChart).show(shown.found)
        self._show_lines()

    def _explain_if_changed(self) -> None:
        """Follow one session as it works. Many take seconds, so only a change of settings repeats them."""
        session = self.app.snapshot.by_id.get(self._topic.session or "")
        if self.is_current and (self._worker is None or self._worker.is_finished):
            with self.app.reporting_refusals():
                figures = session and (session.tokens, session.cost)
                stamp = figures, self.control.config.stamp(), self.app.snapshot.indexing is None
                if stamp != self._stamp:
                    self._stamp, self._worker = stamp, self._explain(self._topic)

    @work(thread=True, group="why")
    def _explain(self, topic: Topic) -> None:
        shown_at = 0.0

        def progress(done: int, so_far: Explanation) -> None:
            nonlocal shown_at
            if get_current_worker().is_cancelled:
                raise WorkerCancelled
            if time.monotonic() - shown_at > REFRESH_SECONDS / 2:
                shown_at = time.monotonic()
                self.post_message(self.Explained(so_far.copy(), bills, done=done))

        with suppress(WorkerCancelled), self.app.reporting_refusals():
            if topic.session:
                bills = subagent_bills(self.control, topic.session, topic.selection)
                found = explain_session(self.control, topic.session, topic.selection)
            else:
                bills = selected_bills(self.control, topic.selection, topic.folder)
                found = explain_sessions(self.control, bills, topic.selection, progress)
            self.post_message(self.Explained(found, bills, advice_on(self.control, found)))

    def _tabs(self) -> dict[Tab, str]:
        labels: dict[Tab, str] = {"turns": _("turns")} if self._topic.session else {"sessions": _("sessions")}
        labels |= {"items": _("items"), "content": _("content"), "files": _("files")}
        labels["breaks"] = f"{_('breaks')} {len(self._shown.found.breaks)}"
        labels["advice"] = f"{_('advice')} {len(self._shown.advice or ())}"
        if self._topic.session and (self._shown.bills or self._tab == "sessions"):
            labels["sessions"] = _("subagents")
        return labels

    def _lines(self) -> Iterable[Line]:
        found = self._shown.found
        match self._tab:
            case "sessions":
                return lines.session_lines(self._shown.bills, found.currency, self.app.name_of)
            case "items":
                return lines.item_lines(
                    found, filter(self._narrowed and self._narrowed[0].keeps, found.items)
                )
            case "advice":
                enter = self.app.key_of("row.open", "enter")
                return lines.advice_lines(found, self._shown.advice or (), enter)
        by_tab = {"turns": lines.turn_lines, "content": lines.content_lines, "files": lines.file_lines}
        return by_tab.get(self._tab, lines.break_lines)(found)

    @on(FilterBar.Changed)
    def _show_lines(self) -> None:
        listed = list(self._lines())
        shown = [line for line in listed if self.filter_bar.matches(f"{line.note} {line.name}")]
        labels = self._tabs()
        if self._narrowed:
            labels = {"items": f"{labels[self._narrowed[1]]} › {self._narrowed[0].title}"}
        wanted = self.filter_bar.value.strip()
        set_title(self.table, tabs(labels, self._tab, "show_tab") + (f" /{wanted}" if wanted else ""))
        whole = self._shown.found.whole
        if self._tab == "sessions":  # They may not all be explained yet, and subagents are billed apart.
            whole = sum(line.weight for line in listed)
        scale = lines.Scale.of(shown, whole)
        if scale != self._scale:
            self._scale = scale
            self.table.notify_style_update()  # Every line changes.
            self.table.refresh()
        self.table.show(shown, self._empty_text())
        self._show_detail()

    @on(RowTable.Highlighted)
    def _show_detail(self) -> None:
        self.query_one("#detail", Text).show(self.table.current.detail if self.table.current else "")

    def _empty_text(self) -> str:
        back = self.app.key_of("back", "Esc")
        if self.filter_bar.value.strip():
            return _("No row matches. {key} clears the filter.", key=back)
        if self._shown.advice is None:
            return _("Reading DSH's logs…")
        if not self._shown.found.totals.calls:
            return _("No model calls to explain. {key} goes back.", key=back)
        if self._narrowed:
            return _("Nothing of this is among the dearest items. Open a session to see all of its own.")
        return {
            "breaks": _("The cache held in every request."),
            "advice": _("Nothing here would save 1% of this bill."),
        }.get(self._tab, _("No call named a file."))

    def _open_conversation(self, part: Item | CacheBreak) -> None:
        from dshsuite_tui.views.conversation.screen import ConversationScreen

        session = self.app.snapshot.by_id.get(part.session)
        if session and part.seq is not None:
            self.app.push_screen(ConversationScreen(session, part.seq))
        else:
            self.app.tell(_("The log holds no text for this."))

    def _follow(self, advice: Advice) -> None:
        def save(edit: Callable[[], Change], description: str) -> None:
            self.app.save(edit, description)
            self._explain_if_changed()

        def priced(text: str) -> None:
            edit = partial(set_price, self.control, advice.subject, text)
            save(edit, _("{route} has a price.", route=advice.subject))

        fix = advice.fix
        if not (fix or advice.kind == "unpriced"):
            self.app.tell(_("No setting does this."))
            return
        with self.app.reporting_refusals():
            self.control.require_writable()
            if fix:
                edit = partial(self.control.config.set, fix.key, fix.value)
                question = _("Set {setting} to {value} for all sessions?", setting=fix.key, value=fix.typed)
                self.app.confirm(question, _("Apply"), partial(save, edit, f"{fix.key}: {fix.typed}"))
            else:
                question = _(
                    "Prices of {route}, in {currency} a million tokens: input, cached input, output",
                    route=advice.subject,
                    currency=self._shown.found.currency,
                )
                self.app.ask(question, priced, placeholder="0.15 0.003 0.6")
