"""The engine: one for each DSH process."""

import asyncio
import os
import sqlite3
import sys
from typing import Any, BinaryIO, NoReturn

import msgspec
from msgspec.structs import replace

from dshsuite.config.engine_config import EngineConfig
from dshsuite.contracts.agent import Agent
from dshsuite.contracts.catalog import Catalog, StoredCatalog
from dshsuite.contracts.declarations import CommandSpec, ToolSpec
from dshsuite.contracts.feature import Services
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, EngineStarted
from dshsuite.contracts.messages import PROTOCOL, Record
from dshsuite.engine.background import Background
from dshsuite.engine.bus import FeatureBus
from dshsuite.engine.housekeeping import Housekeeping
from dshsuite.engine.inbox import RequestInbox
from dshsuite.engine.sessions import Sessions
from dshsuite.engine.watcher import watch_files
from dshsuite.engine.wire import Envelope, Wire
from dshsuite.errors import Refusal
from dshsuite.home import Home
from dshsuite.home.files import ENGINE_LOCK_TIMEOUT
from dshsuite.i18n import _, phrase
from dshsuite.settings import Settings
from dshsuite.store.database import is_damage
from dshsuite.store.engine_database import EngineDatabase
from dshsuite.store.journal import Journal
from dshsuite.store.recovery import mark_suspect
from dshsuite.suite import features

EXIT_SECONDS = 0.1
"""How long DSH's own exit waits for our last records."""


class Hello(Record, frozen=True):
    """The adapter's first message."""

    protocol: int
    profile: str
    agents: list[Agent]
    host: int = 0
    """The id of its note in `suite/hosts`."""
    is_background: bool = False
    fault: str | None = None
    """Why the previous engine ended, if there was one."""


class Welcome(Record, frozen=True):
    """The answer to `Hello`: what the adapter must register in DSH."""

    commands: list[CommandSpec]
    tools: list[ToolSpec]
    prompts: dict[str, str]


class Invocation(Record, frozen=True):
    """A use of a slash command or of a tool."""

    name: str
    input: Any


