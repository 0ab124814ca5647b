"""Notes which sessions the background DSH holds, and has them go on after it has crashed."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import ContinueTurn
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, EngineStarted, TurnEnded
from dshsuite.contracts.messages import Hook
from dshsuite.features.queue.messages import GoOn, StartDispatcher
from dshsuite.features.queue.peak import PeakHours
from dshsuite.features.queue.tables import BackgroundSessions
from dshsuite.features.queue.waking import DISPATCHER, needs_dispatcher
from dshsuite.home.launcher import module_command
from dshsuite.i18n import phrase


class Queue(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._held = BackgroundSessions(services.db)

    def parts(self) -> list[Feature]:
        return [PeakHours(self.services)]

    @on(EngineStarted)
    async def wake_dispatcher(self, _hook: EngineStarted) -> None:
        """Get the queue going again from the user's web DSH, as after a restart of the computer."""
        is_users = self.host.profile == "web" and not self.host.is_background
        if is_users and needs_dispatcher(self.services.home, self.services.db):
            self.bus.spawn(self.host.call(StartDispatcher(module_command(DISPATCHER))))

    @on(AgentStarted, AgentStopped)
    async def note_holder(self, agent: Agent, _hook: Hook[None]) -> None:
        if self.host.is_background and agent.root in self.bus.agents:
            subagents = sum(other.is_child for other in self.bus.agents.values() if other.root == agent.root)
            self._held.hold(agent.root, self.host.id, subagents)
        elif not agent.is_child and (self.host.is_background or not agent.is_new):
            self._held.release(agent.id)

    @on(TurnEnded)
    async def reset_resumes(self, agent: Agent, turn: TurnEnded) -> None:
        if self.host.is_background and not agent.is_child and turn.reason == "completed":
            self._held.reset_resumes(agent.id)

    @on(GoOn)
    async def go_on(self, agent: Agent, request: GoOn) -> bool:
        went_on = await self.host.call(ContinueTurn(even_if_ended=request.had_subagents), agent)
        if went_on:
            self.journal.record(agent.id, "restart", phrase("resumed after a crash of DSH"), "warning")
        return went_on
