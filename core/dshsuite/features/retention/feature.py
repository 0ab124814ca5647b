"""Notes where sessions have their logs, and removes what we store of those whose log was deleted."""

import asyncio
import logging
import sqlite3

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, EngineStarted, SessionsDeleted, Tidy, UsageReported
from dshsuite.contracts.messages import Hook
from dshsuite.errors import Refusal
from dshsuite.features.retention import files
from dshsuite.features.retention.census import root_holding, take_census
from dshsuite.features.retention.tables import SeenLogs, delete_session_rows, erase_deleted_rows
from dshsuite.home.hosts import read_notes
from dshsuite.store.live import LiveSessions
from dshsuite.store.requests import Requests

log = logging.getLogger(__name__)


class Retention(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._seen = SeenLogs(services.db)
        self._live = LiveSessions(services.db)
        self._requests = Requests(services.db)
        self._looked_up: set[str] = set()

    @on(UsageReported)
    async def note_log(self, agent: Agent, _hook: UsageReported) -> None:
        """Record where the log is after a session's first request, as DSH may end before the next sweep."""
        if agent.id not in self._looked_up:
            self._looked_up.add(agent.id)
            self.bus.spawn(self._look_up(agent.id))

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._looked_up.discard(agent.id)

    @on(EngineStarted, Tidy)
    async def tidy(self, hook: Hook[None]) -> None:
        self._requests.prune()
        self.bus.spawn(self._sweep(empty_wal=isinstance(hook, Tidy)))

    async def _look_up(self, session: str) -> None:
        root = await asyncio.to_thread(root_holding, self.services.home, session)
        if root:
            self.services.db.later(self._seen.note, {session: root})

    async def _sweep(self, *, empty_wal: bool) -> None:
        try:
            deleted = await self._find_deleted()
            if deleted:
                await self._remove(deleted)
            elif empty_wal:
                await asyncio.to_thread(erase_deleted_rows, self.services.home.state_file, rewrite=False)
        except (OSError, sqlite3.OperationalError, Refusal) as error:
            log.warning("Deleted sessions are left for the next sweep: %s", error)

    async def _find_deleted(self) -> list[str]:
        home = self.services.home
        seen_in = await asyncio.to_thread(self._seen.roots)
        census = await asyncio.to_thread(take_census, home, seen_in)
        moved = {session: root for session, root in census.logged.items() if seen_in.get(session) != root}
        if moved:
            self.services.db.later(self._seen.note, moved)
        await asyncio.to_thread(files.prune_unlogged, home, seen_in | census.logged, self.services.clock())
        live = self._live.on({note.id for note in read_notes(home) if note.is_running})
        return [session for session in census.deleted if session not in live]

    async def _remove(self, sessions: list[str]) -> None:
        home, db = self.services.home, self.services.db
        for session in sessions:
            await asyncio.to_thread(files.delete_session_files, home, session)
            await db.commit(delete_session_rows, db, home, session)
        await asyncio.to_thread(files.delete_shared_files, home, sessions)
        await self.bus.ask(SessionsDeleted(tuple(sessions)))
        if await asyncio.to_thread(erase_deleted_rows, home.state_file, rewrite=True):
            db.later(self._seen.drop, sessions)
