"""What the parts of the feature share: each open session's run, and the persona that it should have."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from ruamel.yaml.error import YAMLError

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.feature import Services
from dshsuite.contracts.messages import HostCall
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import NextDecision, WhyPlanning
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.bands import Band, Preset
from dshsuite.features.reasoning.phases import phase_label
from dshsuite.features.reasoning.runs import BandChoice, Persona, SessionStyle, StyleStore, choose, own_pin
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.style import PLANNING_TOOLS, family_of, persona_for
from dshsuite.home import yamltext
from dshsuite.i18n import _, phrase

JOURNAL_KIND = "reasoning"


class ReadMinimalPreset(HostCall[str], frozen=True):
    """The patch file that declares DSH's minimal preset."""


class OpenStyles:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._has_read_minimal = False
        self.runs = StyleStore(services.db)
        self.open: dict[str, SessionStyle] = {}

    def run_of(self, agent: Agent) -> SessionStyle:
        if run := self.open.get(agent.id):
            return run
        raise Refusal(_("The reasoning router is off in this session."))

    def save(self, agent: Agent, run: SessionStyle) -> None:
        if run != self.open.get(agent.id):
            self.runs.save(agent.id, run)
            self.open[agent.id] = run

    def update(self, agent: Agent, **changes: Any) -> SessionStyle:
        self.save(agent, replace(self.run_of(agent), **changes))
        return self.run_of(agent)

    def choice(self, agent: Agent) -> BandChoice:
        pin = own_pin(self._services.config, agent.scope)
        return choose(self.run_of(agent), pin, self.runs.asked(agent.id))

    def move(self, agent: Agent, phase: int, cause: str) -> None:
        self.update(agent, progress=self.run_of(agent).progress.moved(phase, cause))
        text = phrase("phase {phase}: {cause}", phase=phase_label(phase), cause=cause)
        self._services.journal.record(agent.id, JOURNAL_KIND, text)

    async def planning_tools(self, agent: Agent) -> tuple[str, ...]:
        """An agent that is planning always has the means to ask and to hand in its plan."""
        planning = await self._services.bus.ask(WhyPlanning(), agent)
        return PLANNING_TOOLS if planning or agent.situation.plan_mode else ()

    async def next_route(self, agent: Agent) -> Route:
        decision = await self._services.bus.ask(NextDecision(), agent)
        return decision.route if decision else agent.situation.origin.route

    async def persona(self, agent: Agent, preset: Preset, band: Band, model: str) -> Persona:
        settings = self._services.config.section(ReasoningSettings, agent.scope)
        family = family_of(model, settings)
        text = family and persona_for(preset, band, family, settings, await self._minimal_persona())
        return Persona(band, model, family, text)

    async def _minimal_persona(self) -> str | None:
        if not self._has_read_minimal:
            with suppress(HostError, YAMLError, LookupError):  # Another DSH version: our own sentence serves.
                patch = yamltext.load(await self._services.host.call(ReadMinimalPreset()))
                plugins = {plugin["id"]: plugin for plugin in patch[0]["insert"][0]["config"]["plugins"]}
                self.runs.save_minimal_persona(str(plugins["persona"]["config"]["prefix"]))
            self._has_read_minimal = True
        return self.runs.minimal_persona()
