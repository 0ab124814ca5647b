"""Wires the reasoning router into DSH."""

from msgspec.structs import replace

from dshsuite.config.scope import Scope
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, ToolFinished
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.bands import PRESETS, parse_mode, parse_preset
from dshsuite.features.reasoning.classify import classify
from dshsuite.features.reasoning.personas import core_tools, guide_for, persona_band, takes_guides
from dshsuite.features.reasoning.phased import PhasedPreset
from dshsuite.features.reasoning.phases import VERIFY
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.status import status_of
from dshsuite.features.reasoning.store import (
    BAND_KEY,
    BandChoice,
    Persona,
    SessionStyle,
    session_pin,
    set_preset,
)
from dshsuite.features.reasoning.styles import JOURNAL_KIND, OpenStyles, StyleHandlers
from dshsuite.features.reasoning.tasks import follow_task
from dshsuite.features.reasoning.tools import ROUTER_TOOLS, RouterTools
from dshsuite.i18n import _, phrase
from dshsuite.redaction import redacted


class Reasoning(StyleHandlers):
    def __init__(self, services: Services) -> None:
        super().__init__(services, OpenStyles(services))
        self._phased = PhasedPreset(services, self.styles)

    def parts(self) -> list[Feature]:
        return [RouterTools(self.services, self.styles), self._phased]

    @on(AgentStarted)
    async def load(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.is_new and agent.forked_from:
            self.styles.store.copy(agent.forked_from, agent.id)
        style = self.styles.store.of(agent.id)
        if style:
            self.styles.open[agent.id] = style

    @on(AgentStopped)
    async def unload(self, agent: Agent, _hook: AgentStopped) -> None:
        self.styles.open.pop(agent.id, None)

    @on(Step)
    async def plan_step(self, agent: Agent, step: Step) -> StepPlan | None:
        style = self.styles.open.get(agent.id) or self._first_style(agent, step)
        if style is None:
            return None
        choice = self.styles.choice(agent)
        persona = await self._persona(agent, style, choice)
        if style.preset == "phased":
            return replace(await self._phased.plan(agent), persona=persona.text)
        if persona.family is None:
            return None
        plan = StepPlan(self._guides(agent, step, choice), ROUTER_TOOLS, persona=persona.text)
        if style.has_called:
            return plan
        core = core_tools(style.preset, choice.mode.band, persona.model)
        return replace(plan, only=core + await self.styles.planning_tools(agent), hide=ROUTER_TOOLS)

    @on(ToolFinished)
    async def open_all_tools(self, agent: Agent, _call: ToolFinished) -> None:
        style = self.styles.open.get(agent.id)
        if style and not style.has_called:
            self.styles.update(agent, has_called=True)
            if style.preset != "phased" and style.persona and style.persona.family:
                self.journal.record(agent.id, JOURNAL_KIND, phrase("first call made; all tools are offered"))

    @command(
        "reasoning",
        "Show or set this session's working style",
        "status | off|standard|spec|react|phased | band auto|spec|mixed|react|weak | unlock",
    )
    async def reasoning_command(self, agent: Agent, text: str) -> str:
        config, store = self.services.config, self.styles.store
        begun = agent.id in self.styles.open or agent.situation.last is not None
        # Once the preset is fixed, `spec` and `react` can only mean the bands.
        presets = set(PRESETS) - ({"spec", "react"} if begun else set())
        words = text.lower().split()
        if words == ["unlock"]:
            self._unlock(agent)
        elif words[:1] == ["preset"] or text.lower() in presets:
            preset = parse_preset(" ".join(words).removeprefix("preset"))
            await config.edit(set_preset, agent.scope, preset, begun=begun)
        elif words not in ([], ["status"]):
            mode = parse_mode(" ".join(words).removeprefix("band"))
            await config.save(BAND_KEY, mode.band if mode else "auto", agent.scope)
            store.set_requested(agent.id, None)
        return str(status_of(config, store, agent.scope, begun=begun))

    def _unlock(self, agent: Agent) -> None:
        if self.styles.of(agent).preset != "phased":
            raise Refusal(_("Only the phased preset locks tools."))
        self.styles.enter_phase(agent, VERIFY, "/reasoning unlock")

    def _first_style(self, agent: Agent, step: Step) -> SessionStyle | None:
        """Give the session a style: at its first request if a preset is set, or once the user pins a band."""
        settings, config = self.settings(ReasoningSettings, agent), self.services.config
        is_late = agent.situation.last is not None
        by_preset = settings.preset != "off" and not is_late
        by_pin = settings.band != "auto" and session_pin(config, agent.scope)
        if agent.is_child or not (by_preset or by_pin):
            return None
        first = "" if is_late else next(filter(str.strip, step.user_texts), "")
        classification = classify(first, settings.words)
        style = SessionStyle(
            settings.preset if by_preset else "standard",
            classification.band,
            classification.reason if first else phrase("no first message was classified"),
            inherited=config.section(ReasoningSettings, Scope(agent.project)).band,
            has_called=is_late,  # Tools that the model has seen are never taken away.
        )
        self.styles.save(agent, style)
        return style

    async def _persona(self, agent: Agent, style: SessionStyle, choice: BandChoice) -> Persona:
        band = persona_band(style.preset, choice.mode.band, overridden=choice.overridden)
        if style.persona and style.persona.band == band:
            return style.persona
        model = (await self.styles.next_route(agent)).model
        persona = await self.styles.persona(agent, style.preset, band, model)
        self.styles.update(agent, persona=persona, has_called=style.has_called or persona.family is None)
        if persona.family:
            text = phrase("band {band}: {reason}", band=choice.mode.band, reason=choice.reason)
        else:
            text = phrase("no persona: {model} is in no family", model=model)
        self.journal.record(agent.id, JOURNAL_KIND, text, band=choice.mode.band, family=persona.family)
        return persona

    def _guides(self, agent: Agent, step: Step, choice: BandChoice) -> tuple[Note, ...]:
        style, text = self.styles.of(agent), "\n".join(step.user_texts)
        if not text or not takes_guides(style.preset, choice.mode.band):
            return ()
        settings = self.settings(ReasoningSettings, agent)
        classification = classify(text, settings.words)
        task, is_new = follow_task(style.task, redacted(text), classification)
        self.styles.update(agent, task=task, guides=style.guides + is_new)
        if not is_new:
            return ()
        self.journal.record(agent.id, JOURNAL_KIND, phrase("new task; a guide went with it"))
        return (Note("reasoning guide", guide_for(classification, settings)),)
