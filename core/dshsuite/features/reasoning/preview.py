"""What the reasoning router would do with a task, without a session or a model."""

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.contracts.control import Control
from dshsuite.features.reasoning.bands import Family, Preset
from dshsuite.features.reasoning.classify import Classification, classify
from dshsuite.features.reasoning.personas import (
    core_tools,
    family_of,
    guide_for,
    persona_band,
    persona_for,
    takes_guides,
)
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.store import StyleStore
from dshsuite.features.reasoning.tasks import follow_task
from dshsuite.i18n import _


class FirstRequest(Struct, frozen=True):
    """What a session's first request would carry, if no band were pinned."""

    classification: Classification
    preset: Preset
    model: str
    family: Family | None
    persona: str | None
    tools: tuple[str, ...] | None
    """None for all of them."""
    guide: str | None

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The names and values that are shown below the band."""
        words = self.classification
        negated = ", ".join(dict.fromkeys(words.negated))
        complex_words = ", ".join(dict.fromkeys(words.complex))
        tools = ", ".join(self.tools).replace("bash, pwsh", _("the shell")) if self.tools else _("all")
        return [
            *([(_("negated"), negated)] if negated else []),
            (_("complex"), complex_words or (_("by length") if words.is_long else _("no"))),
            (_("tools"), tools),
            (_("persona"), self.persona or _("DSH's own, as {model} is in no family", model=self.model)),
            (_("guide"), self.guide or _("none")),
        ]


def preview(
    control: Control, text: str, scope: Scope, model: str, preset: Preset | None = None
) -> FirstRequest:
    """Return what `text` would get as a first message. The preset defaults to that of the settings."""
    settings = control.config.section(ReasoningSettings, scope)
    preset = preset or settings.preset
    preset = "standard" if preset == "off" else preset
    classification, family = classify(text, settings.words), family_of(model, settings)
    tools = core_tools(preset, classification.band, model) if family or preset == "phased" else None
    if family is None:
        return FirstRequest(classification, preset, model, None, None, tools, None)
    band = persona_band(preset, classification.band, overridden=False)
    persona = persona_for(preset, band, family, settings, StyleStore(control.db).minimal_persona())
    is_guided = takes_guides(preset, classification.band) and follow_task(None, text, classification)[1]
    guide = guide_for(classification, settings) if is_guided else None
    return FirstRequest(classification, preset, model, family, persona, tools, guide)
