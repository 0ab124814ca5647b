"""The selected session's changes, with their diffs and the keys that take them back."""

from collections.abc import Callable
from typing import ClassVar

from textual import getters, on, work
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.worker import get_current_worker

from dshsuite.contracts.session import title_of
from dshsuite.features.checkpoints.api import (
    ChangedFile,
    ChangeOverview,
    FileChange,
    RestorePlan,
    SessionRecord,
    catch_up,
    restore,
    send_remark,
    wording,
)
from dshsuite.i18n import _
from dshsuite_tui.views.changes import marks
from dshsuite_tui.views.changes.browser import DiffBrowser
from dshsuite_tui.views.changes.diff import DiffRow, diff_rows
from dshsuite_tui.views.changes.following import OverviewReader
from dshsuite_tui.views.changes.preview import RestorePreview
from dshsuite_tui.widgets.table import Column, RowTable
from dshsuite_tui.widgets.text import set_subtitle, set_title

EXTENT_WIDTH = 11
OTHER_CELLS = EXTENT_WIDTH + 8
"""Of a row of files, beside the path."""


class FileTable(RowTable[ChangedFile]):
    def __init__(self) -> None:
        columns = [
            Column("", marks.letter, 1),
            Column("", self._path_cell, 8, grow=1),
            Column("", marks.extent, EXTENT_WIDTH, right=True),
        ]
        super().__init__(columns, lambda file: file.change.path, classes="pane")

    def text_of(self, row: ChangedFile) -> str:
        return wording.path_label(row.change)

    def _path_cell(self, file: ChangedFile) -> Content:
        return marks.name(file, self.scrollable_content_region.width - OTHER_CELLS)


class ChangesScreen(DiffBrowser):
    HELP = _(
        "What the session changed, as a whole or turn by turn. A restore is shown first, and can be undone."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "turn(-1)", _("turns"), tooltip=_("earlier turn"), id="tab.previous"),
        Binding("right_square_bracket", "turn(1)", _("later turn"), show=False, id="tab.next"),
        Binding("m", "remark", _("remark"), tooltip=_("send the agent a remark on this hunk"), id="message"),
        Binding("u", "restore_file", _("restore file"), tooltip=_("take back this file"), id="changes.file"),
        Binding(
            "U", "restore_all", _("restore all"), tooltip=_("take back every listed file"), id="changes.all"
        ),
        Binding("z", "undo_restore", _("undo"), tooltip=_("undo the last restore"), id="undo"),
    ]
    LEADING_KEYS = ("undo", "tab.previous", "changes.file", "changes.all", "message")
    WRITING_ACTIONS = frozenset({"remark", "restore_file", "restore_all", "undo_restore"})

    files = getters.query_one(FileTable)

    def __init__(self) -> None:
        super().__init__()
        self._reader = OverviewReader(self, self._take)
        self._overview = ChangeOverview()
        self._turn: int | None = None
        self._diff_of: FileChange | None = None
        self._unsent = ""

    def create_file_table(self) -> FileTable:
        return FileTable()

    def on_mount(self) -> None:
        self.set_interval(1, self.reload_if_visible)  # A change to the store wakes no feed.

    def obstacles(self) -> dict[str, str]:
        found = super().obstacles()
        if "hunk" in found:
            found["remark"] = found["hunk"]
        if not self._overview.files:
            found |= dict.fromkeys(("restore_file", "restore_all"), _("There are no changes to take back."))
        if not self._overview.turns:
            found["turn"] = _("No turn has changed a file.")
        if not self._overview.can_undo:
            found["undo_restore"] = _("This session has no restore to undo.")
        return found

    def reload(self) -> None:
        session = self.app.selected_root
        if session is None:
            set_title(self.files, _("Changes"))
            self.files.show([], _("No session is selected."))
            return
        follower = self._reader.follow(self.control, session)
        if follower:
            self._turn = None
            self.app.perform(lambda: catch_up(self.control, follower.record))
        set_title(self.files, f"{_('Changes')} · {title_of(session)}")
        self._reader.request(self._turn)

    @on(FileTable.Highlighted, "FileTable")
    def follow_cursor(self) -> None:
        file, follower = self.files.current, self._reader.follower
        change = file.change if file else None
        if change == self._diff_of:
            return
        self._diff_of = change
        set_title(self.diff, wording.path_label(change) if change else "")
        self._show_diff(change, [])
        if change and follower:
            self._read_diff(follower.record, change)

    def action_turn(self, direction: int) -> None:
        """The whole session comes after the latest turn."""
        choices = [*self._overview.turns, None]
        place = choices.index(self._turn) if self._turn in choices else -1
        self._turn = choices[(place + direction) % len(choices)]
        self.reload()

    def action_remark(self) -> None:
        hunk, change, follower = self.diff.hunk, self._diff_of, self._reader.follower
        if not (hunk and change and follower):
            return

        def deliver(text: str) -> str:
            self._unsent = text
            reply = send_remark(self.control, follower.record, change.path, hunk, text)
            self._unsent = ""
            return reply

        def written(text: str) -> None:
            if text.strip():
                self.app.perform(lambda: deliver(text))

        question = _("Remark on {path} {hunk}", path=wording.path_label(change), hunk=hunk.header)
        self.app.ask(question, written, self._unsent)

    def action_restore_file(self) -> None:
        file, turn = self.files.current, self._overview.turn
        if file:
            self._preview(lambda record: record.plan(turn, [file.change.path]))

    def action_restore_all(self) -> None:
        turn = self._overview.turn
        self._preview(lambda record: record.plan(turn))

    def action_undo_restore(self) -> None:
        self._preview(SessionRecord.plan_undo)

    def _take(self, overview: ChangeOverview) -> None:
        if overview is self._overview:
            return
        self._overview = overview
        scope = _("turn {turn}", turn=overview.turn) if overview.turn else _("all turns")
        set_subtitle(self.files, f"{scope} · {marks.summary(overview)}")
        self.show_caveats(Content("\n").join(marks.caveat_lines(overview.caveats)))
        self.set_class(not overview.files, "-empty")
        self.files.show(overview.files, _("All taken back.") if overview.can_undo else _("No changes."))
        self.follow_cursor()
        self.show_keys()

    @work(thread=True, exclusive=True, group="diff")
    def _read_diff(self, record: SessionRecord, change: FileChange) -> None:
        with self.app.reporting_refusals():
            if not get_current_worker().is_cancelled:
                (diffs,) = record.diffs([change])
                self.call_later(self._show_diff, change, diff_rows(wording.change_marks(change), diffs))

    def _show_diff(self, change: FileChange | None, rows: list[DiffRow]) -> None:
        if change == self._diff_of:
            self.show_diff(rows)

    @work(thread=True, exclusive=True, group="preview")
    def _preview(self, plan_for: Callable[[SessionRecord], RestorePlan]) -> None:
        follower = self._reader.follower
        with self.app.reporting_refusals():
            if follower:
                self.call_later(self._confirm, follower.record, plan_for(follower.record))

    def _confirm(self, record: SessionRecord, plan: RestorePlan) -> None:
        def carry_out() -> str | None:
            outcome = restore(self.control, record, plan)
            said = "\n".join(wording.shortened(wording.outcome_lines(outcome), 6))
            self.call_later(self.reload_if_visible)
            if outcome.failed:
                self.app.warn(said)
                return None
            return said

        def answered(agreed: bool | None) -> None:
            if agreed:
                self.app.perform(carry_out)

        if self.is_active:
            self.app.push_screen(
                RestorePreview(plan, [] if plan.undoes else self._overview.caveats), answered
            )
