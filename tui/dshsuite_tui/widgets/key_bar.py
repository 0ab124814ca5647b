"""The line of keys at the bottom of every view."""

from collections.abc import Collection, Sequence

from textual.binding import ActiveBinding
from textual.content import Content
from textual.events import Click
from textual.style import Style
from textual.widget import Widget

GAP = Content("  ")
ALWAYS_SHOWN = ("back", "help", "quit")
"""The ids of the bindings that end every footer, in this order."""


def action_name(action: str) -> str:
    """Return an action without its arguments: `switch` for `switch('cheap')`."""
    return action.partition("(")[0]


class KeyBar(Widget):
    """A footer that drops its last keys until the line fits, but always keeps back, help and quit."""

    ALLOW_SELECT = False

    def __init__(self, leading: Sequence[str] = ()) -> None:
        """`leading` are the ids of the bindings to put first, and so to drop last."""
        super().__init__()
        self._places = {id: place for place, id in enumerate(leading, -len(leading))}
        self._places |= {id: place for place, id in enumerate(ALWAYS_SHOWN, 1)}
        self._hidden_actions: Collection[str] = set()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _screen: self.refresh())

    def leave_out(self, actions: Collection[str]) -> None:
        if actions != self._hidden_actions:
            self._hidden_actions = actions
            self.refresh()

    def render(self) -> Content:
        shown: dict[str, ActiveBinding] = {}
        for active in sorted(self.screen.active_bindings.values(), key=self._place):
            if active.binding.show and action_name(active.binding.action) not in self._hidden_actions:
                shown.setdefault(active.binding.action, active)
        labels = {action: self._label(active) for action, active in shown.items()}
        optional = [action for action, active in shown.items() if active.binding.id not in ALWAYS_SHOWN]
        while optional and GAP.join(labels.values()).cell_length > self.size.width:
            del labels[optional.pop()]
        return GAP.join(labels.values())

    def _place(self, active: ActiveBinding) -> int:
        return self._places.get(active.binding.id or "", 0)

    def _label(self, active: ActiveBinding) -> Content:
        binding = active.binding
        label = Content.assemble(
            (self.app.get_key_display(binding), "b $footer-key-foreground"), " ", binding.description
        )
        if not active.enabled:
            return label.stylize("dim")
        return label.stylize(Style.from_meta({"key": binding.key}))

    def on_click(self, event: Click) -> None:
        key = event.style.meta.get("key")
        if key:
            self.app.simulate_key(key)
