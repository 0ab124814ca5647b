"""Takes a check-in through its gates. What fails goes to the model, then the strong tier, then the user."""

from typing import NamedTuple

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import CheckPolicy, CurrentPolicy
from dshsuite.contracts.feature import Services
from dshsuite.contracts.questions import WhyNotStrong
from dshsuite.errors import Refusal
from dshsuite.features.graded import progress
from dshsuite.features.graded.arguments import MarkTask
from dshsuite.features.graded.examiner import Examiner, NoVerdict
from dshsuite.features.graded.open_runs import OpenRuns, RunHandlers
from dshsuite.features.graded.periods import Periods
from dshsuite.features.graded.run import PlanGroup, PlanItem
from dshsuite.features.graded.store import CheckRun, Tries
from dshsuite.features.graded.texts import lines, numbered, quoted, refusal, reply
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line


class GateOutcome(NamedTuple):
    """How one pass through the gates ended."""

    check: CheckRun | None
    text: str
    """What the model is told."""
    is_accepted: bool = False
    failure: Phrase | None = None
    """Set if it failed with no verdict, which uses up a round."""
    is_mendable: bool = False
    """Whether better work could change the outcome."""


class CheckIns(RunHandlers):
    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services, runs)
        self._examiner = Examiner(services, runs)
        self._periods = Periods(services, runs)

    async def check_in(self, agent: Agent, mark: MarkTask) -> str:
        """Complete the current node and return what was verified, or raise a refusal."""
        settings = self.runs.settings(agent)
        progress.validate_check_in(self.runs.run_of(agent), mark, settings)
        self._require_not_halted(agent)
        policy = await self.bus.ask(CurrentPolicy(), agent) or CheckPolicy()
        outcome = await self._examine(agent, mark, policy)
        if outcome.failure:
            tries = self._tries(agent)
            self.runs.set_tries(agent, replace(tries, failures=tries.failures + 1))
        if not outcome.is_accepted and self._is_spent(agent, mark, outcome, policy):
            outcome = await self._last_resort(agent, mark, outcome, policy)
        run = self.runs.run_of(agent)
        if not outcome.is_accepted:
            if progress.awaits_user(run, settings):
                raise Refusal(lines(outcome.text, reply("needs-user", title=quoted(mark.title))))
            self._require_not_halted(agent, outcome.text)
            raise refusal(run, "as-is", text=outcome.text)
        check = outcome.check
        run = progress.complete(run, mark, {check.result.command: check.result} if check else {}, settings)
        if check:
            run = replace(run, cleared_at=run.cleared_at | {check.result.command: check.at})
        await self.runs.save(agent, run)
        self.runs.set_tries(agent, Tries())
        self.runs.record(agent, phrase("checked in: {title}", title=mark.title))
        return outcome.text

    async def finish(self, agent: Agent, mark: MarkTask) -> str:
        """Run every check again and finish the run, or raise a refusal."""
        run = self.runs.run_of(agent)
        progress.validate_final(run, mark)
        self._require_not_halted(agent)
        policy = await self.bus.ask(CurrentPolicy(), agent) or CheckPolicy()
        checks = {command: await self._examiner.run_check(agent, command, None) for command in run.commands}
        await self._periods.record(agent)
        results = {command: check.result for command, check in checks.items()}
        try:
            flags = {command: check.flags for command, check in checks.items()}
            run = progress.finish(self.runs.run_of(agent), mark, results, flags)
        except Refusal:
            tries = replace(self._tries(agent), failures=self._tries(agent).failures + 1)
            self.runs.set_tries(agent, tries)
            if tries.failures > policy.rounds:
                self.runs.halt(agent, phrase("the final check cannot be carried out"))
            raise
        await self.runs.save(agent, run)
        if run.stage == "finished":
            self.runs.set_tries(agent, Tries())
            return reply("finished", count=len(results), proofs=self._proofs(agent))
        reopened = [node for node in run.nodes() if not node.done]
        at_fault = next(node for node in reopened if node.remarks)
        if at_fault.reopenings > max(policy.rounds, 1):
            self.runs.halt(agent, phrase("the final check keeps reopening {title}", title=at_fault.title))
        titles = ", ".join(quoted(node.title) for node in reopened)
        text = reply("final-failed", titles=titles, failure=at_fault.remarks[0])
        self._require_not_halted(agent, text)
        raise refusal(run, "as-is", text=text)

    async def _examine(self, agent: Agent, mark: MarkTask, policy: CheckPolicy) -> GateOutcome:
        node = self._node(agent, mark)
        if not node.check:
            await self._periods.record(agent)
            return await self._judge(agent, mark, None, policy)
        check = await self._examiner.check_node(agent, node)
        result = check.result
        if result.outcome == "passed":
            return await self._judge(agent, mark, check, policy)
        failure = phrase("check failed ({outcome})", outcome=result.label)
        text = progress.describe_failure(result)
        return GateOutcome(check, text, failure=failure, is_mendable=result.outcome != "blocked")

    async def _judge(
        self, agent: Agent, mark: MarkTask, check: CheckRun | None, policy: CheckPolicy
    ) -> GateOutcome:
        """Get the verdict that a node needs after its check has passed, if it needs one."""
        node = self._node(agent, mark)
        checked = node.check and reply("check-passed", command=node.check)
        if progress.has_pass(node, self.runs.settings(agent)):
            return GateOutcome(check, checked, is_accepted=True)
        flagged = progress.describe_flags(node.check, node.flags) if node.flags else ""
        if node.flags and await self._is_for_user(agent, node, policy):
            await self._refer(agent, mark)
            return GateOutcome(check, flagged)
        try:
            verdict = await self._examiner.review(agent, node, mark.evidence, check)
        except NoVerdict as reason:
            if node.flags:
                await self._refer(agent, mark)
            return GateOutcome(check, flagged or str(reason), failure=phrase("the reviewer gives no verdict"))
        node = self._node(agent, mark)
        await self.runs.save(agent, progress.with_verdict(self.runs.run_of(agent), node, verdict))
        title, rounds = quoted(node.title), len(node.verdicts) + 1
        if verdict.verdict == "pass":
            passed = reply("verdict", round=rounds, title=title, verdict="pass", by="reviewer")
            return GateOutcome(check, lines(checked, passed), is_accepted=True)
        rejected = reply("rejected", title=title, round=rounds, issues=numbered(verdict.issues))
        return GateOutcome(check, lines(flagged, rejected), is_mendable=True)

    async def _is_for_user(self, agent: Agent, node: PlanGroup | PlanItem, policy: CheckPolicy) -> bool:
        """Return whether flags go to the user. No reviewer may overrule the user's own reject."""
        was_rejected = any((each.by, each.verdict) == ("user", "reject") for each in node.verdicts)
        if policy.flags == "user" or node.verify == "user" or was_rejected:
            return True
        return node.verify != "redteam" and await self.bus.ask(WhyNotStrong(), agent) is not None

    async def _refer(self, agent: Agent, mark: MarkTask) -> None:
        node = replace(self._node(agent, mark), is_referred=True)
        await self.runs.save(agent, self.runs.run_of(agent).with_node(node))

    def _is_spent(self, agent: Agent, mark: MarkTask, outcome: GateOutcome, policy: CheckPolicy) -> bool:
        if outcome.failure:
            return self._tries(agent).failures > policy.rounds
        return outcome.is_mendable and progress.is_deadlocked(
            self._node(agent, mark), self.runs.settings(agent)
        )

    async def _last_resort(
        self, agent: Agent, mark: MarkTask, outcome: GateOutcome, policy: CheckPolicy
    ) -> GateOutcome:
        """Give the strong tier its one attempt, if it may have one. If the work still fails, halt."""
        hindrance = None
        if outcome.is_mendable and policy.escalate and not self._tries(agent).has_escalated:
            hindrance = await self.bus.ask(WhyNotStrong(), agent)
            if hindrance is None:
                outcome = await self._escalate(agent, mark, outcome, policy)
        if not outcome.is_accepted:
            why = outcome.failure or phrase("not accepted")
            if hindrance:
                why = phrase("{failure}; no strong attempt: {why}", failure=why, why=hindrance)
            elif self._tries(agent).has_escalated:
                why = phrase("{failure}, even after a strong attempt", failure=why)
            self.runs.halt(agent, phrase("{title}: {why}", title=one_line(mark.title), why=why))
        return outcome

    async def _escalate(
        self, agent: Agent, mark: MarkTask, outcome: GateOutcome, policy: CheckPolicy
    ) -> GateOutcome:
        self.runs.set_tries(agent, replace(self._tries(agent), has_escalated=True))
        node = self._node(agent, mark)
        node = replace(node, strong_attempts=node.strong_attempts + 1)
        await self.runs.save(agent, self.runs.run_of(agent).with_node(node))
        report = await self._examiner.attempt_afresh(agent, node, outcome.check)
        # Even an unfinished attempt may have changed files.
        outcome = await self._examine(agent, mark, policy)
        return outcome._replace(text=lines(reply("attempted", report=report), outcome.text))

    def _node(self, agent: Agent, mark: MarkTask) -> PlanGroup | PlanItem:
        """Return the node as it is now. The user may have changed the run during any wait."""
        run = self.runs.run_of(agent)
        node = run.current if run.stage == "develop" else None
        if node is None or node.key != (mark.level, mark.title):
            raise refusal(run, "overtaken")
        return node

    def _tries(self, agent: Agent) -> Tries:
        opened = self.runs.get(agent.id)
        return opened.tries if opened else Tries()

    def _require_not_halted(self, agent: Agent, text: str = "") -> None:
        halt = self._tries(agent).halt
        if halt:
            raise Refusal(lines(text, reply("halted", reason=halt)))

    def _proofs(self, agent: Agent) -> str:
        return ", ".join(f"{count} {proof}" for proof, count in self.runs.run_of(agent).proofs.items())
