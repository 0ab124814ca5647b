"""The engine's own handlers: the list of live sessions, the model catalog, tidying and `Send`."""

import asyncio
import sqlite3
from contextlib import suppress
from pathlib import Path

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import Deliver
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStarted,
    AgentStopped,
    CatalogChanged,
    EngineStarted,
    SettingsChanged,
    Tidy,
)
from dshsuite.contracts.messages import Hook
from dshsuite.contracts.requests import Send
from dshsuite.engine.bus import FeatureBus
from dshsuite.errors import LockHeld, Refusal, UsageError
from dshsuite.home.files import read_text, write_atomically
from dshsuite.home.hosts import forget_ended, read_notes
from dshsuite.i18n import _, phrase
from dshsuite.store.live import LiveSession, LiveSessions
from dshsuite.store.old_secrets import OldSecrets
from dshsuite.store.side_calls import SideCalls
from dshsuite.text import one_line

FIRST_TIDY_SECONDS = 20
TIDY_SECONDS = 600
MASKING_PAUSE_SECONDS = 0.05
"""Between batches, so that steps and other processes get their turn."""


class Housekeeping(Feature):
    def __init__(self, services: Services, bus: FeatureBus) -> None:
        super().__init__(services)
        self._features = bus
        self._live = LiveSessions(services.db)
        services.db.require(SideCalls.schema)  # Now, so that reports need not write to a disk that is full.
        self._old_secrets = OldSecrets(services.db)
        self._acknowledged: dict[str, str] = {}
        """By agent, the stamp of the settings that are in force."""

    @on(EngineStarted)
    async def clear_leftovers(self, _hook: EngineStarted) -> None:
        forget_ended(self.services.home)
        self._live.keep_only({note.id for note in read_notes(self.services.home)} - {self.host.id})

    @on(EngineStarted)
    async def keep_tidy(self, _hook: EngineStarted) -> None:
        async def tidy_regularly() -> None:
            await asyncio.sleep(FIRST_TIDY_SECONDS)
            while True:
                await self.bus.ask(Tidy())
                await asyncio.sleep(TIDY_SECONDS)

        self.bus.spawn(tidy_regularly())

    @on(EngineStarted)
    async def mask_old_secrets(self, _hook: EngineStarted) -> None:
        async def mask_in_batches() -> None:
            with suppress(LockHeld, sqlite3.OperationalError):  # The next engine goes on from there.
                for table, column in self._old_secrets.remaining():
                    has_more = True
                    while has_more:
                        has_more = await self.services.db.commit(self._old_secrets.mask_some, table, column)
                        await asyncio.sleep(MASKING_PAUSE_SECONDS)

        self.bus.spawn(mask_in_batches())

    @on(Tidy)
    async def prune_tables(self, _hook: Tidy) -> None:
        self.services.db.prune()

    @on(EngineStarted, CatalogChanged)
    async def refresh_catalog(self, _hook: Hook[None]) -> None:
        self.bus.spawn(self.services.catalog.refresh())

    @on(AgentStarted)
    async def open_session(self, agent: Agent, _hook: AgentStarted) -> None:
        home = self.services.home
        if agent.is_new and agent.forked_from:
            settings = read_text(home.session_config(agent.forked_from))
            if settings:
                await asyncio.to_thread(write_atomically, home.session_config(agent.id), settings)
        self._acknowledge(agent, self.services.config.stamp(agent.scope))

    @on(AgentStopped)
    async def close_session(self, agent: Agent, _hook: AgentStopped) -> None:
        self._acknowledged.pop(agent.id, None)
        self._live.close(agent.id, self.host.id)
        self.services.config.forget(agent.scope)

    @on(Send)
    async def send(self, agent: Agent, request: Send) -> str:
        if not request.text.strip():
            raise UsageError(_("There is nothing to send."))
        first, *rest = request.text.split(maxsplit=1)
        name = first[1:].lower()
        if first.startswith("/") and name in self._features.commands:
            return await self._features.run_command(agent, name, "".join(rest))
        if agent.cwd and not Path(agent.cwd).is_dir():  # noqa: ASYNC240 - one quick call
            raise Refusal(_("The session cannot go on, as its folder is gone: {path}", path=agent.cwd))
        await self.host.call(Deliver(request.text, from_user=True), agent)
        self.journal.record(agent.id, "message", phrase("you sent: {text}", text=one_line(request.text, 80)))
        return _("Sent.")

    async def apply_settings(self) -> None:
        """Tell features of each agent whose settings were saved, then tell panels that they are in force."""
        self._restore_live_sessions()
        for agent in list(self.bus.agents.values()):
            stamp = self.services.config.stamp(agent.scope)
            if stamp != self._acknowledged.get(agent.id, stamp):
                await self.bus.ask(SettingsChanged(), agent)
                if agent.id in self.bus.agents:
                    self._acknowledge(agent, stamp)

    def _restore_live_sessions(self) -> None:
        """Write again the rows that a full disk lost, or that an ending engine overwrote."""
        if not (self._acknowledged and self.services.db.is_written):
            return
        stored = {session.id: session.stamp for session in self._live.on({self.host.id}).values()}
        wrong = [session for session, stamp in self._acknowledged.items() if stored.get(session) != stamp]
        if wrong:
            others = {note.id for note in read_notes(self.services.home) if note.is_running}
            taken = self._live.on(others - {self.host.id})
            for session in (set(wrong) & self.bus.agents.keys()) - taken.keys():
                self._acknowledge(self.bus.agents[session], self._acknowledged[session])

    def _acknowledge(self, agent: Agent, stamp: str) -> None:
        self._live.save(LiveSession(agent.id, self.host.id, agent.root, agent.project, stamp))
        self._acknowledged[agent.id] = stamp
