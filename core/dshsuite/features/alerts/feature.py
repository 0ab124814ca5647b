"""Puts alerts into the outbox. A process of its own sends them, so no step waits and DSH may end first."""

import asyncio
from dataclasses import dataclass

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.checks import CurrentCheck, HasOwnChecks
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, EngineStarted, TurnEnded, TurnStopping
from dshsuite.contracts.prose import asks_user
from dshsuite.contracts.step import Step
from dshsuite.features.alerts.api import start_sender
from dshsuite.features.alerts.settings import AlertSettings
from dshsuite.features.alerts.tables import Alert, Kind, Outbox
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.live import LiveSessions
from dshsuite.text import one_line

WAIT_CHECK_SECONDS = 0.5
SETTLE_SECONDS = 1
"""A session that goes on by itself within this time has not finished."""
DETAIL_CHARACTERS = 300


def outcome_of(reason: str, last: TurnStopping, check: CheckStatus | None) -> tuple[Kind, Phrase | None]:
    """Return the alert for a turn that has ended, and its detail."""
    said = phrase("{text}", text=one_line(last.blocked or last.reply, DETAIL_CHARACTERS))
    if reason in ("error", "max-tokens"):
        return "failed", None
    if reason == "blocked" or last.blocked:
        return "blocked", said
    if check and check.needs_user:
        kinds: dict[str | None, Kind] = {"failed": "failed", "flagged": "waiting"}
        return kinds.get(check.outcome, "blocked"), check.text
    if asks_user(last.reply):
        return "waiting", said
    return "finished", phrase("{check}. {text}", check=check.text, text=said) if check else said


@dataclass
class _Turn:
    root: str
    last: TurnStopping


class Alerts(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._outbox = Outbox(services.db)
        self._live = LiveSessions(services.db)
        self._turns: dict[str, _Turn] = {}
        """The open turns, by agent."""
        self._moved: set[str] = set()
        """Roots that have made a step since their waits were noted. A wait that comes back then is new."""
        self._waits: dict[str, dict[str, Phrase]] = {}

    @on(EngineStarted)
    async def start(self, _hook: EngineStarted) -> None:
        self.bus.spawn(self._watch_waits())
        if self._outbox.count():
            self._start_sender()

    @on(Step)
    async def open_turn(self, agent: Agent, step: Step) -> None:
        is_new = agent.id not in self._turns
        self._turns[agent.id] = _Turn(agent.root, TurnStopping())
        if agent.is_child or not self.settings(AlertSettings, agent).send:
            return
        self._moved.add(agent.id)
        if is_new:
            self._outbox.withdraw(agent.id, "crashed", self.services.clock())
            if not step.user_texts:
                self._outbox.withdraw(agent.id, "finished", self.services.clock())
            self._add(agent, self.settings(AlertSettings, agent), "crashed", None)
            self._start_sender()

    @on(TurnStopping)
    async def note_reply(self, agent: Agent, hook: TurnStopping) -> None:
        self._turns[agent.id] = _Turn(agent.root, hook)

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, hook: TurnEnded) -> None:
        turn, settings = self._turns.pop(agent.id, None), self.settings(AlertSettings, agent)
        if agent.is_child or not settings.send or hook.reason == "interrupted":
            return
        if hook.reason != "aborted":
            check = await self.bus.ask(CurrentCheck(), agent)
            kind, detail = outcome_of(hook.reason, turn.last if turn else TurnStopping(), check)
            has_busy_child = any(other.root == agent.id for other in self._turns.values())
            if not (kind == "finished" and has_busy_child):
                if kind == "finished" and await self.bus.ask(HasOwnChecks(), agent):
                    kind = "waiting"  # A graded run has stopped before its end.
                self.services.db.later(self._add_outcome, agent, settings, kind, detail)
        self._outbox.withdraw(agent.id, "crashed", self.services.clock())
        self._start_sender()

    @on(AgentStopped)
    async def forget(self, agent: Agent, _hook: AgentStopped) -> None:
        self._turns.pop(agent.id, None)
        self._moved.discard(agent.id)
        self._waits.pop(agent.id, None)

    async def _watch_waits(self) -> None:
        """Alert on what sessions wait for. Many features say so, and they share only the table."""
        while True:
            await asyncio.sleep(WAIT_CHECK_SECONDS)
            waiting = self._live.needs().keys() | self._waits.keys() | self._moved
            for agent in (self.bus.agents[id] for id in waiting & self.bus.agents.keys()):
                self._note_change(agent)

    def _note_change(self, agent: Agent) -> None:
        waits, has_moved = self._live.needs_of(agent.id), agent.id in self._moved
        self._moved.discard(agent.id)
        is_changed = waits != self._waits.pop(agent.id, {})
        if waits:
            self._waits[agent.id] = waits
        if agent.is_child or not (is_changed or has_moved):
            return
        settings = self.settings(AlertSettings, agent)
        if settings.send:
            self.services.db.later(self._add_waits, agent, settings, has_moved)
            if waits and is_changed:
                self._start_sender()

    # These two run in the writer's transaction, where they see every need that was set before.

    def _add_waits(self, agent: Agent, settings: AlertSettings, has_moved: bool) -> None:
        waits = self._live.needs_of(agent.id)
        new = self._outbox.note_waits(agent.id, waits, forget_others=has_moved)
        if new:
            self._add(agent, settings, "waiting", waits[new[-1]])

    def _add_outcome(self, agent: Agent, settings: AlertSettings, kind: Kind, detail: Phrase | None) -> None:
        waits = self._live.needs_of(agent.id)
        new = self._outbox.note_waits(agent.id, waits, forget_others=True)
        if not waits or kind in ("failed", "blocked"):
            self._outbox.withdraw(agent.id, "waiting", self.services.clock())
            self._add(agent, settings, kind, detail)
        elif new:
            self._add(agent, settings, "waiting", waits[new[-1]])

    def _add(self, agent: Agent, settings: AlertSettings, kind: Kind, detail: Phrase | None) -> None:
        if settings.wants(kind) or kind == "crashed":  # That one also keeps the sender ready for the end.
            now = self.services.clock()
            alert = Alert(kind, agent.id, agent.project, now, detail if settings.details else None)
            host = self.host.id if kind == "crashed" else None
            self._outbox.add(alert, settings.addresses, now + SETTLE_SECONDS, host)

    def _start_sender(self) -> None:
        async def start_once_written() -> None:
            if await self.services.db.commit(self._outbox.count):
                await asyncio.to_thread(start_sender, self.services.home)

        self.bus.spawn(start_once_written())
