"""Wires savings into DSH."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, Tidy, TurnEnded, WantsOriginals
from dshsuite.contracts.step import Step
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.carry.feature import CarryOver
from dshsuite.features.savings.costs.feature import Costs
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.messages import (
    Restoration,
    RestoreResult,
    ResultsLost,
    ShapeResult,
)
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.recorder import ReductionRecorder
from dshsuite.features.savings.restore import restored
from dshsuite.features.savings.result import Result
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Pipeline, Reread, ShapeOutcome
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.shaping.shown import MAX_LINES
from dshsuite.i18n import Phrase, phrase
from dshsuite.pricing.settings import prices_in
from dshsuite.text import one_line

JOURNAL_FROM_TOKENS = 200
FLUSH_EVERY = 20
"""The counts of requests and results are written at least once in this many steps."""


@dataclass
class AgentSavings:
    """What is kept for one agent while it runs."""

    account: Account
    recorder: ReductionRecorder
    pipeline: Pipeline
    wants_originals: bool | None = None
    is_in_turn: bool = True
    was_warned_of_storage: bool = False


class Savings(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._ledger = Ledger(services.db)
        self._originals = Originals(services.db, services.home)
        self._states: dict[str, AgentSavings] = {}

    def parts(self) -> list[Feature]:
        return [CarryOver(self.services, self._account_of), Costs(self.services, self._account_of)]

    @on(AgentStarted)
    async def share_originals(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.is_new and agent.forked_from:
            self._originals.share(agent.forked_from, agent.id)

    @on(Step)
    async def count_step(self, agent: Agent, _step: Step) -> None:
        if agent.id in self._states or self.settings(SavingsSettings, agent).level != "off":
            state = self._state_of(agent)
            state.is_in_turn = True
            state.pipeline.next_step()
            state.account.route = agent.situation.origin.route.target
            state.account.requests += 1
            if state.account.requests % FLUSH_EVERY == 0:
                state.account.flush()

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        state = self._states.get(agent.id)
        if state:
            state.is_in_turn = False
            state.account.flush()

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        state = self._states.pop(agent.id, None)
        if state:
            state.account.flush()

    @on(Tidy)
    async def tidy(self, _hook: Tidy) -> None:
        prices = prices_in(self.services.config)
        self._ledger.db.later(self._ledger.merge_oldest, partial(prices.rates, prompt=1))
        self._ledger.db.later(self._originals.tidy, self.services.clock())

    @on(ShapeResult)
    async def shape(self, agent: Agent, hook: ShapeResult) -> str | None:
        settings = self.settings(SavingsSettings, agent)
        if settings.level == "off":
            state = self._states.get(agent.id)
            if state:
                state.pipeline.shown.shrink(0)  # Results that pass unseen may outdate what is remembered.
            return None
        state = self._state_of(agent)
        if state.wants_originals is None:
            state.wants_originals = agent.is_child and bool(await self.bus.ask(WantsOriginals(), agent))
        if state.wants_originals:
            return None
        arguments = hook.arguments if isinstance(hook.arguments, dict) else {}
        result = Result(
            hook.key, hook.tool, arguments, hook.text, hook.is_error, agent.cwd, hook.inline_chars
        )
        # Our own tools return evidence and sheets for approval, of which every line must be seen.
        stays_whole = hook.is_final or hook.tool in self.bus.tools
        outcome = state.pipeline.skip(result) if stays_whole else state.pipeline.shape(result, settings)
        state.account.result_tokens += outcome.tokens
        self._states[agent.id] = self._states.pop(agent.id)  # The most recently used comes last.
        reduction = outcome.change if isinstance(outcome.change, Reduction) and not settings.dry_run else None
        if reduction and reduction.original:
            obstacle = await self._store(reduction.original, result.text, settings)
            if obstacle:
                state.pipeline.withdraw(result)
                reduction, outcome = None, ShapeOutcome(outcome.tokens)
                if not state.was_warned_of_storage:
                    self.journal.record(agent.id, "savings", obstacle, "warning")
            state.was_warned_of_storage = bool(obstacle)
        self.bus.spawn(self._record(state, result, outcome, settings))
        return reduction.text if reduction else None

    @on(RestoreResult)
    async def restore(self, _agent: Agent, hook: RestoreResult) -> Restoration:
        return Restoration(await asyncio.to_thread(restored, hook.text, hook.read, self._originals))

    @on(ResultsLost)
    async def forget(self, agent: Agent, hook: ResultsLost) -> None:
        state = self._states.get(agent.id)
        if state:
            state.pipeline.shown.lose(hook.keys)
            if hook.compacted:
                state.account.end_carrying()

    def _account_of(self, agent: Agent) -> Account:
        return self._state_of(agent).account

    def _state_of(self, agent: Agent) -> AgentSavings:
        if agent.id not in self._states:
            account = Account(self._ledger, agent.id, self.services.clock)
            account.route = agent.situation.origin.route.target
            recorder = ReductionRecorder(account, self._originals)
            self._states[agent.id] = AgentSavings(
                account, recorder, Pipeline(recorder, Path(agent.cwd) if agent.cwd else None)
            )
        return self._states[agent.id]

    async def _store(self, file: Path, text: str, settings: SavingsSettings) -> Phrase | None:
        """Write an original. Return the reason if that cannot be done."""
        try:
            if await asyncio.to_thread(self._originals.write, file, text, settings.originals_bytes):
                return None
        except OSError as error:
            return phrase(
                "outputs stay whole, as their originals cannot be stored: {error}", error=str(error)
            )
        return phrase("outputs stay whole: raise savings.originals_mb, or delete old sessions")

    def _keep_to_memory_limit(self) -> None:
        """Keep all agents within one limit, by forgetting the lines of those that have been idle longest."""
        excess = sum(state.pipeline.shown.size for state in self._states.values()) - MAX_LINES
        for session, state in list(self._states.items()):
            if excess <= 0:
                break
            shown, size = state.pipeline.shown, state.pipeline.shown.size
            shown.shrink(max(0, size - excess))
            excess -= size - shown.size
            if not (shown.size or state.is_in_turn):  # The rest is in the ledger.
                del self._states[session]

    async def _record(
        self, state: AgentSavings, result: Result, outcome: ShapeOutcome, settings: SavingsSettings
    ) -> None:
        """Book and journal what happened to a result. This runs after the answer has been sent."""
        self._keep_to_memory_limit()
        if isinstance(outcome.change, Reduction):
            state.recorder.book(result, outcome.change, settings)
        if settings.dry_run:
            return
        account = state.account
        change, call = outcome.change, f"{result.tool} {one_line(result.subject, 60)}"
        saved = change.before - change.after if isinstance(change, Reduction) else 0
        if isinstance(change, Reduction) and saved >= JOURNAL_FROM_TOKENS:
            text = phrase("{call}  −{tokens} tokens", call=call, tokens=f"{saved:,}")
            self.journal.record(account.session, "savings", text, technique=change.technique)
        elif isinstance(change, Reread):
            account.book(
                "reread", tool=result.tool, subject=result.subject, rule=change.rule, after=outcome.tokens
            )
            self.journal.record(account.session, "savings", phrase("{call} again, in full", call=call))
            for rule in settings.rules:
                if rule.edition == change.rule and self._ledger.record_of(rule.edition).is_suspended:
                    text = phrase("rule {rule} is suspended: it costs more than it saves", rule=rule.id)
                    self.journal.record(account.session, "savings", text, "warning")
