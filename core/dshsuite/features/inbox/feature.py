"""Marks a session unread when its turn ends, and read again when it gets the next one."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, TurnEnded, TurnStopping
from dshsuite.contracts.prose import asks_user
from dshsuite.contracts.step import Step
from dshsuite.features.inbox.tables import Mark, UnreadTurns


class Inbox(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._unread = UnreadTurns(services.db)
        self._endings: dict[str, Mark] = {}
        """For each open turn, its mark if it were to end now."""

    @on(Step)
    async def open_turn(self, agent: Agent, _step: Step) -> None:
        if not agent.is_child:
            if agent.id not in self._endings:
                self._unread.mark(agent.id, "open")
            self._endings[agent.id] = "news"

    @on(TurnStopping)
    async def note_question(self, agent: Agent, hook: TurnStopping) -> None:
        if not agent.is_child and asks_user(hook.reply):
            self._endings[agent.id] = "question"

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, hook: TurnEnded) -> None:
        ending = self._endings.pop(agent.id, "news")
        if not agent.is_child and hook.reason != "interrupted":  # DSH ends a crashed turn so on resuming.
            self._unread.mark(agent.id, None if hook.reason == "aborted" else ending)

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._endings.pop(agent.id, None)
