"""A session's band and the reason for it, as shown to the user."""

from typing import Any

from msgspec import Struct

from dshsuite.config.layered import Config
from dshsuite.config.scope import Scope
from dshsuite.features.reasoning.bands import Band, Pin, Preset
from dshsuite.features.reasoning.phases import phase_label
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.store import SessionStyle, StyleStore, choose_band, session_pin
from dshsuite.i18n import Phrase, _, phrase


class ReasoningStatus(Struct, frozen=True):
    preset: Preset
    band: Band | None
    reason: Phrase
    pin: Pin = "auto"
    style: SessionStyle | None = None

    @property
    def facts(self) -> list[tuple[str, str]]:
        """The names and values that are shown below the band."""
        facts, style = [(_("preset"), str(self.preset))], self.style
        if style is None or style.persona is None:
            return facts
        persona = style.persona
        unknown = _("none for {model}, which keeps DSH's persona", model=persona.model)
        facts.append((_("family"), f"{persona.family} ({persona.model})" if persona.family else unknown))
        if style.preset == "phased":
            return [*facts, (_("phase"), str(phase_label(style.progress.phase)))]
        facts.append((_("tools"), _("all") if style.has_called else _("a few, until the first call")))
        return [*facts, (_("style reminders"), str(style.guides))] if style.guides else facts

    def __str__(self) -> str:
        head = _("Band {band}: {reason}", band=self.band, reason=self.reason)
        if self.band is None:
            head = _("No band: {reason}", reason=self.reason)
        return "\n".join([head, *(f"{name}: {value}" for name, value in self.facts)])


def status_of(config: Config[Any], store: StyleStore, scope: Scope, *, begun: bool) -> ReasoningStatus:
    session, pin = scope.session or "", session_pin(config, scope)
    style = store.of(session)
    if style:
        choice = choose_band(style, pin, store.requested(session))
        return ReasoningStatus(style.preset, choice.mode.band, choice.reason, pin or style.inherited, style)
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
