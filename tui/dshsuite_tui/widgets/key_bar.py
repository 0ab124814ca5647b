"""The line of keys at the bottom of every view."""

from collections.abc import Collection

from textual.binding import ActiveBinding
from textual.content import Content
from textual.events import Click
from textual.style import Style
from textual.widget import Widget

GAP = "  "
ALWAYS_SHOWN = ("help", "quit")


class KeyBar(Widget):
    """Unlike Textual's footer it drops keys to fit, last first, and always keeps the way to the others."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._idle: Collection[str] = set()

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _screen: self.refresh())

    def leave_out(self, actions: Collection[str]) -> None:
        if actions != self._idle:
            self._idle = actions
            self.refresh()

    def render(self) -> Content:
        shown: dict[str, ActiveBinding] = {}
        for active in self.screen.active_bindings.values():
            if active.binding.show and active.binding.action.partition("(")[0] not in self._idle:
                shown.setdefault(active.binding.action, active)
        labels = {action: self._label(active) for action, active in shown.items()}
        optional = [action for action in labels if action not in ALWAYS_SHOWN]
        while (line := Content(GAP).join(labels.values())).cell_length > self.size.width and optional:
            del labels[optional.pop()]
        return line

    def _label(self, active: ActiveBinding) -> Content:
        binding = active.binding
        label = Content.assemble(
            (self.app.get_key_display(binding), "b $footer-key-foreground"), " ", binding.description
        )
        if not active.enabled:
            return label.stylize("dim")
        return label.stylize(Style.from_meta({"key": binding.key}))

    def on_click(self, event: Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)
