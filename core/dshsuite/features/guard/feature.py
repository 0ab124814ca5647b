"""Wires the guard into DSH."""

import asyncio
import logging
import os
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache, partial

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.calls import RecentPrompts
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.files import FileHistories
from dshsuite.contracts.hooks import AgentStopped, Denial, ToolCall, TurnEnded
from dshsuite.contracts.questions import (
    Consult,
    GuardDenied,
    LastReplyWasCheap,
    NextDecision,
    WouldGuardObject,
)
from dshsuite.errors import Refusal
from dshsuite.features.guard import history, wording
from dshsuite.features.guard.classify import LOOK_SECONDS, CallReading, GuardedCall, GuardFinding, strictest
from dshsuite.features.guard.history import Ruling
from dshsuite.features.guard.loss.ownership import Ownership, SessionFiles, ownership_of
from dshsuite.features.guard.messages import AskConsent, WhoseFiles
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.i18n import _
from dshsuite.text import backticks_around, one_line, printable

log = logging.getLogger(__name__)

REVIEWED_PROMPTS = 3
REVIEW_TOKENS = 2_000
REVIEW_SECONDS = 90
REVIEW_CHARACTERS = 30_000
"""A longer call goes to the user, as a review could read only a part of it."""


@dataclass
class _AgentMemory:
    folders: dict[str, str] = field(default_factory=dict)
    """The current folder of each persistent shell."""
    stopped: set[tuple[str, str]] = field(default_factory=set)
    """The folder and command of each stop, so that a repeat goes to a review."""
    refused: dict[str, Ruling] = field(default_factory=dict)
    """The calls refused in this turn, so that a further repeat is not reviewed again."""


