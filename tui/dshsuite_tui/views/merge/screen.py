"""What merging an isolated session would do to the project, with the keys that merge and discard it."""

import sqlite3
from pathlib import Path
from typing import ClassVar

from textual import getters, on, work
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.worker import get_current_worker

from dshsuite.contracts.session import Session, title_of
from dshsuite.errors import Refusal
from dshsuite.features.isolation import api
from dshsuite.features.isolation.api import FileMerge, MergePlan, wording
from dshsuite.home.copies import CopyRecord, record_at
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line, printable
from dshsuite.trees.diffs import quoted
from dshsuite_tui.views.changes.browser import DiffBrowser
from dshsuite_tui.views.changes.diff import DiffRow, diff_rows
from dshsuite_tui.views.changes.marks import ADDED, REMOVED, WARNING
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import set_subtitle, set_title

SHOWN_CONFLICT_LINES = 200
_LETTER_STYLES = {"A": ADDED, "M": WARNING, "D": REMOVED, "C": f"bold {REMOVED}"}


class MergeTable(RowTable[FileMerge]):
    def __init__(self) -> None:
        columns = [
            Column[FileMerge]("", _letter, 1),
            Column("", self.text_of, 8, grow=1),
            Column("", lambda file: Content.styled(_("conflict") if file.why else "", REMOVED), 8),
        ]
        super().__init__(columns, lambda file: file.path, classes="pane")

    def text_of(self, row: FileMerge) -> str:
        return quoted(row.path)


class MergeScreen(DiffBrowser):
    HELP = _(
        "The work of an isolated session that is not in the project yet. A merge keeps the project's own "
        "changes, and leaves its commits and its index alone."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("M", "merge", _("merge"), tooltip=_("merge these changes into the project"), id="merge"),
        Binding("X", "discard", _("discard"), tooltip=_("delete the copy"), id="merge.discard"),
    ]
    WRITING_ACTIONS = frozenset({"merge", "discard"})

    files = getters.query_one(MergeTable)

    def __init__(self, session: str | None = None) -> None:
        """By default it shows the session that is selected when it opens."""
        super().__init__()
        self._session = session
        self._record: CopyRecord | None = None
        self._plan: MergePlan | None = None
        self._planned_for: tuple[str, str, float] | None = None
        self._why_empty = _("Comparing the copy with the project…")

    @property
    def session(self) -> Session | None:
        self._session = self._session or self.app.selected
        selected = self.app.snapshot.by_id.get(self._session or "")
        return selected and self.app.root_of(selected)

    def create_file_table(self) -> MergeTable:
        return MergeTable()

    def on_screen_suspend(self) -> None:
        self._planned_for = None  # The project may change while the view is hidden.

    def obstacles(self) -> dict[str, str]:
        found = super().obstacles()
        if not self.files.rows:
            found["merge"] = self._why_empty
        if self._record is None or self._record.state == "removed":
            return found | {"discard": self._why_empty}
        try:
            api.require_at_rest(self._record, self.app.snapshot.sessions)
        except Refusal as refusal:
            found |= dict.fromkeys(self.WRITING_ACTIONS, str(refusal))
        return found

    def reload(self) -> None:
        session = self.session
        if session is None:
            self._show(None, None, _("No session is selected."))
        elif not record_at(self.control.home, session.cwd):
            set_title(self.files, f"{_('Merge')} · {title_of(session)}")
            direct = _(
                "This session works in the project itself.\nFor a copy, start one with “isolated” ticked."
            )
            self._show(None, None, direct)
        elif self._planned_for != (session.id, session.state, session.updated_at):
            self._planned_for = session.id, session.state, session.updated_at
            set_title(self.files, f"{_('Merge')} · {title_of(session)}")
            self.files.show(self.files.rows, self._why_empty)
            self._read_plan(session)

    @on(MergeTable.Highlighted, "MergeTable")
    def follow_cursor(self) -> None:
        file = self.files.current
        set_title(self.diff, quoted(file.path) if file else "")
        if file and self._record:
            self._read_diff(self._record, file)
        else:
            self.diff.show([])

    def action_merge(self) -> None:
        plan = self._plan
        if plan is None:
            return

        def merge() -> str | None:
            try:
                outcome = api.merge(self.control, plan, despite_conflicts=True)
            finally:
                self.call_later(self._plan_again)
            said = "\n".join(wording.outcome_lines(outcome)[:6])
            if outcome.marked or outcome.left:
                self.app.warn(said)
                return None
            return said

        verb = _("Merge with markers") if plan.conflicts else _("Merge")
        self.app.confirm(printable(wording.merge_question(plan)), verb, lambda: self.app.perform(merge))

    def action_discard(self) -> None:
        record = self._record
        if record is None:
            return

        def discard() -> str:
            api.require_at_rest(record, self.app.snapshot.sessions)
            api.discard(self.control, record)
            self.call_later(self._plan_again)
            return _("Discarded the copy. The project is unchanged.")

        losses = wording.discard_lines(self._plan.changes) if self._plan else [self._why_empty]
        question = "\n".join((_("Delete this copy? That cannot be undone."), *losses))
        self.app.confirm(printable(question), _("Discard"), lambda: self.app.perform(discard))

    def _plan_again(self) -> None:
        self._planned_for = None
        self.reload_if_visible()

    @work(thread=True, exclusive=True, group="plan")
    def _read_plan(self, session: Session) -> None:
        record, plan, why_empty = None, None, _("There is nothing to merge.")
        try:
            record = api.copy_of(self.control, session)
            plan = api.plan(self.control, record)
            if record.merged_at:
                why_empty = _("All its work has been merged.")
        except (Refusal, OSError, sqlite3.Error) as error:
            why_empty = printable(str(error))
        if not get_current_worker().is_cancelled:
            self.call_later(self._show, record, plan, why_empty)

    def _show(self, record: CopyRecord | None, plan: MergePlan | None, why_empty: str) -> None:
        self._record, self._plan, self._why_empty = record, plan, why_empty
        files, remarks = (plan.files, wording.left_behind(plan.changes)) if plan else ([], [])
        before = self.files.current
        self.files.show(sorted(files, key=lambda file: not file.why), why_empty)
        count = ngettext("{count} file", "{count} files", len(files))
        project = one_line(Path(record.source_root).name, 24) if record else ""
        set_subtitle(self.files, f"{count} → {project}" if files else "")
        self.show_caveats(Content.styled("\n".join(remarks), WARNING))
        self.set_class(not files, "-empty")
        if self.files.current != before:
            self.follow_cursor()
        self.show_keys()

    @work(thread=True, exclusive=True, group="diff")
    def _read_diff(self, record: CopyRecord, file: FileMerge) -> None:
        with self.app.reporting_refusals():
            (diffs,) = api.diffs(self.control, record, [file])
            remarks = [wording.remark(file), *wording.conflict_lines(file)[:SHOWN_CONFLICT_LINES]]
            heading = [Content.styled(printable(line.expandtabs(4)), WARNING) for line in remarks if line]
            rows = [DiffRow(place, line) for place, line in enumerate(heading)]
            rows += [row._replace(place=row.place + len(heading)) for row in diff_rows([], diffs)]
            self.call_later(self._show_diff, file, rows)

    def _show_diff(self, file: FileMerge, rows: list[DiffRow]) -> None:
        if file == self.files.current:
            self.show_diff(rows)


def _letter(file: FileMerge) -> Content:
    return Content.styled(wording.letter(file), _LETTER_STYLES[wording.letter(file)])
