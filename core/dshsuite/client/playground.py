"""What the reasoning router would do with a task, without a session or a model."""

from msgspec import Struct

from dshsuite.client import HomeControl
from dshsuite.config.scope import Scope
from dshsuite.features.reasoning.bands import Family, Preset
from dshsuite.features.reasoning.classify import Verdict, classify
from dshsuite.features.reasoning.runs import Runs
from dshsuite.features.reasoning.style import (
    core_tools,
    family_of,
    guide_for,
    persona_band,
    persona_for,
    takes_guides,
)
from dshsuite.features.reasoning.tasks import follow_task
from dshsuite.features.routing.fit import STOCK_ROUTE, route_for
from dshsuite.i18n import _


class Preview(Struct, frozen=True):
    """The first request of a session that began with a task, if no band were pinned."""

    verdict: Verdict
    preset: Preset
    model: str
    family: Family | None
    persona: str | None
    tools: tuple[str, ...] | None
    """None for all of them."""
    guide: str | None

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What there is to say beside the band, as names and values."""
        verdict = self.verdict
        complexity = ", ".join(dict.fromkeys(verdict.complex)) or (
            _("by length") if verdict.is_long else _("no")
        )
        return [
            *([(_("negated"), ", ".join(dict.fromkeys(verdict.negated)))] if verdict.negated else []),
            (_("complex"), complexity),
            (
                _("tools"),
                ", ".join(self.tools).replace("bash, pwsh", _("the shell")) if self.tools else _("all"),
            ),
            (_("persona"), self.persona or _("DSH's own, as {model} is in no family", model=self.model)),
            (_("guide"), self.guide or _("none")),
        ]


def preview(
    control: HomeControl, text: str, scope: Scope, preset: Preset | None = None, model: str | None = None
) -> Preview:
    """Left out, the preset is that of the settings, and the model is the cheap tier's."""
    everything = control.config.settings(scope)
    settings, model = everything.reasoning, model or route_for(everything.tiers.cheap, STOCK_ROUTE).model
    preset = preset or settings.preset
    preset = "standard" if preset == "off" else preset
    verdict, family = classify(text, settings.words), family_of(model, settings)
    tools = core_tools(preset, verdict.band, model) if family or preset == "phased" else None
    if family is None:
        return Preview(verdict, preset, model, None, None, tools, None)
    band = persona_band(preset, verdict.band, overridden=False)
    persona = persona_for(preset, band, family, settings, Runs(control.db).minimal_persona())
    is_guided = takes_guides(preset, verdict.band) and follow_task(None, text, verdict)[1]
    return Preview(
        verdict, preset, model, family, persona, tools, guide_for(verdict, settings) if is_guided else None
    )
