"""Starts, resumes, forks and renames sessions for the panel and the CLI."""

import asyncio
from typing import Literal
from weakref import WeakValueDictionary

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import ContinueTurn
from dshsuite.contracts.checks import IsChecking
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStarted
from dshsuite.contracts.isolation import MakeCopy, SetUpCopy
from dshsuite.contracts.messages import HostCall
from dshsuite.contracts.questions import LacksKeys
from dshsuite.contracts.requests import ForkSession, IsWorking, Rename, Send, StartSession
from dshsuite.errors import Refusal
from dshsuite.i18n import _

OPENING_SECONDS = 30
POLL_SECONDS = 0.002


class CreateSession(HostCall[None], frozen=True):
    session: str
    folder: str
    is_listed: bool
    """Whether the folder becomes a workspace in DSH's sidebar."""


class ResumeSession(HostCall[Literal["open", "missing", "held", "subagent"]], frozen=True):
    """Open a stored session, unless another DSH holds it."""

    session: str


class CopySession(HostCall[bool], frozen=True):
    """Open a new session with the history of `source` to the end of a turn. False if that has not ended."""

    source: str
    session: str
    turn: int | None


class SetTitle(HostCall[str], frozen=True):
    """Set the agent's title, and return it as DSH has stored it."""

    title: str


class HasPrompt(HostCall[bool], frozen=True):
    """Write the agent's log to disk, and return whether a prompt is in it."""


class IsInTurn(HostCall[bool], frozen=True):
    """Write the agent's log to disk, and return whether it or one of its subagents is in a turn."""


class Sessions(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._ready: set[Agent] = set()

    def lock(self, session: str) -> asyncio.Lock:
        """Return the lock that is held while a session is being opened or closed."""
        return self._locks.setdefault(session, asyncio.Lock())

    @on(AgentStarted)
    async def note_ready(self, agent: Agent, _hook: AgentStarted) -> None:
        """Mark the agent as ready. This feature comes last, so all the others know it by now."""
        self._ready = {agent, *self._ready.intersection(self.bus.agents.values())}

    @on(StartSession)
    async def start(self, request: StartSession) -> str:
        async with self.lock(request.session):
            agent = await self._reopen(request.session) or await self._create(request)
            if await self.host.call(HasPrompt(), agent):
                await self.host.call(ContinueTurn(), agent)
                return agent.id
            if request.title:
                await self.host.call(SetTitle(request.title), agent)
            if request.isolate:
                await self.bus.ask(SetUpCopy(), agent)
            await self.bus.ask(Send(request.text), agent)
            await self.host.call(HasPrompt(), agent)  # From here on, a crash cannot lose the task.
            return agent.id

    @on(ForkSession)
    async def fork(self, request: ForkSession) -> str:
        if not await self.host.call(CopySession(request.source, request.session, request.turn)):
            raise Refusal(_("A session can only be forked at a turn that has ended."))
        return await self.host.call(SetTitle(request.title), await self._opened(request.session))

    @on(Rename)
    async def rename(self, agent: Agent, request: Rename) -> str:
        return await self.host.call(SetTitle(request.title), agent)

    @on(IsWorking)
    async def is_working(self, agent: Agent, _request: IsWorking) -> bool:
        is_checking = bool(await self.bus.ask(IsChecking(), agent))
        return is_checking or self.lock(agent.id).locked() or await self.host.call(IsInTurn(), agent)

    async def resume(self, session: str) -> Agent:
        """Return a session's agent, and open the session first if it is closed."""
        async with self.lock(session):
            agent = await self._reopen(session)
        if agent is None:
            raise Refusal(_("DSH has no log of that session."))
        return agent

    async def _reopen(self, session: str) -> Agent | None:
        if session not in self.bus.agents:
            await self._require_key()
            outcome = await self.host.call(ResumeSession(session))
            if outcome == "held":
                raise Refusal(_("Another DSH has that session open. Go on there, or end that DSH."))
            if outcome == "subagent":
                raise Refusal(_("That subagent has ended. Write to the session that started it."))
            if outcome == "missing":
                return None
        return await self._opened(session)

    async def _create(self, request: StartSession) -> Agent:
        folder = request.folder
        if request.isolate:
            folder = await self.bus.ask(MakeCopy(request.session, folder)) or ""
            if not folder:
                raise Refusal(_("The copy could not be made. See dshsuite doctor."))
        await self.host.call(CreateSession(request.session, folder, is_listed=not request.isolate))
        return await self._opened(request.session)

    async def _opened(self, session: str) -> Agent:
        """Return an agent that DSH has just opened, once every feature knows it."""
        async with asyncio.timeout(OPENING_SECONDS):
            while self.bus.agents.get(session) not in self._ready:  # noqa: ASYNC110 - a matter of moments
                await asyncio.sleep(POLL_SECONDS)
        return self.bus.agents[session]

    async def _require_key(self) -> None:
        if await self.bus.ask(LacksKeys()):
            raise Refusal(
                _("DSH has no API key. Set DEEPSEEK_API_KEY, or store a key with dshsuite providers add.")
            )
