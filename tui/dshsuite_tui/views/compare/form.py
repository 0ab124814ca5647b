"""The dialog that asks what to compare."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.widgets import Input, Static

from dshsuite.client.comparing.planning import DEFAULT_RUNS, ComparisonOrder, plan_comparison
from dshsuite.client.comparing.records import Comparison
from dshsuite.errors import UsageError
from dshsuite.i18n import _
from dshsuite_tui.views.checks.field import CheckField
from dshsuite_tui.views.starting.task_dialog import TaskDialog, labelled
from dshsuite_tui.widgets.text_box import TextBox

FIRST_VARIANTS = "tiers.mode=cheap\ntiers.mode=strong"


class CompareForm(TaskDialog[Comparison]):
    def __init__(self, task: str, recent: Sequence[str]) -> None:
        super().__init__(_("New comparison"), task, recent[0], recent)

    def compose_fields(self) -> ComposeResult:
        yield from labelled(
            {
                _("check"): CheckField(id="check", compact=True),
                _("budget"): Input("", _("the most for all runs together"), id="budget", compact=True),
                _("runs"): Input(str(DEFAULT_RUNS), id="runs", compact=True),
                _("variants"): TextBox(FIRST_VARIANTS, classes="variants"),
            }
        )
        yield Static(_("one a line: KEY=VALUE,KEY=VALUE or default"), classes="note")

    def read(self) -> Comparison:
        try:
            runs = int(self.typed("runs"))
        except ValueError:
            raise UsageError(_("The runs are a whole number, such as 4.")) from None
        variants = [line for line in self.query_one(".variants", TextBox).text.splitlines() if line.strip()]
        folder, check, budget = self.typed("folder"), self.typed("check"), self.typed_budget() or 0
        order = ComparisonOrder(self.box.text, folder, check, variants, budget, runs)
        return plan_comparison(self.app.control, order)
