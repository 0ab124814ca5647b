"""The dialog that edits one setting, and checks it as the user types."""

from collections.abc import Callable, Sequence
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.widgets import Input, OptionList

from dshsuite.client.editing import SettingRow
from dshsuite.config.parse import format_value, parse_value
from dshsuite.errors import Refusal
from dshsuite.i18n import _
from dshsuite_tui.widgets.choose import Menu
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.text import Text, set_title


class SettingEditor(Dialog[None]):
    def __init__(
        self,
        row: SettingRow,
        choices: Sequence[Any],
        check: Callable[[Any], None],
        save: Callable[[Any], None],
    ) -> None:
        """`check` raises a `Refusal` for a value that cannot be saved."""
        super().__init__()
        self._row = row
        self._choices = choices
        self._check = check
        self._save = save

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="dialog") as dialog:
            set_title(dialog, self._row.setting.key)
            yield Text(_(self._row.setting.help))
            if self._choices:
                options = Menu(*map(format_value, self._choices), markup=False, compact=True)
                if self._row.value in self._choices:
                    options.highlighted = self._choices.index(self._row.value)
                yield options
            elif self._row.setting.is_secret:
                yield Input(
                    placeholder=_("the whole new value; it stays hidden"), password=True, compact=True
                )
            else:
                yield Input(format_value(self._row.value), compact=True)
            yield Text(_("enter saves · esc cancels"), id="verdict", classes="hint")

    @on(Input.Changed)
    def check_typed(self, event: Input.Changed) -> None:
        self._validate(event.value)

    @on(Input.Submitted)
    def save_typed(self, event: Input.Submitted) -> None:
        self._accept(event.value)

    @on(OptionList.OptionSelected)
    def save_chosen(self, event: OptionList.OptionSelected) -> None:
        self._accept(format_value(self._choices[event.option_index]))

    def _accept(self, typed: str) -> None:
        if self._row.setting.is_secret and not typed.strip():
            self.dismiss()
        elif self._validate(typed):
            self.dismiss()
            self._save(parse_value(typed))

    def _validate(self, typed: str) -> bool:
        """Show whether the value can be saved, or why not, and return whether it can."""
        verdict = self.query_one("#verdict", Text)
        try:
            self._check(parse_value(typed))
        except Refusal as refusal:
            verdict.show(Content.styled(f"✕ {refusal}", "$text-error"))
            return False
        verdict.show(Content.assemble(("✓ ", "$text-success"), _("enter saves · esc cancels")))
        return True
