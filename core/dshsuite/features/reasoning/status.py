"""The router's read model: a session's band, and why."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from dshsuite.config.scope import Scope
from dshsuite.features.reasoning.bands import Band, Pin, Preset
from dshsuite.features.reasoning.phases import phase_label
from dshsuite.features.reasoning.runs import SessionStyle, StyleStore, choose, own_pin
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.i18n import Phrase, _, phrase

if TYPE_CHECKING:
    from dshsuite.config.layered import Config


class ReasoningStatus(Struct, frozen=True):
    preset: Preset
    band: Band | None
    reason: Phrase
    pin: Pin = "auto"
    run: SessionStyle | None = None

    @property
    def facts(self) -> list[tuple[str, str]]:
        """What there is to say beside the band, as names and values."""
        facts, run = [(_("preset"), str(self.preset))], self.run
        if run is None or run.persona is None:
            return facts
        persona = run.persona
        unknown = _("none for {model}, which keeps DSH's persona", model=persona.model)
        facts.append((_("family"), f"{persona.family} ({persona.model})" if persona.family else unknown))
        if run.preset == "phased":
            return [*facts, (_("phase"), str(phase_label(run.progress.phase)))]
        facts.append((_("tools"), _("all") if run.has_called else _("core, until the first call")))
        return [*facts, (_("guides"), str(run.guides))] if run.guides else facts

    def __str__(self) -> str:
        head = _("Band {band}: {reason}", band=self.band, reason=self.reason)
        if self.band is None:
            head = _("No band: {reason}", reason=self.reason)
        return "\n".join([head, *(f"{name}: {value}" for name, value in self.facts)])


def status_of(config: "Config[Any]", runs: StyleStore, scope: Scope, *, begun: bool) -> ReasoningStatus:
    session, pin = scope.session or "", own_pin(config, scope)
    if run := runs.of(session):
        choice = choose(run, pin, runs.asked(session))
        return ReasoningStatus(run.preset, choice.mode.band, choice.reason, pin or run.inherited, run)
    settings = config.section(ReasoningSettings, scope)
    preset: Preset = "off" if begun else settings.preset
    if settings.band != "auto" and (pin or preset != "off"):
        reason = phrase("pinned, from the next request")
        return ReasoningStatus(
            "standard" if preset == "off" else preset, settings.band, reason, settings.band
        )
    if preset != "off":
        return ReasoningStatus(preset, None, phrase("the first message will decide"))
    return ReasoningStatus(preset, None, phrase("the router is off in this session"))
