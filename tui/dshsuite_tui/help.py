"""The help dialog: what the focused pane is for, and the keys that work in it."""

from collections.abc import Iterator
from typing import ClassVar

from textual import getters
from textual.app import App, ComposeResult
from textual.binding import ActiveBinding, Binding, BindingType
from textual.containers import Grid
from textual.screen import Screen

from dshsuite.i18n import _
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.base.screen import SuiteScreen
from dshsuite_tui.keymap import meaning_of
from dshsuite_tui.widgets.dialogs import Dialog
from dshsuite_tui.widgets.key_bar import action_name
from dshsuite_tui.widgets.text import Scroll, Text


class HelpScreen(Dialog[None]):
    app = getters.app(BaseApp)

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,q", "dismiss", _("close"))]

    def __init__(self, view: SuiteScreen) -> None:
        super().__init__()
        self._obstacles = view.all_obstacles()
        path = (view.focused or view).ancestors_with_self
        self._about = [node.HELP for node in path if node.HELP]
        self._keys: dict[str, list[ActiveBinding]] = {}
        for active in view.active_bindings.values():
            if active.binding.id:
                self._keys.setdefault(active.binding.id, []).append(active)

    def compose(self) -> ComposeResult:
        sections: dict[str, list[list[ActiveBinding]]] = {
            heading: [] for heading in (_("This pane"), _("This view"), _("Everywhere"), _("Moving"))
        }
        for keys in self._keys.values():
            sections[_heading_of(keys[0])].append(keys)
        with Scroll(classes="dialog") as dialog:
            dialog.border_title = _("Help")
            dialog.border_subtitle = _("a grey key says why if pressed · ui.keys takes the ids · esc closes")
            yield Text("\n".join(self._about).format_map(self._named_keys()))
            for heading, actions in sections.items():
                if actions:
                    yield Text(heading, classes="heading")
                    yield Grid(*(cell for keys in actions for cell in self._cells(keys)))

    def _named_keys(self) -> dict[str, str]:
        """Return the keys that a `HELP` text can name, as in `{undo}`."""
        return {
            "open": self.app.key_of("row.open", "Enter"),
            "undo": self.app.key_of("undo", "z"),
            "setup": self.app.key_of("setup", "W"),
        }

    def _cells(self, keys: list[ActiveBinding]) -> Iterator[Text]:
        """Yield one action's keys, meaning and id, greyed if it cannot be used now."""
        binding = keys[0].binding
        obstacle = self._obstacles.get(action_name(binding.action))
        names = " ".join(self.app.get_key_display(each.binding) for each in keys)
        yield Text(names, classes="unusable" if obstacle else "key")
        yield Text(meaning_of(binding), classes="unusable" if obstacle else "")
        yield Text(binding.id or "", classes="id")


def _heading_of(active: ActiveBinding) -> str:
    if str(active.binding.id).startswith("row."):
        return _("Moving")
    if isinstance(active.node, App):
        return _("Everywhere")
    return _("This view") if isinstance(active.node, Screen) else _("This pane")
