"""In a background DSH: closes the sessions that are idle, and ends DSH once it has none."""

import asyncio
import time
from contextlib import suppress

from dshsuite.config.background import BackgroundSettings
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import HostError
from dshsuite.contracts.checks import IsChecking
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import TurnEnded
from dshsuite.contracts.messages import HostCall
from dshsuite.contracts.requests import EndBackground
from dshsuite.engine.inbox import RequestInbox
from dshsuite.engine.sessions import Sessions
from dshsuite.home.locks import any_held
from dshsuite.store.live import LiveSessions

CHECK_SECONDS = 0.5
FIRST_REQUEST_SECONDS = 10
"""A new DSH waits at least this long for the request that it was started for."""


class IsBusy(HostCall[bool], frozen=True):
    """Does the agent have a turn, a job or a subagent running?"""


class CloseSession(HostCall[None], frozen=True):
    """Close a session that we opened, which frees its lock."""


class EndHost(HostCall[None], frozen=True):
    """Close the sessions that we opened, with their turns, and shut DSH down in good order."""


class Background(Feature):
    def __init__(self, services: Services, inbox: RequestInbox, sessions: Sessions) -> None:
        super().__init__(services)
        self._inbox = inbox
        self._sessions = sessions
        self._live = LiveSessions(services.db)
        self._busy_at: dict[Agent, float] = {}
        """By agent, when it was last seen in use."""
        self._had_session_at = time.monotonic() + FIRST_REQUEST_SECONDS

    @on(TurnEnded)
    async def note_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        self._busy_at[agent] = time.monotonic()

    @on(EndBackground)
    async def end_now(self, request: EndBackground) -> bool:
        if request.if_unused and (self.bus.agents or self._inbox.serving.total() > 1):
            return False
        self._inbox.close()
        self.bus.spawn(self._end())
        return True

    async def run(self) -> None:
        while not self._is_done():
            await asyncio.sleep(CHECK_SECONDS)
            for agent in [agent for agent in self.bus.agents.values() if not agent.is_child]:
                with suppress(HostError):  # It has closed meanwhile.
                    await self._close_if_idle(agent)
        self._inbox.close()
        await self._end()

    @property
    def _settings(self) -> BackgroundSettings:
        return self.services.config.section(BackgroundSettings)

    def _is_done(self) -> bool:
        now, settings = time.monotonic(), self._settings
        if self.bus.agents:
            self._had_session_at = now
            return False
        self._busy_at.clear()
        has_panel = any_held(self.services.home.panels)
        patience = settings.end_after_with_panel if has_panel else settings.end_after
        return now - self._had_session_at > patience and not self._inbox.serving

    async def _close_if_idle(self, agent: Agent) -> None:
        lock, now = self._sessions.lock(agent.id), time.monotonic()
        is_busy = await self.host.call(IsBusy(), agent) or self._live.awaits_user(agent.id)
        is_busy = is_busy or bool(await self.bus.ask(IsChecking(), agent))
        if is_busy or lock.locked() or self._inbox.serving[agent.id] or agent not in self._busy_at:
            self._busy_at[agent] = now
        elif now - self._busy_at[agent] > self._settings.release_after:
            async with lock:
                await self.host.call(CloseSession(), agent)

    async def _end(self) -> None:
        await asyncio.sleep(0)  # The answer to `EndBackground` is queued first.
        await self.services.db.commit(lambda: None)
        await self.host.call(EndHost())
