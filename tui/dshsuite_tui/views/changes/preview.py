"""Shows what a restore would do, and asks."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Button

from dshsuite.features.checkpoints.api import Caveat, RestorePlan, wording
from dshsuite.i18n import _
from dshsuite_tui.views.changes.marks import WARNING, caveat_lines
from dshsuite_tui.widgets.dialogs import Confirm
from dshsuite_tui.widgets.marks import MUTED
from dshsuite_tui.widgets.text import Scroll, Text, set_title

SHOWN_PATHS = 300


class RestorePreview(Confirm):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "scroll_paths(1)", show=False),
        Binding("up,k", "scroll_paths(-1)", show=False),
    ]

    def __init__(self, plan: RestorePlan, caveats: list[Caveat]) -> None:
        super().__init__(wording.plan_title(plan), _("Undo") if plan.undoes else _("Restore"))
        rows = wording.plan_rows(plan)
        self._lines = caveat_lines(caveats) + [
            Content.styled(line, WARNING if reversal.obstacle or reversal.has_changed_since else "")
            for line, reversal in rows[:SHOWN_PATHS]
        ]
        if len(rows) > SHOWN_PATHS:
            self._lines.append(Content.styled(wording.more(len(rows) - SHOWN_PATHS), MUTED))
        if not plan.is_needed or not rows:
            self._lines.append(Content(wording.nothing_to_restore(plan)))
        self._is_needed = plan.is_needed

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            set_title(dialog, self._question)
            yield Scroll(Text(Content("\n").join(self._lines)), can_focus=False)
            with HorizontalGroup(classes="buttons"):
                yield Button(_("Cancel"), id="cancel", compact=True)
                if self._is_needed:
                    yield Button(self._verb, id="confirm", compact=True)

    def action_scroll_paths(self, lines: int) -> None:
        self.query_one(Scroll).scroll_relative(y=lines, animate=False)
