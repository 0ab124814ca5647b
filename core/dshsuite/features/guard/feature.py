"""Wires the guard into DSH."""

import asyncio
import logging
from functools import lru_cache, partial

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import AgentStopped, Denial, ToolCall, TurnEnded
from dshsuite.contracts.questions import Consult, GuardDenied, LastReplyWasCheap, WhyNotStrong
from dshsuite.errors import Refusal
from dshsuite.features.guard import history, wording
from dshsuite.features.guard.classify import GuardFinding, rule_hits, strictest
from dshsuite.features.guard.history import Ruling
from dshsuite.features.guard.messages import AskConsent, RecentPrompts
from dshsuite.features.guard.paths import Place
from dshsuite.features.guard.settings import GuardSettings
from dshsuite.i18n import _
from dshsuite.text import one_line, printable

log = logging.getLogger(__name__)

REVIEWED_PROMPTS = 3
REVIEW_TOKENS = 2_000
REVIEW_SECONDS = 90
REVIEW_CHARACTERS = 30_000
"""A longer call goes to the user, as a review could read only a part of it."""


class Guard(Feature):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._place_of = lru_cache(partial(Place.of, services.home))
        self._refused: dict[str, dict[str, Ruling]] = {}
        """By agent, the calls refused in this turn, so that a repeat is not reviewed again."""
        self._folders: dict[str, dict[str, str]] = {}
        """By agent, the current folder of each persistent shell."""

    @on(ToolCall)
    async def check(self, agent: Agent, call: ToolCall) -> Denial | None:
        place = self._place_of(agent.project, call.cwd or agent.cwd)
        folders = dict(self._folders.get(agent.id, {}))
        hits = rule_hits(call.name, call.arguments, place, folders)
        finding = strictest(hits, self.settings(GuardSettings, agent)) if hits else None
        denial = await self._denial(agent, call.name, finding) if finding else None
        if folders and not denial:
            self._folders[agent.id] = folders
        return denial

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        self._refused.pop(agent.id, None)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self._refused.pop(agent.id, None)
        self._folders.pop(agent.id, None)

    async def _denial(self, agent: Agent, tool: str, finding: GuardFinding) -> Denial | None:
        if not finding.rule.is_absolute and await self.bus.ask(LastReplyWasCheap(), agent) is False:
            return None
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
        if finding.rule.is_absolute or (
            finding.action == "deny" and await self.bus.ask(WhyNotStrong(), agent) is None
        ):
            return Ruling(False, "rule")
        refused = self._refused.setdefault(agent.id, {})
        key = f"{finding.action} {finding.cwd} {finding.text}"
        if key in refused:
            return refused[key]
        ruling = None if finding.action == "ask" else await self._review(agent, tool, finding)
        ruling = ruling or await self._ask_user(agent, finding)
        if not ruling.allowed:
            refused[key] = ruling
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
        fence = "`" * (3 + finding.text.count("```") * 3)
        with self.services.for_user():
            question = AskConsent(
                header=_("Guard"),
                question=_("Allow {command}? It {does}.", command=finding.command, does=_(finding.rule.does)),
                detail=printable(f"{fence}\n{finding.text}\n{fence}"),
                yes=_("Allow once"),
                no=_("Deny"),
            )
        try:
            async with asyncio.timeout(self.settings(GuardSettings, agent).ask_timeout):
                consent = await self.host.call(question, agent)
        except (Refusal, TimeoutError):
            return Ruling(False, "nobody")
        return Ruling(consent.given, "user", one_line(consent.comment, 1_000))
