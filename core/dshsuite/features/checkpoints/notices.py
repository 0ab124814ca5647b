"""Tells an agent, once, which of its changes the user has taken back."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, NoteLogged
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.features.checkpoints.tables import CheckpointTables

NOTICE_LABEL = "restore"


class RestoreNotices(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._tables = CheckpointTables(services.db)
        self._offered: dict[str, set[int]] = {}
        """The notices in each agent's latest step. They are deleted once they are in its log."""
        self._told: dict[str, set[int]] = {}

    @on(Step)
    async def tell_agent(self, agent: Agent, _step: Step) -> StepPlan | None:
        told = self._told.get(agent.id, ())
        notices = {at: text for at, text in self._tables.notices(agent.id).items() if at not in told}
        if not notices:
            return None
        self._offered[agent.id] = set(notices)
        return StepPlan(notes=(Note(NOTICE_LABEL, "\n\n".join(notices.values())),))

    @on(NoteLogged)
    async def note_told(self, agent: Agent, hook: NoteLogged) -> None:
        if hook.label == NOTICE_LABEL:
            for at in self._offered.pop(agent.id, ()):
                self._told.setdefault(agent.id, set()).add(at)
                self._tables.set_notice(agent.id, at, None)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._offered.pop(agent.id, None)
        self._told.pop(agent.id, None)
