"""Holds sessions while DeepSeek charges double, and counts what putting work off has saved."""

import asyncio
from contextlib import suppress

from msgspec.structs import asdict, replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.declarations import command, on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, SettingsChanged, TurnEnded, UsageReported
from dshsuite.contracts.models import Route, Usage
from dshsuite.contracts.questions import NextDecision
from dshsuite.contracts.step import GateStep, QueueHeldPrompt, Step, StepAtGate
from dshsuite.errors import UsageError
from dshsuite.features.queue.settings import QueueSettings
from dshsuite.features.queue.tables import Wait, Waits
from dshsuite.i18n import _, phrase
from dshsuite.pricing.prices import Prices
from dshsuite.pricing.settings import prices_in

RECHECK_SECONDS = 30
"""A held step looks at the clock this often, as a timer stops while the computer sleeps."""


def saving_of(
    prices: Prices, route: Route, usage: Usage, at: float, delay: float, *, was_held: bool
) -> float:
    """Return what a call would have cost `delay` seconds earlier, less what it did. 0 if it has no price.

    A hold may outlast the cache, so the call after one is compared with a wholly cached prompt.
    """
    earlier = replace(usage, input=0, cache_read=usage.cache_read + usage.input) if was_held else usage
    real = prices.cost(*route.target, at, **asdict(usage))
    undelayed = prices.cost(*route.target, at - delay, **asdict(earlier))
    return 0 if real is None or undelayed is None else undelayed - real


class PeakHours(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._stored = Waits(services.db)
        self._waits: dict[str, Wait] = {}
        """By root."""
        self._held: dict[Agent, asyncio.Event] = {}
        self._maybe_uncached: set[str] = set()
        """Agents that were held after their first request, and have made none since."""

    @on(AgentStarted)
    async def load(self, agent: Agent, _hook: AgentStarted) -> None:
        if not agent.is_child:
            self._waits[agent.id] = self._stored.of(agent.id)
            self._update(agent, is_held=False)

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._waits.pop(agent.id, None)
        self._maybe_uncached.discard(agent.id)

    @on(Step)
    async def mark_step(self, agent: Agent, _step: Step) -> None:
        if await self._end_of_hold(agent):
            await self.host.call(GateStep(), agent)

    @on(StepAtGate)
    async def hold_step(self, agent: Agent, _hook: StepAtGate) -> None:
        until, began = await self._end_of_hold(agent), self.services.clock()
        if until is None:
            return
        changed = self._held[agent] = asyncio.Event()
        self._update(agent, is_held=True, held_until=until)
        self.journal.record(agent.id, "hold", phrase("held until the peak price ends"))
        try:
            with suppress(HostError):
                await self.host.call(QueueHeldPrompt(), agent)
            while until:
                with suppress(TimeoutError):
                    await asyncio.wait_for(
                        changed.wait(), min(until - self.services.clock(), RECHECK_SECONDS)
                    )
                changed.clear()
                until = await self._end_of_hold(agent)
        finally:
            del self._held[agent]
            self._note_release(agent, began)

    @on(SettingsChanged)
    async def reconsider(self, agent: Agent, _hook: SettingsChanged) -> None:
        if agent in self._held:
            self._held[agent].set()

    @on(UsageReported)
    async def count_saving(self, agent: Agent, report: UsageReported) -> None:
        wait = self._wait(agent)
        if not wait.delay:
            return
        was_held = report.kind != "side call" and agent.id in self._maybe_uncached
        if was_held:
            self._maybe_uncached.remove(agent.id)
        prices, now = prices_in(self.services.config), self.services.clock()
        saved = saving_of(prices, report.route, report.usage, now, wait.delay, was_held=was_held)
        if saved:
            self._update(
                agent, saved=wait.saved | {prices.currency: wait.saved.get(prices.currency, 0) + saved}
            )

    @on(TurnEnded)
    async def end_delay(self, agent: Agent, hook: TurnEnded) -> None:
        """Forget the delay: the next turn begins when the user wants it, so it is not late."""
        if not agent.is_child and hook.reason != "interrupted":
            self._update(agent, delay=0)

    @command("hold", "Hold this session while DeepSeek charges its peak price", "on|off")
    async def hold_command(self, agent: Agent, text: str) -> str:
        if text.lower() not in ("", "on", "off"):
            raise UsageError(_("Use /hold on or /hold off."))
        holds = text.lower() != "off"
        await self.services.config.save("queue.hold_at_peak", holds, agent.scope)
        return _("This session holds at peak.") if holds else _("This session works at any hour.")

    async def _end_of_hold(self, agent: Agent) -> float | None:
        """Return when the peak ends, if the agent is to wait for that. A route with one price never is."""
        if not self.settings(QueueSettings, agent).hold_at_peak:
            return None
        prices, now = prices_in(self.services.config), self.services.clock()
        if not prices.is_peak(now):
            return None
        decision = await self.bus.ask(NextDecision(), agent)
        route = decision.route if decision else agent.situation.origin.route
        return prices.next_peak_change(now) if prices.peak_share(*route.target, now) else None

    def _note_release(self, agent: Agent, began: float) -> None:
        """Count a hold. Those of one family overlap, so only the first to end counts."""
        if agent.situation.last:
            self._maybe_uncached.add(agent.id)
        wait = self._wait(agent)
        if wait.is_held:
            self._update(agent, is_held=False, delay=wait.delay + self.services.clock() - began)

    def _wait(self, agent: Agent) -> Wait:
        return self._waits.get(agent.root) or Wait()

    def _update(self, agent: Agent, **changes: object) -> None:
        wait = replace(self._wait(agent), **changes)
        if wait != self._wait(agent) and agent.root in self._waits:
            self._waits[agent.root] = wait
            self._stored.save(agent.root, wait)
