"""The dialog that asks what to compare."""

from collections.abc import Sequence

from textual import getters, on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widgets import Input, Label, Static

from dshsuite.client.comparing.planning import DEFAULT_RUNS, ComparisonOrder, plan_comparison
from dshsuite.client.comparing.records import Comparison
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.budgets.api import read_amount
from dshsuite.i18n import _
from dshsuite.text import one_line
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.checks.field import CheckField
from dshsuite_tui.views.starting.form import FolderSuggester
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.text import Text, set_title
from dshsuite_tui.widgets.text_box import TextBox

FIRST_VARIANTS = "tiers.mode=cheap\ntiers.mode=strong"


class CompareForm(Dialog[Comparison]):
    """Closes only on a comparison that can start, or on Esc."""

    app = getters.app(BaseApp)
    AUTO_FOCUS = ".task"

    def __init__(self, task: str, recent: Sequence[str]) -> None:
        super().__init__()
        self.typed_task = task
        self._recent = recent

    def compose(self) -> ComposeResult:
        fields = {
            _("with"): TextBox(FIRST_VARIANTS, classes="variants"),
            _("folder"): Input(
                self._recent[0], id="folder", suggester=FolderSuggester(self._recent), compact=True
            ),
            _("check"): CheckField(id="check", compact=True),
            _("runs"): Input(str(DEFAULT_RUNS), id="runs", compact=True),
            _("budget"): Input("", _("the most for all runs together"), id="budget", compact=True),
        }
        with VerticalGroup(classes="dialog") as dialog:
            set_title(dialog, _("New comparison"))
            yield TextBox(self.typed_task, _("What is to be done?"), classes="task")
            for label, field in fields.items():
                yield HorizontalGroup(Label(label), field)
            yield Text(id="problem")
            yield Static(
                _(
                    "with: one variant a line, as KEY=VALUE,KEY=VALUE or default\n"
                    "enter to start · tab next field · ctrl+j new line · esc to close"
                ),
                classes="hint",
            )

    @on(TextBox.Changed, ".task")
    def remember_task(self, event: TextBox.Changed) -> None:
        self.typed_task = event.text_area.text

    @on(Input.Changed, "#folder")
    def offer_check(self, event: Input.Changed) -> None:
        self.query_one(CheckField).offer_for(event.value)

    @on(TextBox.Submitted)
    @on(Input.Submitted)
    def submit(self) -> None:
        try:
            self.dismiss(plan_comparison(self.app.control, self._read_order()))
        except Refusal as refusal:
            self.query_one("#problem", Text).show(Content.styled(one_line(str(refusal)), "$text-error"))

    def _read_order(self) -> ComparisonOrder:
        typed = {box.id: box.value.strip() for box in self.query(Input)}
        try:
            runs = int(typed["runs"])
        except ValueError:
            raise UsageError(_("The runs are a whole number, such as 4.")) from None
        budget = read_amount(self.app.control, typed["budget"]) if typed["budget"] else 0
        task, variants = (self.query_one(name, TextBox).text for name in (".task", ".variants"))
        lines = [line for line in variants.splitlines() if line.strip()]
        return ComparisonOrder(task, typed["folder"], typed["check"], lines, budget, runs)
