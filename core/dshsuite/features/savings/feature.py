"""Wires savings into DSH."""

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dshsuite.config.ui import UiSettings
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, Tidy, TurnEnded, WantsOriginals
from dshsuite.contracts.step import Step
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.carry.feature import CarryOver
from dshsuite.features.savings.costs.feature import Costs
from dshsuite.features.savings.keeper import LiveKeeper
from dshsuite.features.savings.ledger import Ledger
from dshsuite.features.savings.messages import (
    Restoration,
    RestoreResult,
    ResultsLost,
    ShapeResult,
)
from dshsuite.features.savings.originals import Originals
from dshsuite.features.savings.restore import restored
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.shaping.pipeline import Outcome, Pipeline, Reread
from dshsuite.features.savings.shaping.reduction import Reduction
from dshsuite.features.savings.shaping.result import Result
from dshsuite.features.savings.shaping.shown import MAX_LINES
from dshsuite.i18n import Phrase, phrase
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import PriceSettings
from dshsuite.text import one_line

JOURNAL_FROM_TOKENS = 200
FLUSH_EVERY = 20
"""So many steps may pass before the count of requests and results is written."""


@dataclass
class Memory:
    account: Account
    keeper: LiveKeeper
    pipeline: Pipeline
    wants_originals: bool | None = None
    is_in_turn: bool = True
    knows_of_no_room: bool = False


class Savings(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._ledger = Ledger(services.db)
        self._originals = Originals(services.db, services.home)
        self._memories: dict[str, Memory] = {}

    def parts(self) -> list[Feature]:
        return [kind(self.services, lambda agent: self._memory(agent).account) for kind in (CarryOver, Costs)]

    @on(AgentStarted)
    async def share_originals(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.is_new and agent.forked_from:
            self._originals.share(agent.forked_from, agent.id)

    @on(Step)
    async def count_step(self, agent: Agent, _step: Step) -> None:
        if memory := self._memories.get(agent.id) or (self._is_on(agent) and self._memory(agent)):
            memory.is_in_turn = True
            memory.pipeline.next_step()
            memory.account.route = agent.situation.origin.route.target
            memory.account.requests += 1
            if memory.account.requests % FLUSH_EVERY == 0:
                memory.account.flush()

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        if memory := self._memories.get(agent.id):
            memory.is_in_turn = False
            memory.account.flush()

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        if memory := self._memories.pop(agent.id, None):
            memory.account.flush()

    @on(Tidy)
    async def tidy(self, _hook: Tidy) -> None:
        config = self.services.config
        prices = Prices(config.section(PriceSettings), config.section(UiSettings).currency)
        self._ledger.db.later(self._ledger.merge_oldest, partial(prices.rates, prompt=1))
        self._ledger.db.later(self._originals.tidy, self.services.clock())

    @on(ShapeResult)
    async def shape(self, agent: Agent, hook: ShapeResult) -> str | None:
        settings = self.settings(SavingsSettings, agent)
        if settings.level == "off":
            if memory := self._memories.get(agent.id):
                memory.pipeline.shown.shrink(0)  # What passes unseen makes all that we know stale.
            return None
        memory = self._memory(agent)
        if memory.wants_originals is None:
            memory.wants_originals = agent.is_child and bool(await self.bus.ask(WantsOriginals(), agent))
        if memory.wants_originals:
            return None
        arguments = hook.arguments if isinstance(hook.arguments, dict) else {}
        result = Result(
            hook.key, hook.tool, arguments, hook.text, hook.is_error, agent.cwd, hook.inline_chars
        )
        # Our own tools return evidence and sheets for approval, of which every line must be seen.
        stays_whole = hook.is_final or hook.tool in self.bus.tools
        outcome = memory.pipeline.skip(result) if stays_whole else memory.pipeline.shape(result, settings)
        memory.account.result_tokens += outcome.tokens
        self._memories[agent.id] = self._memories.pop(agent.id)
        reduction = outcome.change if isinstance(outcome.change, Reduction) and not settings.dry_run else None
        if reduction and reduction.original:
            obstacle = await self._store(reduction.original, result.text, settings)
            if obstacle:
                memory.pipeline.withdraw(result)
                reduction, outcome = None, Outcome(outcome.tokens)
                if not memory.knows_of_no_room:
                    self.journal.record(agent.id, "savings", obstacle, "warning")
            memory.knows_of_no_room = bool(obstacle)
        self.bus.spawn(self._settle(memory, result, outcome, settings))
        return reduction.text if reduction else None

    @on(RestoreResult)
    async def restore(self, _agent: Agent, hook: RestoreResult) -> Restoration:
        return Restoration(await asyncio.to_thread(restored, hook.text, hook.read, self._originals))

    @on(ResultsLost)
    async def forget(self, agent: Agent, hook: ResultsLost) -> None:
        if memory := self._memories.get(agent.id):
            memory.pipeline.shown.lose(hook.keys)
            if hook.compacted:
                memory.account.end_carrying()

    def _is_on(self, agent: Agent) -> bool:
        return self.settings(SavingsSettings, agent).level != "off"

    def _memory(self, agent: Agent) -> Memory:
        if agent.id not in self._memories:
            account = Account(self._ledger, agent.id, self.services.clock)
            account.route = agent.situation.origin.route.target
            keeper = LiveKeeper(account, self._originals)
            self._memories[agent.id] = Memory(
                account, keeper, Pipeline(keeper, Path(agent.cwd) if agent.cwd else None)
            )
        return self._memories[agent.id]

    async def _store(self, file: Path, text: str, settings: SavingsSettings) -> Phrase | None:
        """Write an original, or say why that cannot be done."""
        try:
            if await asyncio.to_thread(self._originals.write, file, text, settings.originals_bytes):
                return None
        except OSError as error:
            return phrase(
                "outputs stay whole, as their originals cannot be stored: {error}", error=str(error)
            )
        return phrase("outputs stay whole: raise savings.originals_mb, or delete old sessions")

    def _keep_to_memory_limit(self) -> None:
        """All agents share one limit. Those that have been idle longest come first, and forget first."""
        excess = sum(memory.pipeline.shown.size for memory in self._memories.values()) - MAX_LINES
        for session, memory in list(self._memories.items()):
            if excess <= 0:
                break
            shown, size = memory.pipeline.shown, memory.pipeline.shown.size
            shown.shrink(max(0, size - excess))
            excess -= size - shown.size
            if not (shown.size or memory.is_in_turn):  # The rest is in the ledger.
                del self._memories[session]

    async def _settle(
        self, memory: Memory, result: Result, outcome: Outcome, settings: SavingsSettings
    ) -> None:
        """Runs once the answer is on its way."""
        self._keep_to_memory_limit()
        if isinstance(outcome.change, Reduction):
            memory.keeper.book(result, outcome.change, settings)
        if settings.dry_run:
            return
        account = memory.account
        change, call = outcome.change, f"{result.tool} {one_line(result.subject, 60)}"
        if isinstance(change, Reduction) and (saved := change.before - change.after) >= JOURNAL_FROM_TOKENS:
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
