"""Keeps each session's working state, and tells a new session about the last one, once."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, ToolFinished, TurnEnded
from dshsuite.contracts.questions import Consult
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.carry import briefing
from dshsuite.features.savings.carry.redact import redacted
from dshsuite.features.savings.carry.states import CarriedStates, State
from dshsuite.features.savings.messages import TodosWritten
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.texts import for_model
from dshsuite.i18n import phrase
from dshsuite.text import one_line

NOTE_LABEL = "carry-over"
WRITING_TOOLS = frozenset({"write", "edit"})
MESSAGE_CHARS, SUMMARY_INPUT_CHARS, SUMMARY_CHARS = 160, 600, 500
MAX_TODOS, MAX_SUMMARIES, SUMMARY_TOKENS = 5, 3, 300


class CarryOver(Feature):
    def __init__(self, services: Services, account_of: Callable[[Agent], Account]) -> None:
        super().__init__(services)
        self._account_of = account_of
        self._stored = CarriedStates(services.db)
        self._states: dict[str, State] = {}

    @on(Step)
    async def hear_user(self, agent: Agent, step: Step) -> StepPlan | None:
        texts = [text for text in step.user_texts if text.strip()]
        if not texts or agent.is_child or not (state := self._state_of(agent)):
            return None
        settings = self.settings(SavingsSettings, agent)
        state.provider = agent.situation.origin.route.provider
        is_first = not (state.at or agent.situation.last or agent.forked_from)
        note = self._hand_on(state, texts, settings) if is_first else None
        for text in texts:
            if [line := redacted(text, MESSAGE_CHARS)] != state.asked[:1]:
                state.asked = [line, *state.asked][: settings.carry.max_messages]
            if settings.carry.summarise_every:
                state.unsummarised.append(redacted(text, SUMMARY_INPUT_CHARS))
        if 0 < settings.carry.summarise_every <= len(state.unsummarised):
            self.bus.spawn(self._summarise(agent, state, state.unsummarised))
            state.unsummarised = []
        state.turn_open = True
        self._save(state)
        return StepPlan(notes=(Note(NOTE_LABEL, note),)) if note else None

    @on(ToolFinished)
    async def note_file(self, agent: Agent, hook: ToolFinished) -> None:
        if hook.name in WRITING_TOOLS and hook.path and not hook.failed and (state := self._state_of(agent)):
            path, project = PurePath(hook.path), agent.project or ""
            name = one_line(str(path.relative_to(project) if path.is_relative_to(project) else path))
            if [name] != state.files[:1]:
                limit = self.settings(SavingsSettings, agent).carry.max_files
                state.files = list(dict.fromkeys([name, *state.files]))[:limit]
                self._save(state)

    @on(TodosWritten)
    async def note_todos(self, agent: Agent, hook: TodosWritten) -> None:
        if not agent.is_child and (state := self._state_of(agent)):
            remaining = [todo.content for todo in hook.todos if todo.status != "completed"]
            state.todos = [redacted(text, MESSAGE_CHARS // 2) for text in remaining[:MAX_TODOS]]
            self._save(state)

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, hook: TurnEnded) -> None:
        if not agent.is_child and (state := self._state_of(agent)):
            state.turn_open, state.interrupted = False, hook.reason != "completed"
            self._save(state)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._states.pop(agent.id, None)

    def _state_of(self, agent: Agent) -> State | None:
        """Its root's state; None where nothing is to be recorded."""
        if not agent.project or self.settings(SavingsSettings, agent).carry_over == "off":
            return None
        if agent.root not in self._states:
            workspace = str(Path(agent.project).resolve())
            self._states[agent.root] = self._stored.of(agent.root) or State(agent.root, workspace)
        return self._states[agent.root]

    def _save(self, state: State) -> None:
        state.at = self.services.clock()
        with self._stored.db.if_possible():
            self._stored.save(state)

    def _hand_on(self, state: State, texts: list[str], settings: SavingsSettings) -> str | None:
        carry, now = settings.carry, self.services.clock()
        earlier = self._stored.earlier(state.workspace)
        last = earlier[0] if earlier and now - earlier[0].at < carry.stale_after else None
        continues = any(map(briefing.asks_to_continue, texts))
        # What was said to a local model, say, must not reach another provider unasked.
        is_due = last and last.is_unfinished and last.provider == state.provider
        if not (settings.carry_over == "always" or continues or is_due):
            return None
        lines = [*(briefing.of_state(last) if last else ()), *briefing.of_summaries(earlier, carry)]
        if not last and carry.handoff_dir:
            lines += briefing.of_handoff(Path(state.workspace), carry)
        text = "\n".join(briefing.within([for_model("carry.opening"), *lines], carry.max_chars))
        checksum = zlib.crc32(text.encode())
        if not lines or not self._stored.claim(state.workspace, checksum, now, carry.interval):
            return None
        if last and continues:  # Or a chain of sessions would soon know nothing but "continue".
            state.asked, state.files = last.asked, last.files
        self.journal.record(
            state.session, "savings", phrase("told about earlier work in this workspace"), note=text
        )
        return text

    async def _summarise(self, agent: Agent, state: State, messages: list[str]) -> None:
        question = Consult(
            "cheap", "summary", for_model("carry.summarise"), "\n".join(messages), SUMMARY_TOKENS
        )
        account = self._account_of(agent)
        with suppress(Refusal):  # The session is not routed, or the cheap tier is down.
            if not (reply := await self.bus.ask(question, agent)):
                return
            state.summaries = [redacted(reply.text, SUMMARY_CHARS), *state.summaries][:MAX_SUMMARIES]
            self._stored.save(state)
            if usage := reply.usage:
                account.book(
                    "summary",
                    after=usage.input + usage.cache_read + usage.cache_write + usage.output,
                    output=usage.output,
                    provider=reply.route.provider,
                    model=reply.route.model,
                    until=0,
                )
