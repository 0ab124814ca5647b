"""Wires graded runs into DSH: guides go out with each step, and a model that stops early is sent back."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import HasOwnChecks
from dshsuite.contracts.declarations import on
from dshsuite.contracts.feature import Feature, Services
from dshsuite.contracts.hooks import (
    AgentStarted,
    AgentStopped,
    ContextCompacted,
    EngineStarted,
    NoteLogged,
    SettingsChanged,
    ToolFinished,
    TurnStopping,
    WantsOriginals,
)
from dshsuite.contracts.questions import WhyPlanning
from dshsuite.contracts.step import Note, Step, StepPlan
from dshsuite.errors import Refusal
from dshsuite.features.graded.chip import PlanChip
from dshsuite.features.graded.commands import UserOrders
from dshsuite.features.graded.endpoint import AuditEndpoint
from dshsuite.features.graded.examiner import Examiner
from dshsuite.features.graded.guides import Guides, guide_key, kickoff_key
from dshsuite.features.graded.messages import GuidesAfterCompaction, MessageQueued
from dshsuite.features.graded.open_runs import STOPPED, OpenRun, OpenRuns, RunHandlers
from dshsuite.features.graded.periods import Periods
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.run import PLANNING, TOOLS, WORKING, PlanItem, Run
from dshsuite.features.graded.store import Runs, Tries
from dshsuite.features.graded.tools import GradedTools
from dshsuite.i18n import Phrase, phrase
from dshsuite.store.recovery import set_aside_copies
from dshsuite.text import one_line

LABEL = "graded:"
"""Starts the label of each guide, and is followed by its key."""
REASON_LENGTH = 500


class Graded(RunHandlers):
    def __init__(self, services: Services) -> None:
        super().__init__(services, OpenRuns(services))
        self._commands = UserOrders(services, self.runs)
        self._examiner = Examiner(services, self.runs)
        self._periods = Periods(services, self.runs)

    def parts(self) -> list[Feature]:
        shared = self.services, self.runs
        return [self._commands, GradedTools(*shared), AuditEndpoint(*shared), PlanChip(*shared)]

    @on(EngineStarted)
    async def restore_runs(self, _hook: EngineStarted) -> None:
        """After damage to the database, restore all runs, so that panels show closed sessions too."""
        if set_aside_copies(self.services.home.state_file):
            self.services.db.later(self.runs.restore_all)

    @on(AgentStarted)
    async def start(self, agent: Agent, _hook: AgentStarted) -> None:
        if not agent.is_child:
            await self.runs.open(agent)

    @on(AgentStopped)
    async def stop(self, agent: Agent, _hook: AgentStopped) -> None:
        self.runs.close(agent)

    @on(SettingsChanged)
    async def republish_need(self, agent: Agent, _hook: SettingsChanged) -> None:
        self.runs.publish_need(agent)

    @on(WhyPlanning)
    async def why_planning(self, agent: Agent, _question: WhyPlanning) -> Phrase | None:
        opened = self.runs.get(agent.id)
        return phrase("planning a graded run") if opened and opened.run.stage in PLANNING else None

    @on(HasOwnChecks)
    async def has_own_checks(self, agent: Agent, _question: HasOwnChecks) -> bool | None:
        opened = self.runs.get(agent.root)
        return bool(opened and opened.run.is_live) or None

    @on(Step)
    async def guide(self, agent: Agent, step: Step) -> StepPlan | None:
        if agent.is_child:
            return None
        messages = [message for message in step.messages if message.source == "user"]
        answers = [await self._commands.handle_message(agent, message) for message in messages]
        opened = self.runs.get(agent.id)
        guides = (self._guides(agent, opened).say("relay", answer=each) for each in answers if each)
        notes = tuple(Note("graded", text) for text in guides)
        if opened is None or (opened.run.stage == "off" and not opened.has("owed", STOPPED)):
            tools = self._tools_without_run(agent)
            return StepPlan(notes, tools) if notes or tools else None
        if messages:
            self.runs.set_tries(agent, Tries())
            if opened.run.stage == "finished" and not opened.has("outlived", str(opened.run.setbacks)):
                self.runs.log(opened, "outlived", str(opened.run.setbacks))
        kickoff = kickoff_key(opened.run)
        if opened.run.stage in WORKING and not (
            opened.has("delivered", kickoff) or opened.has("tried", kickoff)
        ):
            self.runs.log(opened, "tried", kickoff)
            await self._examiner.try_checks(agent, opened)
        opened.offered.clear()
        return StepPlan((*notes, *self._new_guides(agent, opened)), TOOLS)

    @on(NoteLogged)
    async def record_delivery(self, agent: Agent, hook: NoteLogged) -> None:
        opened = self.runs.get(agent.id)
        if opened and hook.label.startswith(LABEL):
            self.runs.log(opened, "delivered", hook.label.removeprefix(LABEL))

    @on(MessageQueued)
    async def note_early_message(self, agent: Agent, hook: MessageQueued) -> None:
        opened = self.runs.get(agent.id)
        if opened and opened.run.stage in PLANNING and opened.run.stage != "review":
            opened.early_messages.add(hook.id)

    @on(ContextCompacted)
    async def schedule_recap(self, agent: Agent, _hook: ContextCompacted) -> None:
        opened = self.runs.get(agent.id)
        if opened and opened.run.is_live:
            self.runs.log(opened, "owed", guide_key("recap", len(opened.logged.get("owed", ()))))

    @on(GuidesAfterCompaction)
    async def guide_again(self, agent: Agent, _hook: GuidesAfterCompaction) -> list[Note] | None:
        opened = self.runs.get(agent.id)
        return list(self._new_guides(agent, opened)) if opened else None

    @on(TurnStopping)
    async def nudge(self, agent: Agent, stop: TurnStopping) -> str | None:
        """Send back a model that stops with work open, unless it says why it is blocked."""
        opened = self.runs.get(agent.id)
        if opened is None or not opened.run.is_live:
            return None
        await self._periods.record(agent)
        if stop.blocked:
            self.runs.halt(agent, phrase("blocked: {reason}", reason=one_line(stop.blocked, REASON_LENGTH)))
        settings, tries = self.runs.settings(agent), opened.tries
        if (
            opened.run.stage not in WORKING
            or agent.situation.plan_mode
            or need_of(opened.run, settings, tries)
        ):
            return None
        if tries.nudges >= settings.nudges:
            node = opened.run.current
            if node and node.check and not (tries.failures or node.flags):
                with suppress(Refusal):  # Whatever the model says, show how the work stands.
                    await self._examiner.check_node(agent, node)
            self.runs.set_tries(agent, replace(opened.tries, stalled=True))
            self.runs.record(agent, phrase("graded run stalled: the model stopped with work open"), "warning")
            return None
        self.runs.set_tries(agent, replace(tries, nudges=tries.nudges + 1))
        return self.guides(agent).nudge()

    @on(ToolFinished)
    async def count_call(self, agent: Agent, hook: ToolFinished) -> None:
        """Count a tool call towards the current item. Subagents' calls count too, except a reviewer's."""
        opened = self.runs.get(agent.root)
        if opened is None or hook.name in TOOLS or await self.bus.ask(WantsOriginals(), agent):
            return
        item = opened.run.current if opened.run.stage == "develop" else None
        if isinstance(item, PlanItem):
            opened.rows.change(Runs.count_call, item.title)

    def _tools_without_run(self, agent: Agent) -> tuple[str, ...]:
        if self.runs.is_damaged(agent):
            return TOOLS  # Their errors tell the model what has happened.
        return ("commit_star",) if self.runs.settings(agent).self_start else ()

    def _guides(self, agent: Agent, opened: OpenRun | None) -> Guides:
        return Guides(opened.run if opened else Run(), self.runs.settings(agent))

    def _new_guides(self, agent: Agent, opened: OpenRun) -> Iterator[Note]:
        """Yield the guides that have neither been delivered nor been put into this step."""
        guides = self._guides(agent, opened)
        due = dict(guides.due())

        def recap() -> str:
            # The compaction may have dropped the current step's guide as well.
            repeated = [write() for key, write in list(due.items())[-1:] if opened.has("delivered", key)]
            return "\n".join([guides.recap(), *repeated])

        owed = {
            key: (lambda: guides.say("stopped")) if key == STOPPED else recap
            for key in opened.logged.get("owed", [])[-1:]
        }
        for key, write in (owed | due).items():
            if key not in opened.offered and not opened.has("delivered", key):
                opened.offered.add(key)
                yield Note(LABEL + key, write())
