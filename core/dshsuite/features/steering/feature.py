"""Passes DSH's approvals and questions to the user, and handles the commands that answer or stop."""

import asyncio
from dataclasses import dataclass

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import Deliver
from dshsuite.contracts.declarations import CommandSpec, command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted
from dshsuite.errors import Refusal, UsageError
from dshsuite.features.steering import asks
from dshsuite.features.steering.asks import Ask, Choice
from dshsuite.features.steering.messages import (
    AnswerAsk,
    ApprovalAsked,
    ApprovalOutcome,
    AskAnswers,
    CancelTurn,
    ListCommands,
    PanelsClosed,
    QuestionsAsked,
)
from dshsuite.features.steering.tables import OpenAsks
from dshsuite.home.locks import any_held
from dshsuite.i18n import _, phrase
from dshsuite.store.live import LiveSessions
from dshsuite.text import one_line

PANEL_CHECK_SECONDS = 0.25


@dataclass(frozen=True)
class PendingAsk:
    session: str
    ask: Ask
    answer: asyncio.Future[tuple[Choice, ...]]


class Steering(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._asks = OpenAsks(services.db)
        self._live = LiveSessions(services.db)
        self._pending: dict[str, PendingAsk] = {}

    @on(AgentStarted)
    async def forget_old_asks(self, agent: Agent, _hook: AgentStarted) -> None:
        """Clear what an earlier engine left. The adapter sends the asks that are still open again."""
        if not agent.is_new:
            self._asks.clear(agent.id)

    @on(ApprovalAsked)
    async def ask_approval(self, agent: Agent, hook: ApprovalAsked) -> ApprovalOutcome:
        with self.services.for_user():
            ask = asks.approval(hook.id, hook.tool, hook.reason, hook.arguments)
        (choice,) = await self._await_answer(agent, ask)
        if choice.custom:  # DSH's refusal carries no text, so the reason goes as a message.
            await self.host.call(Deliver(choice.custom, from_user=True), agent)
        return "allowed-once" if asks.approves(ask.questions[0], choice) else "rejected"

    @on(QuestionsAsked)
    async def ask_questions(self, agent: Agent, hook: QuestionsAsked) -> AskAnswers:
        return AskAnswers(await self._await_answer(agent, asks.ask_from_questions(hook.id, hook.questions)))

    @on(PanelsClosed)
    async def wait_for_panels_to_close(self, _agent: Agent, _hook: PanelsClosed) -> None:
        while any_held(self.services.home.panels):  # noqa: ASYNC110 - a killed process sends no event
            await asyncio.sleep(PANEL_CHECK_SECONDS)

    @on(AnswerAsk)
    async def answer(self, agent: Agent, request: AnswerAsk) -> str:
        return self._give_answer(agent, request.ask, request.choices)

    @on(ListCommands)
    async def list_commands(self, _agent: Agent, _request: ListCommands) -> list[CommandSpec]:
        return list(self.bus.commands.values())

    @command("stop", "Stop the current turn and its subagents")
    async def stop_command(self, agent: Agent, _text: str) -> str:
        children = [other.id for other in self.bus.agents.values() if other.parent == agent.id]
        if not await self.host.call(CancelTurn(children), agent):
            raise Refusal(_("No turn is running."))
        self.journal.record(agent.id, "stop", phrase("you stopped the turn"))
        return _("Stopped.")

    @command("approve", "Allow the tool call, or approve the plan, that is waiting")
    async def approve_command(self, agent: Agent, text: str) -> str:
        if text:
            raise UsageError(_("/approve takes no text. To ask for changes, use /reject WHY."))
        ask = self._oldest(agent)
        return self._give_answer(agent, ask.id, (asks.approval_choice(ask, approve=True),))

    @command("reject", "Refuse the tool call or the plan that is waiting", "why")
    async def reject_command(self, agent: Agent, text: str) -> str:
        ask = self._oldest(agent)
        return self._give_answer(agent, ask.id, (asks.approval_choice(ask, approve=False, why=text),))

    @command("answer", "Answer the question that is waiting; with no text, show it", "number, label or text")
    async def answer_command(self, agent: Agent, text: str) -> str:
        ask = self._oldest(agent)
        return self._give_answer(agent, ask.id, asks.parse_answers(ask, text)) if text else asks.describe(ask)

    async def _await_answer(self, agent: Agent, ask: Ask) -> tuple[Choice, ...]:
        pending = self._pending[ask.id] = PendingAsk(
            agent.id, ask, asyncio.get_running_loop().create_future()
        )
        try:
            self._asks.add(agent.id, ask)
            self._live.set_need(agent.id, ask.id, ask.summary)
            return await pending.answer
        finally:
            del self._pending[ask.id]
            self._live.set_need(agent.id, ask.id, None)
            self._asks.remove(ask.id)

    def _oldest(self, agent: Agent) -> Ask:
        for pending in self._pending.values():
            if pending.session == agent.id and not pending.answer.done():
                return pending.ask
        need = self._live.needs().get(agent.id)
        if need:
            raise Refusal(_("This session waits for /resume or /graded instead: {need}", need=need))
        raise Refusal(_("This session is not waiting for an answer."))

    def _give_answer(self, agent: Agent, ask: str, choices: tuple[Choice, ...]) -> str:
        pending = self._pending.get(ask)
        if pending is None or pending.answer.done():
            raise Refusal(_("That has been answered or withdrawn already."))
        pending.answer.set_result(choices)
        said = one_line(asks.describe_choices(choices), 80)
        text = phrase("you answered “{said}” ({ask})", said=said, ask=pending.ask.summary)
        self.journal.record(agent.id, "answer", text)
        return _("Answered “{said}” ({ask}).", said=said, ask=pending.ask.summary)
