"""Verifies work without trusting the model: runs and judges its check, and asks a reviewer for a verdict."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import (
    UNJUDGED,
    AttemptAfresh,
    CheckResult,
    GatherEvidence,
    ReviewWork,
    RunInShell,
    WorkEvidence,
)
from dshsuite.contracts.feature import Services
from dshsuite.contracts.questions import WouldGuardObject
from dshsuite.errors import Refusal
from dshsuite.features.graded.labels import verdict_label
from dshsuite.features.graded.open_runs import OpenRun, OpenRuns, RunHandlers
from dshsuite.features.graded.periods import Periods, periods_of
from dshsuite.features.graded.progress import unseen, with_flags
from dshsuite.features.graded.run import Node, PlanGroup, PlanItem, Verdict
from dshsuite.features.graded.store import CheckRun, Runs
from dshsuite.features.graded.texts import numbered, quoted, refusal, reply
from dshsuite.i18n import phrase
from dshsuite.text import one_line
from dshsuite.weakening.evidence import Flag


class Examiner(RunHandlers):
    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services, runs)
        self._periods = Periods(services, runs)

    async def try_checks(self, agent: Agent, opened: OpenRun) -> None:
        """Run the checks of the open work once before it begins. Together they get one check's time."""
        settings = self.runs.settings(agent)
        deadline = time.monotonic() + settings.check_timeout
        commands = dict.fromkeys(node.check for node in opened.run.nodes() if node.check and not node.done)
        for command in commands if settings.try_checks else ():
            time_left = deadline - time.monotonic()
            if time_left <= 0 or self.runs.get(agent.id) is not opened:
                break
            # After a strong reply the guard is lenient, and a stop would make the check-in a repeat.
            if await self.bus.ask(WouldGuardObject(command), agent) is not False:
                continue
            try:
                result = await self._run(agent, command, time_left)
            except Refusal:
                break
            _log(opened, CheckRun(self.services.clock(), None, result, is_trial=True))
        await self._periods.skip(agent, opened)

    async def check_node(self, agent: Agent, node: PlanGroup | PlanItem) -> CheckRun:
        """Run a node's check, and put its flags on the node."""
        check = await self.run_check(agent, node.check, node)
        run = self.runs.run_of(agent)
        await self.runs.save(agent, with_flags(run, run.find(*node.key) or node, check.flags))
        return check

    async def run_check(self, agent: Agent, command: str, node: Node | None) -> CheckRun:
        """Run, judge and record the check of a node's check-in, or with None one of the final check."""
        with self._refusing_if_changed(agent) as opened:
            result = await self._run(agent, command, self.runs.settings(agent).check_timeout)
            await self._periods.record(agent)
            flags = await self._flags(agent, opened, result, node) if result.outcome == "passed" else ()
            check = CheckRun(opened.periods[-1].until, node.key if node else None, result, flags)
            _log(opened, check)
        if flags or result.outcome != "passed":
            outcome = phrase("flagged: {why}", why=flags[0].reason) if flags else result.label
            text = phrase("check {command}: {outcome}", command=one_line(command, 60), outcome=outcome)
            self.runs.record(agent, text, "warning")
        return check

    async def review(
        self, agent: Agent, node: PlanGroup | PlanItem, claims: Sequence[str], check: CheckRun | None
    ) -> Verdict:
        """Return the verdict of a new strong-tier subagent, which has seen nothing of the session."""
        with self._refusing_if_changed(agent) as opened:
            label, persona = reply("reviewer-label", title=node.title), self.guides(agent).say("reviewer")
            ask = ReviewWork(label, _evidence(opened, node, check), self._brief(agent, node, claims), persona)
            try:
                review = await self.bus.ask(ask, agent)
                if review is None:
                    raise Refusal("error")
            except Refusal as reason:
                raise NoVerdict(reply("no-review", reason=reason)) from None
        verdict = Verdict(
            verdict=review.verdict, by="reviewer", at=self.now(), issues=review.issues, model=review.model
        )
        outcome = verdict_label(len(node.verdicts) + 1, verdict)
        text = phrase("red team on {title}, {verdict}", title=node.title, verdict=outcome)
        self.runs.record(agent, text, "info" if review.verdict == "pass" else "warning")
        return verdict

    async def attempt_afresh(self, agent: Agent, node: PlanGroup | PlanItem, check: CheckRun | None) -> str:
        """Have the strong tier try the node with a fresh context. Return its report, or why it has none."""
        guides = self.guides(agent)
        with self._refusing_if_changed(agent) as opened:
            brief = guides.say(
                "attempt-brief",
                title=quoted(node.title),
                purpose=opened.run.star.purpose,
                spec=node.spec,
                criteria=numbered(node.accept),
                extras=self._earlier_issues(agent, node),
            )
            ask = AttemptAfresh(
                reply("attempt-label", title=node.title), _evidence(opened, node, check), brief
            )
            try:
                return await self.bus.ask(ask, agent) or "-"
            except Refusal as reason:
                return reply("no-report", reason=reason)

    async def _run(self, agent: Agent, command: str, seconds: float) -> CheckResult:
        result = await self.bus.ask(RunInShell(command, seconds, "Run the plan's check"), agent)
        return result or CheckResult(command=command, outcome="blocked")

    async def _flags(
        self, agent: Agent, opened: OpenRun, result: CheckResult, node: Node | None
    ) -> tuple[Flag, ...]:
        """Judge the changes since the check last counted, since the node began, and since the check failed.

        Over a long span, a test that was written and then loosened would look merely new.
        """
        run, command = opened.run, result.command
        cleared = run.cleared_at.get(command, run.started_at)
        own = [period.since for period in opened.periods if node and period.node == node.key]
        earliest = min([cleared, *own])
        failures = [each.at for each in opened.checks_of(command) if each.result.outcome == "failed"]
        later = sorted(
            {start for start in (cleared, *own[-1:], *failures[-1:]) if start >= cleared} - {earliest}
        )
        # What was accepted for another node need not be decided on again.
        others = (each for each in run.nodes() if each.done and (each.check != command or earliest < cleared))
        accepted = [flag for each in others for flag in each.flags if flag.path]
        flags: tuple[Flag, ...] = ()
        for since in (earliest, *later):
            question = GatherEvidence(since, result, _output_at(opened, command, since))
            evidence = await self.bus.ask(question, agent)
            if evidence is None:
                return (UNJUDGED,)
            flags += unseen(evidence.flags, [*flags, *(accepted if since == earliest else ())])
        return flags

    @contextmanager
    def _refusing_if_changed(self, agent: Agent) -> Iterator[OpenRun]:
        """Yield the open run. Refuse afterwards if the user has replaced it or sent work back meanwhile."""
        opened = self.runs.get(agent.id)
        assert opened is not None
        setbacks = opened.run.setbacks
        yield opened
        if self.runs.get(agent.id) is not opened or opened.run.setbacks != setbacks:
            raise refusal(self.runs.run_of(agent), "overtaken")

    def _brief(self, agent: Agent, node: PlanGroup | PlanItem, evidence: Sequence[str]) -> str:
        guides = self.guides(agent)
        parts = [(item.accept, item.evidence) for item in node.items] if isinstance(node, PlanGroup) else []
        claims = (
            guides.say("review-claim", criterion=criterion, evidence=claim)
            for criteria, given in [(node.accept, evidence), *parts]
            for criterion, claim in zip(criteria, given, strict=True)
        )
        return guides.say(
            "review-brief",
            title=quoted(node.title),
            purpose=self.runs.run_of(agent).star.purpose,
            spec=node.spec,
            mode=guides.mode_rules(node),
            claims=numbered(claims),
            extras=self._earlier_issues(agent, node),
        )

    def _earlier_issues(self, agent: Agent, node: Node) -> str:
        raised = [issue for verdict in node.verdicts for issue in verdict.issues]
        issues = dict.fromkeys([*raised, *node.remarks])
        return self.guides(agent).say("review-earlier", issues=numbered(issues)) if issues else ""


class NoVerdict(Refusal):
    """The reviewer could not be started, or ended without a verdict."""


def _log(opened: OpenRun, check: CheckRun) -> None:
    opened.checks.append(check)
    opened.rows.change(Runs.add_check, check)


def _output_at(opened: OpenRun, command: str, mark: float) -> str:
    """Return the check's last output up to the mark, or else that of its trial at approval."""
    checks = [each for each in opened.checks_of(command) if each.result.outcome in ("passed", "failed")]
    earlier = [each for each in checks if each.at <= mark] or [each for each in checks if each.is_trial][:1]
    return earlier[-1].result.output if earlier else ""


def _evidence(opened: OpenRun, node: Node, check: CheckRun | None) -> WorkEvidence:
    periods = periods_of(opened, node)
    gaps = [period.gap for period in periods if period.gap]
    evidence = WorkEvidence("".join(period.diff for period in periods), gap=gaps[-1] if gaps else None)
    if check is None:
        return evidence
    before = _output_at(opened, node.check, periods[0].since)
    return replace(evidence, result=check.result, output_before=before, flags=check.flags)
