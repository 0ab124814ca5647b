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
from dshsuite.features.reasoning.phased import PhasedPreset
from dshsuite.features.reasoning.phases import VERIFY
from dshsuite.features.reasoning.router import JOURNAL_KIND, OpenStyles
from dshsuite.features.reasoning.runs import BAND_KEY, BandChoice, Persona, SessionStyle, own_pin, set_preset
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.status import status_of
from dshsuite.features.reasoning.style import core_tools, guide_for, persona_band, takes_guides
from dshsuite.features.reasoning.tasks import follow_task
from dshsuite.features.reasoning.tools import ROUTER_TOOLS, RouterTools
from dshsuite.i18n import _, phrase
from dshsuite.redaction import redacted


class Reasoning(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._router = OpenStyles(services)
        self._phased = PhasedPreset(services, self._router)

    def parts(self) -> list[Feature]:
        return [RouterTools(self.services, self._router), self._phased]

    @on(AgentStarted)
    async def load(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.is_new and agent.forked_from:
            self._router.runs.copy(agent.forked_from, agent.id)
        if run := self._router.runs.of(agent.id):
            self._router.open[agent.id] = run

    @on(AgentStopped)
    async def unload(self, agent: Agent, _hook: AgentStopped) -> None:
        self._router.open.pop(agent.id, None)

    @on(Step)
    async def plan_step(self, agent: Agent, step: Step) -> StepPlan | None:
        run = self._router.open.get(agent.id) or self._begin(agent, step)
        if run is None:
            return None
        choice = self._router.choice(agent)
        persona = await self._persona(agent, run, choice)
        if run.preset == "phased":
            return replace(await self._phased.plan(agent), persona=persona.text)
        if persona.family is None:
            return None
        plan = StepPlan(self._guides(agent, step, choice), ROUTER_TOOLS, persona=persona.text)
        if run.has_called:
            return plan
        core = core_tools(run.preset, choice.mode.band, persona.model)
        return replace(plan, only=core + await self._router.planning_tools(agent), hide=ROUTER_TOOLS)

    @on(ToolFinished)
    async def open_all_tools(self, agent: Agent, _call: ToolFinished) -> None:
        run = self._router.open.get(agent.id)
        if run and not run.has_called:
            self._router.update(agent, has_called=True)
            if run.preset != "phased" and run.persona and run.persona.family:
                self.journal.record(agent.id, JOURNAL_KIND, phrase("first call made; all tools are offered"))

    @command(
        "reasoning",
        "Show or set this session's working style",
        "status | off|standard|spec|react|phased | band auto|spec|mixed|react|weak | unlock",
    )
    async def reasoning_command(self, agent: Agent, text: str) -> str:
        config, runs = self.services.config, self._router.runs
        begun = agent.id in self._router.open or agent.situation.last is not None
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
            runs.ask(agent.id, None)
        return str(status_of(config, runs, agent.scope, begun=begun))

    def _unlock(self, agent: Agent) -> None:
        if self._router.run_of(agent).preset != "phased":
            raise Refusal(_("Only the phased preset locks tools."))
        self._router.move(agent, VERIFY, "/reasoning unlock")

    def _begin(self, agent: Agent, step: Step) -> SessionStyle | None:
        """A run begins with the session's first request, or later if the user pins a band."""
        settings, config = self.settings(ReasoningSettings, agent), self.services.config
        is_late = agent.situation.last is not None
        by_preset = settings.preset != "off" and not is_late
        if agent.is_child or not (by_preset or (settings.band != "auto" and own_pin(config, agent.scope))):
            return None
        first = "" if is_late else next(filter(str.strip, step.user_texts), "")
        classification = classify(first, settings.words)
        run = SessionStyle(
            settings.preset if by_preset else "standard",
            classification.band,
            classification.reason if first else phrase("no first message was classified"),
            inherited=config.section(ReasoningSettings, Scope(agent.project)).band,
            has_called=is_late,  # Tools that the model has seen are never taken away.
        )
        self._router.save(agent, run)
        return run

    async def _persona(self, agent: Agent, run: SessionStyle, choice: BandChoice) -> Persona:
        band = persona_band(run.preset, choice.mode.band, overridden=choice.overridden)
        if run.persona and run.persona.band == band:
            return run.persona
        model = (await self._router.next_route(agent)).model
        persona = await self._router.persona(agent, run.preset, band, model)
        self._router.update(agent, persona=persona, has_called=run.has_called or persona.family is None)
        if persona.family:
            text = phrase("band {band}: {reason}", band=choice.mode.band, reason=choice.reason)
        else:
            text = phrase("no persona: {model} is in no family", model=model)
        self.journal.record(agent.id, JOURNAL_KIND, text, band=choice.mode.band, family=persona.family)
        return persona

    def _guides(self, agent: Agent, step: Step, choice: BandChoice) -> tuple[Note, ...]:
        run, text = self._router.run_of(agent), "\n".join(step.user_texts)
        if not text or not takes_guides(run.preset, choice.mode.band):
            return ()
        settings = self.settings(ReasoningSettings, agent)
        classification = classify(text, settings.words)
        task, is_new = follow_task(run.task, redacted(text), classification)
        self._router.update(agent, task=task, guides=run.guides + is_new)
        if not is_new:
            return ()
        self.journal.record(agent.id, JOURNAL_KIND, phrase("new task; a guide went with it"))
        return (Note("reasoning guide", guide_for(classification, settings)),)
