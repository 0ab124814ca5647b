"""Books each request against the session's own route, and our text and lost cache in the ledger."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec.structs import asdict

from dshsuite.contracts.agent import Agent, Origin
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, NoteLogged, UsageReported
from dshsuite.contracts.step import Step
from dshsuite.features.savings.account import Account
from dshsuite.features.savings.carry.feature import NOTE_LABEL
from dshsuite.features.savings.costs.cache import PERSONA, SentRequest, cache_loss
from dshsuite.features.savings.messages import (
    HistoryRewritten,
    LoggedRequest,
    ReadLastRequest,
    SystemSent,
    ToolsSent,
)
from dshsuite.features.savings.settings import SavingsSettings
from dshsuite.features.savings.techniques import Technique
from dshsuite.logs.slices import slice_key
from dshsuite.pricing.tokens import estimate
from dshsuite.store.served_calls import ServedCalls, ServedSum
from dshsuite.text import one_line


@dataclass
class PrefixWatch:
    """An agent's latest request, and what is known of the one under way."""

    origin: Origin
    """As the step began."""
    started_at: float
    latest: SentRequest | None = None
    tools: frozenset[str] = frozenset()
    system_change: Literal["appended", "replaced"] | None = None


class Costs(Feature):
    def __init__(self, services: Services, account_of: Callable[[Agent], Account]) -> None:
        super().__init__(services)
        self._account_of = account_of
        self._served = ServedCalls(services.db)
        self._watches: dict[str, PrefixWatch] = {}

    @on(Step)
    async def start_step(self, agent: Agent, _step: Step) -> None:
        is_resumed = agent.id not in self._watches and agent.situation.last is not None
        watch = self._watch(agent)
        watch.origin, watch.started_at = agent.situation.origin, self.services.clock()
        if is_resumed:
            with suppress(HostError):
                _resume(watch, await self.host.call(ReadLastRequest(), agent))

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._watches.pop(agent.id, None)

    @on(HistoryRewritten)
    async def forget_prefix(self, agent: Agent, _hook: HistoryRewritten) -> None:
        self._watch(agent).latest = None

    @on(ToolsSent)
    async def book_schemas(self, agent: Agent, hook: ToolsSent) -> None:
        self._watch(agent).tools = frozenset(hook.names)
        if not self._is_on(agent):
            return
        # Under the `ptc` preset the prompt declares the tools, and a request offers only `run_code`.
        declared = dict(self.bus.prompts) | {
            name: msgspec.json.encode([name, spec.description, spec.parameters]).decode()
            for name, spec in self.bus.tools.items()
            if name in hook.names or ("run_code" in hook.names and not spec.on_demand)
        }
        self._account_of(agent).book_schemas({name: estimate(text) for name, text in declared.items()})

    @on(SystemSent)
    async def book_system_prompt(self, agent: Agent, hook: SystemSent) -> None:
        watch = self._watch(agent)
        watch.system_change = "appended" if hook.is_appended else "replaced"
        # Some models keep their cache, and get the whole prompt once more.
        if hook.is_appended and watch.latest and hook.persona != watch.latest.persona:
            await self.book_note(agent, NoteLogged(hook.text, PERSONA))

    @on(NoteLogged)
    async def book_note(self, agent: Agent, hook: NoteLogged) -> None:
        technique: Technique = "carry-over" if hook.label == NOTE_LABEL else "notes"
        if technique == "carry-over" or self._is_on(agent):
            account = self._account_of(agent)
            subject = hook.label or one_line(hook.text, 60)
            account.book(technique, subject=subject, after=estimate(hook.text), since=account.requests - 1)

    @on(UsageReported)
    async def book_call(self, agent: Agent, call: UsageReported) -> None:
        if call.side_call:  # It is booked apart, and does not touch the cached prefix.
            return
        watch = self._watch(agent)
        own = _origin_of(watch, call)
        sent = SentRequest(
            started_at=call.at if call.kind == "compaction" else watch.started_at,
            ended_at=call.at,
            route=call.route,
            own=own,
            usage=call.usage,
            tools=watch.tools,
            persona=call.persona,
            only=call.only,
            system_change=watch.system_change,
        )
        if not (sent.prompt or call.usage.output):
            return
        loss = cache_loss(watch.latest, sent, self.bus.tools)
        watch.latest, watch.system_change = sent, None
        at, provider, model, prompt = slice_key(call.at, *call.route.target, sent.prompt)
        served = ServedSum(
            agent.id,
            agent.root,
            at,
            provider,
            model,
            prompt,
            own_provider=own.route.provider,
            own_model=own.route.model,
            calls=1,
            cache_lost=loss.tokens if loss.is_switch else 0,
            **asdict(call.usage),
        )
        self._served.add(served)
        if loss.causes:
            self._account_of(agent).book(
                "cache", subject=one_line(", ".join(loss.causes)), rebilled=loss.tokens
            )

    def _watch(self, agent: Agent) -> PrefixWatch:
        if agent.id not in self._watches:
            self._watches[agent.id] = PrefixWatch(agent.situation.origin, self.services.clock())
        return self._watches[agent.id]

    def _is_on(self, agent: Agent) -> bool:
        return self.settings(SavingsSettings, agent).level != "off"


def _resume(watch: PrefixWatch, logged: LoggedRequest | None) -> None:
    if logged is None:
        return
    watch.tools, own = frozenset(logged.tools), watch.origin
    if own.at > logged.at or not logged.was_rerouted:
        # The own route of that time is on record only as the one that was used.
        own = Origin(logged.route, own.kind, 0 if own.at > logged.at else own.at)
    watch.latest = SentRequest(logged.at, logged.at, logged.route, own, logged.usage, watch.tools)


def _origin_of(watch: PrefixWatch, call: UsageReported) -> Origin:
    """What stock DSH would have used for this call."""
    own = call.origin.route
    if call.kind == "compaction":
        known = (own, watch.latest.route) if watch.latest else (own,)
        is_configured_in_dsh = all(call.route.target != route.target for route in known)
        return Origin(call.route, "asked") if is_configured_in_dsh else call.origin
    was_picked_meanwhile = call.origin.at > watch.started_at and call.route != own
    return watch.origin if was_picked_meanwhile else call.origin
