"""Wires budgets into DSH."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from weakref import WeakValueDictionary

from msgspec.structs import replace

from dshsuite.config.ui import UiSettings
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import ContinueTurn, HostError
from dshsuite.contracts.chip import ChipLine, ChipPart, ChipParts
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStopped,
    SettingsChanged,
    ToolCall,
    ToolFinished,
    TurnEnded,
    UsageReported,
)
from dshsuite.contracts.questions import BudgetGate, NextDecision, WhyCheapOnly
from dshsuite.contracts.step import GateStep, QueueHeldPrompt, Step, StepAtGate
from dshsuite.errors import Refusal
from dshsuite.features.budgets import rules
from dshsuite.features.budgets.messages import FlushLog, StartKeptTurn
from dshsuite.features.budgets.meter import SpendingMeter
from dshsuite.features.budgets.reading import MeterReading
from dshsuite.features.budgets.rules import RepeatCounter, Spent
from dshsuite.features.budgets.settings import BudgetSettings
from dshsuite.features.budgets.tables import Breach, BudgetAccount, BudgetAccounts
from dshsuite.i18n import Phrase, _, phrase
from dshsuite.pricing.money import format_cost
from dshsuite.pricing.settings import PriceSettings, prices_in
from dshsuite.store.live import LiveSessions

RECHECK_SECONDS = 30
"""A held step looks at the clock this often, as a timer stops while the computer sleeps."""


class Budgets(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._stored = BudgetAccounts(services.db)
        self._live = LiveSessions(services.db)
        self._meter = SpendingMeter(services.home, services.db, services.clock())
        self._accounts: dict[str, BudgetAccount] = {}
        self._repeats: dict[str, RepeatCounter] = defaultdict(RepeatCounter)
        self._readings: dict[str, MeterReading] = {}
        self._held: dict[str, asyncio.Event] = {}
        self._call_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._reset_repeats(agent)
        if not self._family(agent):
            self._accounts.pop(agent.root, None)

    @on(Step)
    async def mark_step(self, agent: Agent, _step: Step) -> None:
        if self._account(agent).is_restrained or (self._has_budget(agent) and not self._is_far_below(agent)):
            await self.host.call(GateStep(), agent)

    @on(UsageReported)
    async def count_unmeasured(self, _agent: Agent, report: UsageReported) -> None:
        if report.side_call:
            self._meter.count(report.side_call)
        now = self.services.clock()
        self._readings = {root: reading for root, reading in self._readings.items() if reading.is_fresh(now)}
        for reading in self._readings.values():
            reading.add(report, now)

    @on(StepAtGate)
    async def hold_step(self, agent: Agent, _hook: StepAtGate) -> None:
        changed = self._held[agent.id] = asyncio.Event()
        shown = None
        try:
            while True:
                account = await self._review(agent, holding=True)
                breach = account.reason_to("pause", agent.id)
                if breach is None:
                    return
                if breach != shown:
                    shown = breach
                    with suppress(HostError):  # The pause must hold whatever becomes of this.
                        await self.host.call(QueueHeldPrompt(), agent)
                    self._show_pause(agent, breach)
                to_midnight = rules.seconds_to_midnight(self.services.clock())
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), min(to_midnight, RECHECK_SECONDS))
                changed.clear()
        finally:
            if self._held.get(agent.id) is changed:
                del self._held[agent.id]
            if shown:
                self._show_pause(agent, None)

    @on(WhyCheapOnly)
    async def cheap_only(self, agent: Agent, _question: WhyCheapOnly) -> Phrase | None:
        breach = self._account(agent).reason_to("cheap", agent.id)
        return breach.text if breach else None

    @on(BudgetGate)
    async def gate_call(self, agent: Agent, gate: BudgetGate) -> AbstractAsyncContextManager[None] | None:
        restrains = self._has_budget(agent) and self.settings(BudgetSettings, agent).action != "alert"
        return self._within_budget(agent, gate) if restrains else None

    @asynccontextmanager
    async def _within_budget(self, agent: Agent, gate: BudgetGate) -> AsyncIterator[None]:
        """Refuse a side call that is over budget. Calls take turns, as a price is known only afterwards."""
        async with self._call_locks.setdefault(agent.root, asyncio.Lock()):
            forbidding = ("pause", "cheap") if gate.is_strong else ("pause",)
            for breach in (await self._review(agent)).breaches.values():
                if breach.action in forbidding and not breach.agent:
                    raise Refusal(_("No call was made: {reason}.", reason=breach.text))
            yield

    @on(SettingsChanged)
    async def reconsider(self, agent: Agent, _hook: SettingsChanged) -> None:
        if self._account(agent).is_restrained:
            await self._review(agent)
            self._wake(agent)

    @on(ToolCall)
    async def note_sleep(self, agent: Agent, call: ToolCall) -> None:
        if rules.is_sleep(call.arguments):
            self._repeats[agent.id].is_waiting = True

    @on(ToolFinished)
    async def count_repeats(self, agent: Agent, call: ToolFinished) -> None:
        if call.awaited_job:
            self._repeats[agent.id].is_waiting = True
        count = self._repeats[agent.id].count(call.fingerprint, failed=call.failed)
        if count == 1:
            return
        repeats, account = self.settings(BudgetSettings, agent).repeats, self._account(agent)
        if count >= repeats.limit and repeats.action != "off" and agent.id not in account.breaches:
            text = phrase("{tool} gave the same result {count} times", tool=call.name, count=count)
            await self._record(
                agent, [*account.breaches.values(), Breach(agent.id, repeats.action, text, agent.id)]
            )

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        self._reset_repeats(agent)
        if self._has_budget(agent):
            self.bus.spawn(self._review_last_reply(agent))

    @command("resume", "Go on after a budget or a repeat; a budget is granted once more")
    async def resume_command(self, agent: Agent, _text: str) -> str:
        spent = await self._measure(agent) if self._has_budget(agent) else None
        account = self._account(agent)
        if not account.is_restrained:
            raise Refusal(_("No budget or repeat is holding this session back."))
        lifted = {key: breach for key, breach in account.breaches.items() if breach.action != "alert"}
        lines = [_("Resumed.")]
        if spent:
            for budget in rules.budgets_of(self.settings(BudgetSettings, agent), spent):
                if budget.key in lifted:
                    account.resumed[budget.key] = budget.spent
                    lines.append(f"{rules.describe_budget(budget, account.resumed, spent.currency)}.")
        for key in lifted:
            del account.breaches[key]
            self._repeats.pop(key, None)
        self._stored.save(agent.root, account)
        self.journal.record(agent.root, "resume", phrase("you resumed"))
        self._wake(agent)
        for member in self._family(agent):
            with suppress(HostError):  # A subagent may have closed since.
                await self.host.call(StartKeptTurn(), member)
        await self.host.call(ContinueTurn(), agent)  # DSH may have died while it was paused.
        return " ".join(lines)

    @command("budget", "Show what was spent, or set this session's budget", "AMOUNT|off alert|cheap|pause")
    async def budget_command(self, agent: Agent, text: str) -> str:
        currency = self.settings(UiSettings, agent).currency
        rate = self.settings(PriceSettings, agent).cny_per_usd
        for key, value in rules.parse_budget(text, currency, rate).items():
            await self.services.config.save(f"budgets.{key}", value, agent.scope)
        spent = await self._measure(agent)
        return rules.report(self.settings(BudgetSettings, agent), spent, self._account(agent).resumed)

    @on(ChipParts)
    async def describe_cost(self, agent: Agent, _question: ChipParts) -> tuple[ChipPart, ...]:
        spent, account = await self._measure(agent), self._account(agent)
        report = rules.report(self.settings(BudgetSettings, agent), spent, account.resumed)
        is_unknown = spent.gaps and not spent.session
        part = ChipPart(
            name="cost",
            label=format_cost(None if is_unknown else spent.session, len(spent.gaps), spent.currency),
            tone="warning" if account.breaches else None,
            lines=tuple(map(ChipLine, report.splitlines())),
        )
        return (part,)

    def _has_budget(self, agent: Agent) -> bool:
        settings = self.settings(BudgetSettings, agent)
        return bool(settings.session or settings.day)

    def _is_far_below(self, agent: Agent) -> bool:
        reading = self._readings.get(agent.root)
        if reading is None or reading.stamp != self.services.config.stamp(agent.scope):
            return False
        settings, resumed = self.settings(BudgetSettings, agent), self._account(agent).resumed
        return reading.is_fresh(self.services.clock()) and reading.is_far_below(settings, resumed)

    def _account(self, agent: Agent) -> BudgetAccount:
        if agent.root not in self._accounts:
            self._accounts[agent.root] = self._stored.of(agent.root)
        return self._accounts[agent.root]

    async def _measure(self, agent: Agent) -> Spent:
        prices, now = prices_in(self.services.config), self.services.clock()
        spent = await self._meter.measure(agent.root, prices, now)
        if agent.situation.last:
            stamp = self.services.config.stamp(agent.scope)
            self._readings[agent.root] = MeterReading(spent, now, stamp, prices)
        # A session has no log until its first request, and then nothing is missing.
        return spent if agent.is_child or agent.situation.last else replace(spent, gaps=())

    async def _review(self, agent: Agent, *, holding: bool = False) -> BudgetAccount:
        """Bring the account in line with the spending and the settings as they are now."""
        spent = await self._measure(agent) if self._has_budget(agent) else None
        settings, account = self.settings(BudgetSettings, agent), self._account(agent)
        repeats = [
            breach
            for breach in account.breaches.values()
            if breach.agent and breach.action == settings.repeats.action
        ]
        overspent = rules.breaches(settings, spent, account.resumed) if spent else ()
        await self._record(agent, [*overspent, *repeats], holding=holding)
        return account

    async def _review_last_reply(self, agent: Agent) -> None:
        """Check the budget after a turn's last reply, which no step follows."""
        with suppress(HostError):  # A subagent closes with its turn, and its parent's next step counts it.
            await self.host.call(FlushLog(), agent)
            await self._review(agent)

    async def _record(self, agent: Agent, found: Iterable[Breach], *, holding: bool = False) -> None:
        """Store the current breaches, and journal the new ones. A known one keeps its first wording."""
        account = self._account(agent)
        known, current, new = account.breaches, {}, []
        for breach in found:
            if breach.key in known and known[breach.key].action == breach.action:
                current[breach.key] = known[breach.key]
            else:
                current[breach.key] = breach
                new.append(breach)
        if current != known:
            account.breaches = current
            self._stored.save(agent.root, account)
        for breach in new:
            # A held session alerts by waiting, and one alert is enough.
            waits = breach.action == "pause" and (holding or breach.agent is not None)
            kind, text = "repeat" if breach.agent else "budget", await self._consequence(agent, breach)
            self.journal.record(breach.agent or agent.root, kind, text, "info" if waits else "warning")

    async def _consequence(self, agent: Agent, breach: Breach) -> Phrase:
        if breach.action == "alert":
            return breach.text
        if breach.action == "pause":
            return phrase("{reason}; paused", reason=breach.text)
        decision = await self.bus.ask(NextDecision(), agent)
        if decision and decision.tier == "cheap":
            return phrase("{reason}; cheap tier from now on", reason=breach.text)
        return phrase("{reason}; not routed, so it stays on its model", reason=breach.text)

    def _reset_repeats(self, agent: Agent) -> None:
        self._repeats.pop(agent.id, None)
        account = self._account(agent)
        if account.breaches.pop(agent.id, None):
            self._stored.save(agent.root, account)

    def _show_pause(self, agent: Agent, breach: Breach | None) -> None:
        """Show the agent and its root as waiting for the user, or with None as no longer waiting."""
        need = phrase("paused, {reason}", reason=breach.text) if breach else None
        for session in {agent.id, agent.root}:
            self._live.set_need(session, f"pause {agent.id}", need)

    def _wake(self, agent: Agent) -> None:
        for member in self._family(agent):
            if member.id in self._held:
                self._held[member.id].set()

    def _family(self, agent: Agent) -> list[Agent]:
        return [other for other in self.bus.agents.values() if other.root == agent.root]