class Engine:
    """Builds the features, and hands each message from the adapter to them."""

    def __init__(self, home: Home, output: BinaryIO) -> None:
        home.prepare()
        db = EngineDatabase(home.state_file)
        journal = Journal(db)
        self.wire = Wire(output, self._serve)
        self.bus = FeatureBus(journal, self._exit_if_damaged)
        db.on_failure = self.bus.report_write
        config = EngineConfig(Settings, home)
        catalog = Catalog(self.wire, StoredCatalog(db))
        self.services = Services(home, db, config, journal, catalog, self.wire, self.bus)
        self._housekeeping = Housekeeping(self.services, self.bus)
        self._sessions = Sessions(self.services)
        for feature in (self._housekeeping, *(kind(self.services) for kind in features()), self._sessions):
            self.bus.add(feature)
        self._opening: dict[str, asyncio.Lock] = {}
        """By agent, held while features learn of it. Its other messages queue here."""
        self._has_greeted = self._met_damage = False

    def end(self) -> NoReturn:
        """Exit once the records are written. If a lock holds them up, DSH may exit first."""
        if not self.services.db.await_written(EXIT_SECONDS):
            self.wire.announce_leaving()
            self.services.db.await_written(ENGINE_LOCK_TIMEOUT)
        os._exit(0)

    def _exit_if_damaged(self, error: BaseException) -> None:
        """Exit if `state.db` is damaged, but not before the welcome: the adapter would delay the restart."""
        if is_damage(error):
            self._met_damage = True
            mark_suspect(self.services.home.state_file)
            if self._has_greeted:
                self._exit_for_restart()

    def _exit_for_restart(self) -> NoReturn:
        """Exit without an answer. The adapter reports the line on stderr, and asks a new engine."""
        print(f"{self.services.home.state_file.name} was damaged or replaced", file=sys.stderr, flush=True)
        os._exit(1)

    async def _serve(self, envelope: Envelope) -> object:
        try:
            return await self._dispatch(envelope)
        except sqlite3.Error as error:
            self._exit_if_damaged(error)
            raise

    async def _dispatch(self, envelope: Envelope) -> object:
        topic, data = envelope.topic or "", envelope.data
        if topic == "Hello":
            return await self._greet(msgspec.json.decode(data, type=Hello))
        if topic == "AgentOpened":
            await self._open([msgspec.json.decode(data, type=Agent)])
            return None
        if envelope.session is None:
            return await self.bus.ask(self.bus.decode(topic, data))
        if envelope.session in self._opening:
            async with self._opening[envelope.session]:
                pass
        agent = self.bus.agents.get(envelope.session)
        if agent is None:
            raise Refusal(_("The session has closed."))
        agent.situation = envelope.situation or agent.situation
        if topic == "AgentClosed":
            del self.bus.agents[agent.id], self._opening[agent.id]
            await self.bus.ask(AgentStopped(), agent)
            return None
        if topic == "RunTool":
            invocation = msgspec.json.decode(data, type=Invocation)
            return await self.bus.run_tool(agent, invocation.name, invocation.input)
        if topic == "RunCommand":
            return await self._run_command(agent, msgspec.json.decode(data, type=Invocation))
        return await self.bus.ask(self.bus.decode(topic, data), agent)

    async def _run_command(self, agent: Agent, invocation: Invocation) -> str:
        with self.services.for_user():
            try:
                return await self.bus.run_command(agent, invocation.name, invocation.input)
            except Refusal as refusal:
                raise Refusal(str(refusal)) from None  # Translate it while the user's language is set.

    async def _greet(self, hello: Hello) -> Welcome:
        if hello.protocol != PROTOCOL:
            raise Refusal(_("dshsuite was upgraded while DSH was running. Restart DSH."))
        self.wire.id, self.wire.profile = hello.host, hello.profile
        self.wire.is_background = hello.is_background
        await self.bus.ask(EngineStarted())
        await self._open(hello.agents)
        inbox = RequestInbox(self.services.db, self.bus, self._sessions, hello.host)
        if hello.is_background:
            background = Background(self.services, inbox, self._sessions)
            self.bus.add(background)
            self.bus.spawn(background.run())
        self._watch(inbox)
        if hello.fault:
            self._journal_restart(hello.fault)
        self._has_greeted = True
        if self._met_damage:
            asyncio.get_running_loop().call_soon(self._exit_for_restart)
        bus = self.bus
        with self.services.for_user():
            commands = [replace(spec, description=_(spec.description)) for spec in bus.commands.values()]
        return Welcome(commands, list(bus.tools.values()), bus.prompts)

    async def _open(self, agents: list[Agent]) -> None:
        """Tell the features of each new agent, while its other messages wait."""
        new = [agent for agent in agents if agent.id not in self._opening]
        for agent in new:
            self._opening[agent.id] = asyncio.Lock()
            await self._opening[agent.id].acquire()
        for agent in new:
            self.bus.agents[agent.id] = agent
            try:
                await self.bus.ask(AgentStarted(), agent)
            finally:
                self._opening[agent.id].release()

    def _journal_restart(self, fault: str) -> None:
        text = phrase("engine restarted: {fault}", fault=fault)
        for session in tuple(self.bus.agents) or (None,):
            self.services.journal.record(session, "restart", text, "warning")

    def _watch(self, inbox: RequestInbox) -> None:
        """React to saved settings and posted requests. Decisions do not wait for this."""
        home = self.services.home

        async def catch_up() -> None:
            if self.services.db.was_replaced():
                self._exit_for_restart()
            await self._housekeeping.apply_settings()
            await inbox.collect()

        self.bus.spawn(catch_up())
        watch_files(home, lambda: self.bus.spawn(catch_up()), self.end)
