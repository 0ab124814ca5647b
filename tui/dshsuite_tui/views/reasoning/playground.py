"""Shows what the reasoning router would do with a task, as it is typed."""

from textual import getters, on
from textual.app import ComposeResult
from textual.containers import Grid, HorizontalGroup, Vertical, VerticalScroll
from textual.widgets import Select, TextArea

from dshsuite.client.playground import model_of_tier
from dshsuite.features.reasoning.api import PRESETS, configured_preset, parse_preset, preview
from dshsuite.i18n import _
from dshsuite.text import printable
from dshsuite_tui.base.app import BaseApp
from dshsuite_tui.views.reasoning.pane import band_line
from dshsuite_tui.widgets.text import Text

MAX_FACTS = 5


class Playground(Vertical):
    BORDER_TITLE = _("Playground")
    BORDER_SUBTITLE = _("no model is called")
    DEFAULT_CLASSES = "pane"

    app = getters.app(BaseApp)
    editor = getters.query_one(TextArea)
    preset = getters.query_one("#preset", Select)
    tier = getters.query_one("#tier", Select)

    def compose(self) -> ComposeResult:
        yield TextArea(
            compact=True, highlight_cursor_line=False, placeholder=_("Type or paste a first message")
        )
        with HorizontalGroup(id="choices"):
            presets = [(_("preset {name}", name=name), name) for name in PRESETS if name != "off"]
            in_force = configured_preset(self.app.control, self.app.selected_scope)
            chosen = "standard" if in_force == "off" else in_force
            yield Select(presets, value=chosen, allow_blank=False, compact=True, id="preset")
            tiers = [(_("on the cheap tier"), "cheap"), (_("on the strong tier"), "strong")]
            yield Select(tiers, allow_blank=False, compact=True, id="tier")
        with VerticalScroll():
            yield Text(id="verdict")
            with Grid():
                for _row in range(MAX_FACTS):
                    yield Text(classes="name")
                    yield Text(classes="value")

    @on(TextArea.Changed)
    @on(Select.Changed)
    def reload(self) -> None:
        headline, text = self.query_one("#verdict", Text), self.editor.text
        self.query_one(Grid).display = bool(text.strip())
        if not text.strip():
            hint = _(
                "{key} moves here. Type a task to see its band, matched words, tools, persona and guide.",
                key=self.app.key_of("pane.next", "Tab"),
            )
            headline.show(hint)
            return
        control, scope = self.app.control, self.app.selected_scope
        model = model_of_tier(control, "strong" if self.tier.value == "strong" else "cheap", scope)
        shown = preview(control, text, scope, model, parse_preset(str(self.preset.value)))
        headline.show(band_line(shown.classification.band, shown.classification.reason))
        parts = (printable(part) for fact in shown.facts for part in fact)
        for cell in self.query("Grid Text").results(Text):
            cell.show(next(parts, ""))
