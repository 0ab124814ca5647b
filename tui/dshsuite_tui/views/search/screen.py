"""Search over all sessions, as one types. A hit opens its conversation at that place."""

import re
from collections import Counter
from datetime import date
from pathlib import PureWindowsPath
from typing import ClassVar

from msgspec.structs import replace
from textual import getters, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input
from textual.worker import get_current_worker

from dshsuite.client.periods import PERIODS, Period, parse_period
from dshsuite.contracts.session import short_id
from dshsuite.features.search.api import KINDS, Hit, Query, Search, kind_label
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.views.search.searcher import Searcher
from dshsuite_tui.widgets.choose import Choice, Choose
from dshsuite_tui.widgets.marks import MUTED, moment
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import set_subtitle, set_title

PAGE = 40
"""The hits that are fetched at first. Twice as many follow when the cursor nears the last."""


class SearchScreen(SuiteScreen):
    HELP = _(
        "Finds messages, calls, paths and results that hold every word; double quotes keep a phrase "
        "together. {open} opens the conversation at that place."
    )
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "app.pop_screen", _("back"), id="back"),
        Binding("enter", "open", _("open"), priority=True, id="row.open"),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("f2", "choose_project", _("project"), tooltip=_("search one project"), id="search.project"),
        Binding("f3", "choose_kind", _("kind"), tooltip=_("search one kind of text"), id="search.kind"),
        Binding("f4", "choose_period", _("period"), tooltip=_("search one period"), id="search.period"),
        Binding("slash", "focus('Input')", _("search"), show=False, id="filter"),
    ]

    table: getters.query_one[RowTable[Hit]] = getters.query_one(RowTable)

    def __init__(self) -> None:
        super().__init__()
        self._searcher = Searcher(Search(self.control), self.post_message)
        self._query = Query("")
        self._found = Searcher.Found(self._query, [])
        self._limit = PAGE
        self._period: Period | None = None
        self._is_indexed = False
        self._opens_next_hit = False

    def compose_body(self) -> ComposeResult:
        box = Input(placeholder=_("search all sessions"), compact=True, select_on_focus=False)
        box.cursor_blink = False
        yield box
        columns: list[Column[Hit]] = [
            Column(_("when"), lambda hit: Content.styled(moment(hit.at), MUTED), 8),
            Column(_("project"), lambda hit: one_line(PureWindowsPath(hit.cwd or "").name), 10, minor=1),
            Column(_("session"), lambda hit: hit.title or short_id(hit.session), 14, grow=1),
            Column(_("kind"), lambda hit: Content.styled(kind_label(hit.kind), "$text-secondary"), 7),
            Column(_("text"), self._marked_text, 40, grow=4),
        ]
        yield RowTable(columns, lambda hit: (hit.session, hit.seq, hit.kind, hit.text), classes="pane")

    def on_mount(self) -> None:
        self.show_hits(self._found)
        # The app's worker, so that a first index is finished even if this view is closed.
        self.app.run_worker(self._run_searcher, group="search", exclusive=True, thread=True)

    def on_unmount(self) -> None:
        self._searcher.close()

    def reload(self) -> None:
        if self.app.snapshot.indexing is None:
            self._searcher.follow_logs()

    def _run_searcher(self) -> None:
        worker = get_current_worker()
        with self.app.reporting_refusals():
            self._searcher.run(lambda: worker.is_cancelled)

    def _ask(self, query: Query) -> None:
        self._query, self._limit, self._opens_next_hit = query, PAGE, False
        self._searcher.ask(query, self._limit)

    def _marked_text(self, hit: Hit) -> Content:
        needles = re.compile("|".join(map(re.escape, self._found.query.needles)), re.IGNORECASE)
        return Content(hit.text).highlight_regex(needles, style="b u $text-warning")

    @on(Input.Changed)
    def search_for(self, event: Input.Changed) -> None:
        self._ask(replace(self._query, text=event.value))

    @on(Searcher.Found)
    def show_hits(self, found: Searcher.Found) -> None:
        is_new, self._found = found.query != self._found.query, found
        empty = found.problem or (_("Nothing was found.") if self._is_indexed else _("Nothing so far."))
        if not found.query.text.strip():
            empty = _("Type a word, an identifier or a file name.")
        self.table.show(found.hits, empty, stay_on_top=True)
        if is_new:
            self.table.action_jump(0)
            self.table.notify_style_update()  # It drops the rows that were drawn with the old marks.
            self.table.refresh()
        self._show_title()
        if self._opens_next_hit and found.query == self._query:
            self.action_open()

    @on(Searcher.Progressed)
    def show_progress(self, message: Searcher.Progressed) -> None:
        note = ""
        if message.progress:
            done, total = message.progress
            note = _("indexing {done}/{total}", done=done, total=total)
        elif not self._is_indexed:
            self._is_indexed = True
            self.show_hits(self._found)
        set_subtitle(self.table, note)

    def _show_title(self) -> None:
        query, count = self._found.query, len(self.table.rows)
        hits = ngettext("{count} hit", "{count} hits", count)
        if count >= self._limit:
            hits = _("the newest {count} hits", count=count)
        filters = (
            query.project and one_line(PureWindowsPath(query.project).name),
            query.kind and kind_label(query.kind),
            self._period.label if self._period else None,
        )
        parts = (f"{_('Sessions')} › {_('Search')}", *filters, query.text.strip() and hits)
        set_title(self.table, " · ".join(filter(None, parts)))

    @on(RowTable.Highlighted)
    def fetch_more(self, event: RowTable.Highlighted) -> None:
        if len(self.table.rows) >= self._limit and event.row in self.table.rows[-PAGE // 2 :]:
            self._limit *= 2
            self._searcher.ask(self._query, self._limit)

    def action_move(self, rows: int) -> None:
        self.table.action_move(rows)

    def action_page(self, pages: int) -> None:
        self.table.action_page(pages)

    @on(RowTable.Selected)
    def action_open(self) -> None:
        """Open the hit under the cursor. If the hits are those of an earlier query, wait for the new."""
        from dshsuite_tui.views.conversation.screen import ConversationScreen

        self._opens_next_hit, hit = self._found.query != self._query, self.table.current
        session = self.app.snapshot.by_id.get(hit.session) if hit else None
        if hit and session and not self._opens_next_hit:
            self.app.push_screen(ConversationScreen(session, hit.seq, self._query.needles[0]))

    def action_choose_project(self) -> None:
        counts = Counter(each.copy_of or each.cwd for each in self.app.snapshot.sessions if each.cwd)
        choices = [
            (cwd, PureWindowsPath(cwd).name, one_line(cwd, 50)) for cwd, _count in counts.most_common()
        ]
        self._choose("project", _("Search in which project?"), [("", _("All projects"), ""), *choices])

    def action_choose_kind(self) -> None:
        choices: list[Choice[str]] = [(kind, kind_label(kind), "") for kind in KINDS]
        self._choose("kind", _("Search which kind of text?"), [("", _("All kinds"), ""), *choices])

    def _choose(self, field: str, question: str, choices: list[Choice[str]]) -> None:
        def chosen(value: str | None) -> None:
            if value is not None:
                self._ask(replace(self._query, **{field: value or None}))

        self.app.push_screen(Choose(question, choices, getattr(self._query, field)), chosen)

    def action_choose_period(self) -> None:
        def chosen(period: Period | None) -> None:
            if period is other:
                self.app.ask(_("One day, or the first and the last"), lambda text: chosen(parse_period(text)))
            elif period:
                self._period, (since, until) = period, period.days(date.today())
                self._ask(replace(self._query, since=since, until=until))

        other = Period(_("Other days…"))
        choices = [(period, period.label, "") for period in (*PERIODS, other)]
        self.app.push_screen(Choose(_("Search which period?"), choices, self._period), chosen)
