"""The working styles of the sessions that are open in this engine."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace
from ruamel.yaml.error import YAMLError

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.messages import HostCall
from dshsuite.contracts.models import Route
from dshsuite.contracts.questions import NextDecision, WhyPlanning
from dshsuite.errors import Refusal
from dshsuite.features.reasoning.bands import Band, Preset
from dshsuite.features.reasoning.personas import PLANNING_TOOLS, family_of, persona_for
from dshsuite.features.reasoning.phases import phase_label
from dshsuite.features.reasoning.settings import ReasoningSettings
from dshsuite.features.reasoning.store import (
    BandChoice,
    Persona,
    SessionStyle,
    StyleStore,
    choose_band,
    session_pin,
)
from dshsuite.home import yamltext
from dshsuite.i18n import _, phrase

JOURNAL_KIND = "reasoning"


class ReadMinimalPreset(HostCall[str], frozen=True):
    """Read the patch file that declares DSH's minimal preset."""


class OpenStyles:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._has_read_minimal = False
        self.store = StyleStore(services.db)
        self.open: dict[str, SessionStyle] = {}

    def of(self, agent: Agent) -> SessionStyle:
        if agent.id not in self.open:
            raise Refusal(_("The reasoning router is off in this session."))
        return self.open[agent.id]

    def save(self, agent: Agent, style: SessionStyle) -> None:
        if style != self.open.get(agent.id):
            self.store.save(agent.id, style)
            self.open[agent.id] = style

    def update(self, agent: Agent, **changes: Any) -> None:
        self.save(agent, replace(self.of(agent), **changes))

    def choice(self, agent: Agent) -> BandChoice:
        pin = session_pin(self._services.config, agent.scope)
        return choose_band(self.of(agent), pin, self.store.requested(agent.id))

    def enter_phase(self, agent: Agent, phase: int, cause: str) -> None:
        self.update(agent, progress=self.of(agent).progress.moved(phase, cause))
        text = phrase("phase {phase}: {cause}", phase=phase_label(phase), cause=cause)
        self._services.journal.record(agent.id, JOURNAL_KIND, text)

    async def planning_tools(self, agent: Agent) -> tuple[str, ...]:
        """Return the tools that an agent keeps while it plans, so that it can ask and submit its plan."""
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
            with suppress(HostError, YAMLError, LookupError):  # Then `texts.yaml` has a stand-in.
                patch = yamltext.load(await self._services.host.call(ReadMinimalPreset()))
                plugins = {plugin["id"]: plugin for plugin in patch[0]["insert"][0]["config"]["plugins"]}
                self.store.save_minimal_persona(str(plugins["persona"]["config"]["prefix"]))
            self._has_read_minimal = True
        return self.store.minimal_persona()


class StyleHandlers(Feature):
    """Base class for the handlers that share the open styles."""

    def __init__(self, services: Services, styles: OpenStyles) -> None:
        super().__init__(services)
        self.styles = styles