class Guard(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._place_of = lru_cache(partial(Place.of, services.home))
        self._memories: defaultdict[str, _AgentMemory] = defaultdict(_AgentMemory)
        self._session_files: defaultdict[str, SessionFiles] = defaultdict(SessionFiles)
        """By root session."""

    @on(ToolCall)
    async def check(self, agent: Agent, call: ToolCall) -> Denial | None:
        memory, files = self._memories[agent.id], self._session_files[agent.root]
        files.resume(time.time())
        place = self._place_of(agent.project, call.cwd or agent.cwd)
        reading = await self._read(agent, GuardedCall(call.name, call.arguments, place, memory.folders))
        finding = await self._finding(agent, reading) if reading.hits else None
        denial = await self._denial(agent, call.name, finding) if finding else None
        if not denial:
            memory.folders = reading.folders
            files.add(reading.created, time.time())
        return denial

    @on(WouldGuardObject)
    async def would_object(self, agent: Agent, question: WouldGuardObject) -> bool:
        shell, place = "pwsh" if os.name == "nt" else "bash", self._place_of(agent.project, agent.project)
        reading = await self._read(agent, GuardedCall(shell, {"command": question.command}, place))
        return strictest(reading.hits, self.settings(GuardSettings, agent)) is not None

    @on(WhoseFiles)
    async def whose_files(self, agent: Agent, request: WhoseFiles) -> Ownership:
        histories = await self.bus.ask(FileHistories(tuple(file.path for file in request.files)), agent)
        return await asyncio.to_thread(
            ownership_of, request.files, histories or {}, self._session_files[agent.root]
        )

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        self._memories[agent.id].refused.clear()
        if not agent.is_child:
            self._session_files[agent.id].pause(time.time())

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._memories.pop(agent.id, None)
        self._session_files.pop(agent.id, None)

    async def _read(self, agent: Agent, call: GuardedCall) -> CallReading:
        reading = call.read()
        if not reading.wants_disk or self.settings(GuardSettings, agent).action == "off":
            return reading
        try:
            async with asyncio.timeout(LOOK_SECONDS):
                return await asyncio.wrap_future(call.look()) or call.without_disk(reading)
        except TimeoutError:
            return call.without_disk(reading)

    async def _finding(self, agent: Agent, reading: CallReading) -> GuardFinding | None:
        """The strictest finding that holds on the agent's tier."""
        settings = self.settings(GuardSettings, agent)
        is_cheap = await self.bus.ask(LastReplyWasCheap(), agent) is not False
        if not is_cheap:
            decision = await self.bus.ask(NextDecision(), agent)
            if decision is None or decision.tier is None:
                return strictest([hit for hit in reading.hits if hit.rule.is_absolute], settings)
        at_risk = reading.files_at_risk
        if at_risk:
            ownership = await self.whose_files(agent, WhoseFiles(at_risk))
            finding = await asyncio.to_thread(strictest, reading.hits, settings, ownership)
        else:
            finding = strictest(reading.hits, settings)
        return finding if finding and (is_cheap or finding.rule.is_absolute or finding.unsaved) else None

    async def _denial(self, agent: Agent, tool: str, finding: GuardFinding) -> Denial | None:
        try:
            ruling = await self._rule_on(agent, tool, finding)
        except Exception:  # The bus would go on without us, and the call would run.
            log.exception("The guard got no decision on %s", finding.rule.id)
            ruling = Ruling(False, "nobody")
        history.record(self.journal, agent.id, finding.rule.id, finding.command, ruling)
        if ruling.allowed:
            return None
        await self.bus.ask(GuardDenied(finding.rule.id), agent)
        return Denial(wording.denial(finding, ruling, is_child=agent.is_child))

    async def _rule_on(self, agent: Agent, tool: str, finding: GuardFinding) -> Ruling:
        memory = self._memories[agent.id]
        stop = (finding.cwd, finding.command)
        if finding.rule.is_absolute or (finding.action == "deny" and stop not in memory.stopped):
            memory.stopped.add(stop)
            return Ruling(False, "rule")
        key = f"{finding.action} {finding.cwd} {finding.text}"
        if key in memory.refused:
            return memory.refused[key]
        ruling = None if finding.action == "ask" else await self._review(agent, tool, finding)
        ruling = ruling or await self._ask_user(agent, finding)
        if not ruling.allowed:
            memory.refused[key] = ruling
        return ruling

    async def _review(self, agent: Agent, tool: str, finding: GuardFinding) -> Ruling | None:
        """The strong tier's ruling, or None if no review is possible."""
        if len(finding.text) > REVIEW_CHARACTERS:
            return None
        try:
            async with asyncio.timeout(REVIEW_SECONDS):
                prompts = await self.host.call(RecentPrompts(REVIEWED_PROMPTS), agent)
                system = wording.TEXTS["review_system"]
                prompt = wording.review_prompt(finding, tool, prompts)
                consult = Consult(
                    "strong", "guard", system, prompt, REVIEW_TOKENS, effort="low", allows_stand_in=False
                )
                reply = await self.bus.ask(consult, agent)
        except (Refusal, TimeoutError):
            return None
        return wording.read_review(reply.text) if reply else None

    async def _ask_user(self, agent: Agent, finding: GuardFinding) -> Ruling:
        fence = backticks_around("".join([finding.text, *finding.unsaved]))
        with self.services.for_user():
            detail = f"{fence}\n{finding.text}\n{fence}"
            if finding.unsaved:
                names = wording.some_of(finding.unsaved)
                warning = _("Neither git nor a checkpoint could bring back:")
                detail += f"\n\n{warning}\n\n{fence}\n{names}\n{fence}"
            question = AskConsent(
                header=_("Guard"),
                question=_("Allow {command}? It {does}.", command=finding.command, does=_(finding.rule.does)),
                detail=printable(detail),
                yes=_("Allow once"),
                no=_("Deny"),
            )
        try:
            async with asyncio.timeout(self.settings(GuardSettings, agent).ask_timeout):
                consent = await self.host.call(question, agent)
        except (Refusal, TimeoutError):
            return Ruling(False, "nobody")
        return Ruling(consent.given, "user", one_line(consent.comment, 1_000))
