"""Runs a session's check, and sends a bad result to a reviewer, the model, the strong tier or the user."""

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
    WorkReview,
)
from dshsuite.contracts.files import ChangesSince, MarkFiles
from dshsuite.contracts.questions import WhyNotStrong
from dshsuite.errors import Refusal
from dshsuite.features.checks.messages import ReadGoal
from dshsuite.features.checks.open_checks import CheckHandlers
from dshsuite.features.checks.paths import folder_of_check, is_more_than_prose
from dshsuite.features.checks.record import Activity, CheckRecord, Rejection
from dshsuite.features.checks.settings import CheckSettings
from dshsuite.features.checks.texts import TEXTS, describe_objections, feedback
from dshsuite.i18n import Phrase, phrase


class CheckExaminer(CheckHandlers):
    async def examine(self, agent: Agent, record: CheckRecord) -> str | None:
        """Run the check. Return what sends the model back to work, or None once there is a last verdict."""
        settings, effort = self.settings(CheckSettings, agent), record.effort
        evidence = await self.run(agent, record)
        if _is_mendable(record) and effort.rounds < settings.rounds:
            effort.rounds += 1
            self.begin(agent, record, "mending")
            return feedback(record, settings.rounds)
        if _is_mendable(record) and settings.escalate and not effort.has_escalated:
            await self._escalate(agent, record, evidence)
        if record.outcome == "passed":
            effort.rounds = 0
        return None

    async def run(self, agent: Agent, record: CheckRecord) -> WorkEvidence:
        """Run the check once, and have any flags reviewed."""
        record.start_run()
        self.checks.save(agent, record)
        try:
            opened = self.checks.of(agent)
            steps, began_at = opened.steps, await self._mark(agent)
            result = await self._result(agent, record.command or "")
            evidence = await self._evidence(agent, record, result)
            ended_at = await self._mark(agent)
            # What an agent changed while the check ran is still to be checked.
            record.take_run(result, evidence, ended_at if opened.steps == steps else began_at)
            self._note(agent, record, record.verdict)
            if record.flags and not record.decided_by:
                await self._review(agent, record, evidence)
        finally:
            record.activity = None
        return evidence

    async def has_new_work(self, agent: Agent, record: CheckRecord) -> bool:
        """Return whether to check again. A model that was sent back may have installed a package."""
        if record.activity == "mending":
            return True
        if self.settings(CheckSettings, agent).always and not record.effort.runs:
            return True
        changes = await self.bus.ask(ChangesSince(record.ran_at, is_more_than_prose), agent)
        return changes is None or bool(changes.files or changes.gap)

    async def _mark(self, agent: Agent) -> float:
        return await self.bus.ask(MarkFiles(), agent) or self.services.clock()

    async def _result(self, agent: Agent, command: str) -> CheckResult:
        not_run = CheckResult(command=command, outcome="blocked")
        project = self.services.config.project_setting("checks.command", agent.scope)
        folder = folder_of_check(self.services.home, agent.project or "", project) if project else None
        ask = RunInShell(command, self.settings(CheckSettings, agent).timeout, folder=folder)
        try:
            return await self.bus.ask(ask, agent) or not_run
        except Refusal as refusal:
            return replace(not_run, output=str(refusal))

    async def _evidence(self, agent: Agent, record: CheckRecord, result: CheckResult) -> WorkEvidence:
        has_passed = result.outcome == "passed"

        async def gather(since: float) -> WorkEvidence:
            evidence = await self.bus.ask(GatherEvidence(since, result, record.output_before), agent)
            return evidence or WorkEvidence(result=result, flags=(UNJUDGED,) if has_passed else ())

        evidence = await gather(record.accepted_at)
        if not has_passed or evidence.flags or record.failed_at is None:
            return evidence
        # A test that the model wrote, and loosened when it failed, looks merely new among all the changes.
        return replace(evidence, flags=(await gather(record.failed_at)).flags)

    async def _review(self, agent: Agent, record: CheckRecord, evidence: WorkEvidence) -> None:
        if self.settings(CheckSettings, agent).flags == "user":
            return
        try:
            record.review = record.rejection_of(evidence) or await self._ask_reviewer(agent, record, evidence)
        except Refusal as refusal:
            self._hinder(agent, record, phrase("no review: {why}", why=refusal))
            return
        record.decide("reviewer", accepts=record.review.verdict == "pass")

    async def _ask_reviewer(self, agent: Agent, record: CheckRecord, evidence: WorkEvidence) -> WorkReview:
        reason = await self.bus.ask(WhyNotStrong(), agent)
        if reason:
            raise Refusal(reason)
        self.begin(agent, record, "reviewing")
        review = await self.bus.ask(
            ReviewWork(TEXTS["review-label"], evidence, await self._goal(agent)), agent
        )
        if review is None:
            raise Refusal("error")
        if review.verdict == "pass":
            self.journal.record(agent.id, "check", phrase("a reviewer accepted the flags"))
        else:
            record.effort.rejection = Rejection.of(evidence, review)
            text = phrase("a reviewer rejected the work: {issues}", issues="; ".join(review.issues))
            self._note(agent, record, text)
        return review

    async def _escalate(self, agent: Agent, record: CheckRecord, evidence: WorkEvidence) -> None:
        reason = await self.bus.ask(WhyNotStrong(), agent)
        if reason:
            self._hinder(agent, record, phrase("no strong attempt: {why}", why=reason))
            return
        record.effort.has_escalated = True
        self.begin(agent, record, "escalating")
        brief = "\n\n".join(filter(None, (await self._goal(agent), describe_objections(record))))
        failure = None
        try:
            record.report = (
                await self.bus.ask(AttemptAfresh(TEXTS["attempt-label"], evidence, brief), agent) or "-"
            )
        except Refusal as refusal:
            failure = phrase("the strong attempt did not finish: {why}", why=refusal)
        await self.run(agent, record)  # Even an unfinished attempt may have changed files.
        if failure:
            self._hinder(agent, record, failure)

    async def _goal(self, agent: Agent) -> str:
        objective = await self.host.call(ReadGoal(), agent)
        return TEXTS.fill("goal", objective=objective) if objective else ""

    def begin(self, agent: Agent, record: CheckRecord, activity: Activity) -> None:
        record.activity = activity
        self.checks.save(agent, record)

    def _hinder(self, agent: Agent, record: CheckRecord, hindrance: Phrase) -> None:
        record.effort.hindrance = hindrance
        self._note(agent, record, hindrance)

    def _note(self, agent: Agent, record: CheckRecord, text: Phrase) -> None:
        self.journal.record(agent.id, "check", text, "info" if record.outcome == "passed" else "warning")


def _is_mendable(record: CheckRecord) -> bool:
    """Return whether the model can mend it. A check that cannot run, or an open flag, is for the user."""
    if record.outcome == "flagged":
        return record.decided_by is not None
    return record.result is not None and record.result.outcome in ("failed", "timeout")
