"""Keeps each session's working state, and tells a new session about the last one, once."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple
from zlib import crc32

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, ToolFinished, TurnEnded
from dshsuite.contracts.questions import Consult, NextDecision, ReachableProviders
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.carry import briefing
from dshsuite.features.savings.carry.states import CarriedStates, WorkingState
from dshsuite.features.savings.messages import TodosWritten
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.texts import TEXTS
from dshsuite.i18n import Phrase, _, phrase

NOTE_LABEL = "carry-over"
WRITING_TOOLS = frozenset({"write", "edit"})
MESSAGE_CHARS, PATH_CHARS, SUMMARY_INPUT_CHARS, SUMMARY_CHARS = 160, 200, 600, 500
MAX_TODOS, MAX_SUMMARIES, SUMMARY_TOKENS = 5, 3, 300


class CarryOrder(NamedTuple):
    """A note that the user has ordered with `/carry`, and the providers that may get it."""

    note: str
    providers: frozenset[str]


class CarryOver(Feature):
    def __init__(self, services: Services, account_of: Callable[[Agent], Account]) -> None:
        super().__init__(services)
        self._account_of = account_of
        self._stored = CarriedStates(services.db)
        self._states: dict[str, WorkingState] = {}
        self._orders: dict[str, CarryOrder] = {}

    @on(Step)
    async def note_messages(self, agent: Agent, step: Step) -> StepPlan | None:
        texts = [text for text in step.user_texts if text.strip()]
        state = self._state_of(agent) if texts and not agent.is_child else None
        if state is None:
            return None
        settings = self.settings(SavingsSettings, agent)
        note = None
        if agent.id in self._orders:
            note = await self._ordered_note(agent, state)
        elif not (state.at or agent.situation.last or agent.forked_from):
            note = await self._unasked_note(agent, state, texts)
        if note:
            self.journal.record(
                agent.id, "savings", phrase("told about earlier work in this workspace"), note=note
            )
        decision = await self.bus.ask(NextDecision(), agent)
        state.providers.add((decision.route if decision else agent.situation.origin.route).provider)
        for text in texts:
            line = briefing.excerpt(text, MESSAGE_CHARS)
            if [line] != state.asked[:1]:
                state.asked = [line, *state.asked][: settings.carry.max_messages]
            if settings.carry.summarise_every:
                state.unsummarised.append(briefing.excerpt(text, SUMMARY_INPUT_CHARS))
        if 0 < settings.carry.summarise_every <= len(state.unsummarised):
            self.bus.spawn(self._summarise(agent, state, state.unsummarised))
            state.unsummarised = []
        state.turn_open = True
        self._save(state)
        return StepPlan(notes=(Note(NOTE_LABEL, note),)) if note else None

    @command("carry", "Tell this session about the last one in its folder", "[PROVIDER…]")
    async def carry_command(self, agent: Agent, text: str) -> str:
        state = None if agent.is_child else self._state_of(agent)
        if state is None:
            raise Refusal(_("Carry-over is off in this session."))
        earlier, reach = self._earlier(state), await self._reach(agent)
        if not earlier:
            raise Refusal(_("No earlier session in this folder has left anything."))
        named = text.casefold().replace(",", " ").split()
        unfamiliar = earlier[0].unfamiliar(reach)
        if any(provider.casefold() not in named for provider in unfamiliar):
            raise Refusal(_withheld_notice(unfamiliar))
        carry = self.settings(SavingsSettings, agent).carry
        note = briefing.compose(Path(state.workspace), earlier[0], earlier[:1], carry)
        self._orders[agent.id] = CarryOrder(note, reach)
        return _("This goes with your next message:\n{note}", note=note)

    @on(ToolFinished)
    async def note_file(self, agent: Agent, hook: ToolFinished) -> None:
        state = self._state_of(agent) if hook.name in WRITING_TOOLS and not hook.failed else None
        if state and hook.path:
            path, project = PurePath(hook.path), agent.project or ""
            name = briefing.excerpt(
                str(path.relative_to(project) if path.is_relative_to(project) else path), PATH_CHARS
            )
            if [name] != state.files[:1]:
                limit = self.settings(SavingsSettings, agent).carry.max_files
                state.files = list(dict.fromkeys([name, *state.files]))[:limit]
                self._save(state)

    @on(TodosWritten)
    async def note_todos(self, agent: Agent, hook: TodosWritten) -> None:
        state = None if agent.is_child else self._state_of(agent)
        if state:
            remaining = [todo.content for todo in hook.todos if todo.status != "completed"]
            state.todos = [briefing.excerpt(text, MESSAGE_CHARS // 2) for text in remaining[:MAX_TODOS]]
            self._save(state)

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, hook: TurnEnded) -> None:
        state = None if agent.is_child else self._state_of(agent)
        if state:
            state.turn_open, state.interrupted = False, hook.reason != "completed"
            self._save(state)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._states.pop(agent.id, None)
        self._orders.pop(agent.id, None)

    def _state_of(self, agent: Agent) -> WorkingState | None:
        """Return its root's state, with the latest provider noted; None where nothing is to be recorded."""
        if not agent.project or self.settings(SavingsSettings, agent).carry_over == "off":
            return None
        if agent.root not in self._states:
            workspace = str(Path(agent.project).resolve())
            self._states[agent.root] = self._stored.of(agent.root) or WorkingState(agent.root, workspace)
        state = self._states[agent.root]
        if agent.situation.last:
            state.providers.add(agent.situation.last.provider)
        return state

    def _save(self, state: WorkingState) -> None:
        state.at = self.services.clock()
        self._stored.save(state)

    async def _reach(self, agent: Agent) -> frozenset[str]:
        """Return the providers that a note could get to; none if that is not known."""
        return await self.bus.ask(ReachableProviders(), agent) or frozenset()

    def _earlier(self, state: WorkingState) -> list[WorkingState]:
        return [each for each in self._stored.earlier(state.workspace) if each.session != state.session]

    async def _ordered_note(self, agent: Agent, state: WorkingState) -> str | None:
        """Return what `/carry` showed, unless the session has been routed elsewhere since."""
        order, reach = self._orders.pop(agent.id), await self._reach(agent)
        if reach and reach <= order.providers:
            return order.note
        self._journal_withheld(state, reach)
        return None

    async def _unasked_note(self, agent: Agent, state: WorkingState, texts: list[str]) -> str | None:
        """Return the note for a first request. It holds nothing that a provider in reach has not seen."""
        settings, now = self.settings(SavingsSettings, agent), self.services.clock()
        carry, earlier = settings.carry, self._earlier(state)
        last = earlier[0] if earlier and now - earlier[0].at < carry.stale_after else None
        continues = any(map(briefing.asks_to_continue, texts))
        is_due = settings.carry_over == "always" or continues or (last and last.is_unfinished)
        reach = await self._reach(agent) if is_due else None
        if not reach:
            return None
        if last and last.unfamiliar(reach):
            self._journal_withheld(state, last.unfamiliar(reach))
            return None
        seen = [each for each in earlier if not each.unfamiliar(reach)]
        if len(seen) < len(earlier):  # A session on another provider may have written the handoff notes.
            carry = carry.model_copy(update={"handoff_dir": ""})
        note = await asyncio.to_thread(briefing.compose, Path(state.workspace), last, seen, carry)
        if not note or not self._stored.claim(state.workspace, crc32(note.encode()), now, carry.interval):
            return None
        if last and continues:  # Keep the earlier messages, or the next session gets only "continue".
            state.asked, state.files = last.asked, last.files
        return note

    def _journal_withheld(self, state: WorkingState, providers: frozenset[str]) -> None:
        self.journal.record(state.session, "savings", _withheld_notice(providers))

    async def _summarise(self, agent: Agent, state: WorkingState, messages: list[str]) -> None:
        question = Consult("cheap", "summary", TEXTS["carry.summarise"], "\n".join(messages), SUMMARY_TOKENS)
        account = self._account_of(agent)
        with suppress(Refusal):  # The session is not routed, or the cheap tier is down.
            reply = await self.bus.ask(question, agent)
            if not reply:
                return
            state.summaries = [briefing.excerpt(reply.text, SUMMARY_CHARS), *state.summaries][:MAX_SUMMARIES]
            self._stored.save(state)
            usage = reply.usage
            if usage:
                account.book(
                    "summary",
                    after=usage.input + usage.cache_read + usage.cache_write + usage.output,
                    output=usage.output,
                    provider=reply.route.provider,
                    model=reply.route.model,
                    until=0,
                )


def _withheld_notice(providers: frozenset[str]) -> Phrase:
    return phrase(
        "Earlier work here was not carried over, as it may be new to {names}. To send it: /carry {providers}",
        names=", ".join(sorted(providers)),
        providers=" ".join(sorted(providers)),
    )
