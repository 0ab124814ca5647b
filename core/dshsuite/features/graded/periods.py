"""Keeps the changes to files by the node that was current when they were made."""

from msgspec.structs import replace

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.files import ChangesSince, MarkFiles, TakeBack, WorkChanges, is_work
from dshsuite.errors import Refusal
from dshsuite.features.graded.open_runs import OpenRun, RunHandlers
from dshsuite.features.graded.run import Node, PlanGroup
from dshsuite.features.graded.store import Runs, WorkPeriod
from dshsuite.i18n import _

MAX_DIFF = 200_000
"""Characters that are kept of one period."""
CUT = "# The rest is left out. dshsuite changes prints all of it.\n"


class Periods(RunHandlers):
    async def record(self, agent: Agent) -> None:
        """Give the changes so far to the current node. Call it before another one becomes current."""
        opened = self.runs.get(agent.id)
        if opened is None or opened.run.stage == "off":
            return
        async with opened.recording:
            node = opened.run.current if opened.run.stage == "develop" else None
            key, last = node.key if node else None, opened.periods[-1] if opened.periods else None
            since = opened.run.started_at if last is None else last.since if last.node == key else last.until
            period = WorkPeriod(key, since, await self.mark(agent))
            if node:
                question = ChangesSince(since, is_work, period.until)
                changes = await self.bus.ask(question, agent) or WorkChanges()
                period = replace(period, diff=_shortened(changes.diff), gap=changes.gap)
            _store(opened, period)

    async def skip(self, agent: Agent, opened: OpenRun) -> None:
        """Give the changes since the last record to no node."""
        since = opened.periods[-1].until if opened.periods else opened.run.started_at
        _store(opened, WorkPeriod(None, since, await self.mark(agent)))

    async def mark(self, agent: Agent) -> float:
        return await self.bus.ask(MarkFiles(), agent) or self.services.clock()

    async def take_back(self, agent: Agent, opened: OpenRun, node: Node) -> str:
        """Restore the files that the node's work changed, and return what the user should be told."""
        periods = periods_of(opened, node)
        answer = await self.bus.ask(TakeBack(tuple((each.since, each.until) for each in periods)), agent)
        if answer is None:
            raise Refusal(_("The changes could not be taken back."))
        for period in periods:
            _store(opened, WorkPeriod(None, period.since, period.until))
        return answer


def periods_of(opened: OpenRun, node: Node) -> list[WorkPeriod]:
    """Return the node's periods in order. A group's include those of its items."""
    keys = {each.key for each in (node, *(node.items if isinstance(node, PlanGroup) else ()))}
    return [period for period in opened.periods if period.node in keys]


def _store(opened: OpenRun, period: WorkPeriod) -> None:
    others = [each for each in opened.periods if each.since != period.since]
    opened.periods = sorted([*others, period], key=lambda each: each.since)
    opened.rows.change(Runs.set_period, period)


def _shortened(diff: str) -> str:
    return diff if len(diff) <= MAX_DIFF else diff[: diff.rfind("\n", 0, MAX_DIFF) + 1] + CUT
