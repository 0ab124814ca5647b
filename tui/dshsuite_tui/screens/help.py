"""The keys that work here, made from the bindings."""

from collections import defaultdict
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from dshsuite.i18n import _

KEY_WIDTH = 14


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,q", "dismiss", _("close"))]

    def __init__(self, bindings: list[ActiveBinding]) -> None:
        super().__init__()
        self._listed = [active.binding for active in bindings if active.binding.id]

    def compose(self) -> ComposeResult:
        keys: dict[str, list[str]] = defaultdict(list)
        for binding in self._listed:
            keys[binding.tooltip or binding.description].append(self.app.get_key_display(binding))
        lines = (
            Content.assemble((" ".join(names).ljust(KEY_WIDTH), "b $text-primary"), meaning)
            for meaning, names in keys.items()
        )
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = _("Keys")
            yield Static(Content("\n").join(lines))
