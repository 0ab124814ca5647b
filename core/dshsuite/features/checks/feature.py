"""Wires a session's own check into DSH: it runs when the model stops, or completes a goal."""

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.check_status import CheckStatus
from dshsuite.contracts.checks import CurrentCheck, HasOwnChecks, IsChecking
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStopped,
    Denial,
    SettingsChanged,
    ToolCall,
    ToolFinished,
    TurnEnded,
    TurnStopping,
)
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.features.checks.chip import CheckChip
from dshsuite.features.checks.claims import claims_success
from dshsuite.features.checks.commands import CheckCommands
from dshsuite.features.checks.examiner import CheckExaminer
from dshsuite.features.checks.messages import HaltGoal
from dshsuite.features.checks.offers import CheckOffers
from dshsuite.features.checks.open_checks import CheckHandlers, OpenCheck, OpenChecks
from dshsuite.features.checks.record import CheckRecord, Effort
from dshsuite.features.checks.texts import TEXTS, describe_run
from dshsuite.i18n import phrase
from dshsuite.text import one_line

GOAL_TOOL = "update_goal"
REASON_LENGTH = 500


class Checks(CheckHandlers):
    def __init__(self, services: Services) -> None:
        super().__init__(services, OpenChecks(services))
        self._examiner = CheckExaminer(services, self.checks)

    def parts(self) -> list[Feature]:
        return [part(self.services, self.checks) for part in (CheckOffers, CheckCommands, CheckChip)]

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self.checks.close(agent)

    @on(SettingsChanged)
    async def follow_command(self, agent: Agent, _hook: SettingsChanged) -> None:
        self.checks.of(agent)

    @on(CurrentCheck)
    async def tell_status(self, agent: Agent, _question: CurrentCheck) -> CheckStatus | None:
        return self.checks.of(agent).record.status

    @on(IsChecking)
    async def is_checking(self, agent: Agent, _question: IsChecking) -> bool:
        return self.checks.of(agent).lock.locked()

    @on(Step)
    async def expect_changes(self, agent: Agent, step: Step) -> StepPlan | None:
        """Mark the check as due before any change is made, so that no interruption can pass for success."""
        opened = self.checks.of(agent)
        opened.steps += 1
        if agent.is_child:
            return None
        record, is_new_turn = opened.record, not opened.is_in_turn
        opened.is_in_turn = True
        if is_new_turn and not step.messages:
            record.join_turn()
        has_tried = (is_new_turn or bool(step.user_texts)) and record.effort != Effort()
        if has_tried:
            self.checks.stop_waiting(agent)
            if step.user_texts or record.command is None:
                record.effort = Effort()
        report, record.report = record.report, ""
        if has_tried or report or (record.command and not record.is_due):
            record.is_due = record.command is not None
            self.checks.save(agent, record)
        if not report:
            return None
        return StepPlan((Note("check", TEXTS.fill("attempted", report=report, verdict=record.verdict)),))

    @on(ToolFinished)
    async def note_failure(self, agent: Agent, call: ToolFinished) -> None:
        if not call.failed:
            return
        opened = self.checks.of(agent)
        opened.saw_failure = True
        if call.name == GOAL_TOOL:  # DSH lets a goal be blocked only after some rounds.
            opened.goal_blocked = None

    @on(ToolCall)
    async def gate_goal(self, agent: Agent, call: ToolCall) -> Denial | None:
        """Refuse to complete a goal whose check has not passed. Once the model stops, it is too late."""
        if call.name != GOAL_TOOL or agent.is_child or not isinstance(call.arguments, dict):
            return None
        opened, action = self.checks.of(agent), call.arguments.get("action")
        opened.goal_blocked = str(call.arguments.get("blocked_reason")) if action == "blocked" else None
        if action != "complete" or not await self._is_ours(agent, opened.record):
            return None
        async with opened.lock:
            record = opened.record
            is_judged = record.outcome == "passed" or record.effort.runs > 0
            if not is_judged or await self._examiner.has_new_work(agent, record):
                feedback = await self._examiner.examine(agent, record)
                if feedback:
                    return Denial(feedback)
                self.checks.save(agent, record)
        if record.outcome == "passed":
            return None
        return Denial(TEXTS.fill("goal-refused", run=describe_run(record)))

    @on(TurnStopping)
    async def check_work(self, agent: Agent, stop: TurnStopping) -> str | None:
        if agent.is_child:
            return None
        opened = self.checks.of(agent)
        reason = stop.blocked or opened.goal_blocked
        if not (reason or opened.record.command) or await self.bus.ask(HasOwnChecks(), agent):
            return None
        async with opened.lock:
            record = opened.record
            if not opened.is_in_turn:
                record.join_turn()
            if reason:
                record.effort.blocked, record.activity = one_line(reason, REASON_LENGTH), None
                self.journal.record(agent.id, "check", phrase("blocked: {reason}", reason=reason), "warning")
                record.is_due = record.is_due and await self._examiner.has_new_work(agent, record)
            elif await self._examiner.has_new_work(agent, record) or _is_unproven(stop.reply, opened):
                record.effort.blocked = None
                feedback = await self._examiner.examine(agent, record)
                if feedback:
                    return feedback
            record.is_due &= bool(reason)  # What a blocked model has changed is still to be checked.
            if await self.checks.settle(agent, record) and record.command:
                await self.host.call(HaltGoal(), agent)
        return None

    @on(TurnEnded)
    async def end_turn(self, agent: Agent, _hook: TurnEnded) -> None:
        if agent.is_child:
            return
        opened = self.checks.of(agent)
        opened.is_in_turn = opened.saw_failure = False
        opened.goal_blocked, record = None, opened.record
        if record.command is None:
            record.ran_at = self.services.clock()  # A command that is set later looks at later changes.
        elif record.is_due:  # The turn was cut short.
            record.activity = None
            self.checks.save(agent, record)

    async def _is_ours(self, agent: Agent, record: CheckRecord) -> bool:
        return record.command is not None and not await self.bus.ask(HasOwnChecks(), agent)


def _is_unproven(reply: str, opened: OpenCheck) -> bool:
    """Return whether the model says that the tests pass, although the last that we know of is a failure."""
    record = opened.record
    is_doubtful = opened.saw_failure or record.outcome == "failed"
    return is_doubtful and not record.effort.runs and claims_success(reply)
