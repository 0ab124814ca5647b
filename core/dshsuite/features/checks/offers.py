"""Answers the hooks of `contracts.checks`, for a session's own check and for other features."""

import asyncio
from functools import partial
from itertools import filterfalse
from typing import Literal

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import ChildResult, ChildTask, RecentPrompts
from dshsuite.contracts.checks import (
    AttemptAfresh,
    CheckPolicy,
    CheckResult,
    CurrentPolicy,
    GatherEvidence,
    ReviewWork,
    RunInShell,
    WorkEvidence,
    WorkReview,
)
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Services
from dshsuite.contracts.files import ChangesSince, MarkFiles, PresentTexts, WorkChanges, is_work
from dshsuite.contracts.hooks import AgentStarted, AgentStopped, WantsOriginals
from dshsuite.contracts.questions import Delegate, WhyNotStrong
from dshsuite.errors import Refusal
from dshsuite.features.checks.messages import CallShell
from dshsuite.features.checks.open_checks import CheckHandlers, OpenChecks
from dshsuite.features.checks.paths import may_define_check
from dshsuite.features.checks.settings import CheckSettings
from dshsuite.features.checks.shell import result_of
from dshsuite.features.checks.texts import TEXTS, briefing
from dshsuite.i18n import phrase
from dshsuite.weakening.evidence import Evidence, Flag

READING_TOOLS = ("read", "read_image", "grep", "glob")
QUOTED_PROMPTS = 20


class ReviewerVerdict(Arguments):
    verdict: Literal["pass", "reject"]
    issues: tuple[str, ...]


class CheckOffers(CheckHandlers):
    def __init__(self, services: Services, checks: OpenChecks) -> None:
        super().__init__(services, checks)
        self._reviewing: set[str] = set()
        """Sessions for which a reviewer is being started."""
        self._reviewers: set[str] = set()

    @on(CurrentPolicy)
    async def tell_policy(self, agent: Agent, _question: CurrentPolicy) -> CheckPolicy:
        settings = self.settings(CheckSettings, agent)
        return CheckPolicy(settings.rounds, settings.escalate, settings.flags)

    @on(RunInShell)
    async def run_in_shell(self, agent: Agent, ask: RunInShell) -> CheckResult:
        opened = self.checks.of(agent)
        steps, began_at = opened.steps, await self.bus.ask(MarkFiles(), agent)
        report = await self.host.call(CallShell(ask.command, ask.timeout, ask.description, ask.folder), agent)
        if began_at and opened.steps == steps:  # Otherwise an agent may have written as well.
            changes = await self.bus.ask(ChangesSince(began_at, is_work), agent) or WorkChanges()
            opened.note_products(changes.files)
        return result_of(ask.command, report)

    @on(GatherEvidence)
    async def gather_evidence(self, agent: Agent, ask: GatherEvidence) -> WorkEvidence:
        changes = await self.bus.ask(ChangesSince(ask.since, includes=is_work), agent) or WorkChanges()
        work = tuple(filterfalse(self.checks.of(agent).is_product, changes.files))
        changes, result, flags = replace(changes, files=work), ask.result, []
        if result and result.outcome == "passed":
            question = PresentTexts(partial(may_define_check, command=result.command))
            context = await self.bus.ask(question, agent) or {}
            before, after = changes.texts_over(context)
            evidence = Evidence(result.command, before, after, ask.output_before, result.output)
            flags = await asyncio.to_thread(_flags_of, evidence, changes)
        return WorkEvidence(changes.diff, result, ask.output_before, tuple(flags), changes.gap)

    @on(ReviewWork)
    async def review_work(self, agent: Agent, ask: ReviewWork) -> WorkReview:
        task = ChildTask(
            await self._briefing(agent, ask),
            ask.label,
            persona=ask.persona or TEXTS["reviewer"],
            allow_tools=READING_TOOLS,
            preset="standard",  # Under `minimal` it would have nothing to read with.
            output_schema=ReviewerVerdict.parameters(),
        )
        self._reviewing.add(agent.id)
        try:
            child = await self._run_on_strong(agent, task)
        finally:
            self._reviewing.discard(agent.id)
        review = ReviewerVerdict.parse(child.structured)
        issues = tuple(filter(None, map(str.strip, review.issues)))
        return WorkReview(review.verdict, issues, child.route.model if child.route else None)

    @on(AttemptAfresh)
    async def attempt_afresh(self, agent: Agent, ask: AttemptAfresh) -> str:
        reason = await self.bus.ask(WhyNotStrong(), agent)
        if reason:
            raise Refusal(reason)
        self.journal.record(agent.id, "check", phrase("the strong tier makes one fresh attempt"))
        prompt = f"{TEXTS['attempt']}\n\n{await self._briefing(agent, ask)}"
        return (await self._run_on_strong(agent, ChildTask(prompt, ask.label))).output

    @on(AgentStarted)
    async def recognise_reviewer(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.parent in self._reviewing:
            self._reviewing.discard(agent.parent)
            self._reviewers.add(agent.id)

    @on(AgentStopped)
    async def forget_reviewer(self, agent: Agent, _hook: AgentStopped) -> None:
        self._reviewers.discard(agent.id)

    @on(WantsOriginals)
    async def wants_originals(self, agent: Agent, _question: WantsOriginals) -> bool | None:
        return agent.id in self._reviewers or None

    async def _briefing(self, agent: Agent, ask: ReviewWork | AttemptAfresh) -> str:
        return briefing(await self.host.call(RecentPrompts(QUOTED_PROMPTS), agent), ask.brief, ask.evidence)

    async def _run_on_strong(self, agent: Agent, task: ChildTask) -> ChildResult:
        child = await self.bus.ask(Delegate("strong", task), agent)
        if child is None or child.stop_reason != "completed":
            raise Refusal(child.stop_reason if child else "error")
        return child


def _flags_of(evidence: Evidence, changes: WorkChanges) -> list[Flag]:
    from dshsuite.weakening.judge import find_weakening  # Slow to import.
    from dshsuite.weakening.unrecorded import doubt_unrecorded

    unrecorded = {path: calls for path, calls in changes.unrecorded.items() if is_work(path)}
    return [*find_weakening(evidence), *(doubt_unrecorded(evidence, unrecorded) if changes.gap else ())]
