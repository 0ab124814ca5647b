"""The model's six tools."""

from collections.abc import Sequence

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import ToolReply, tool
from dshsuite.contracts.feature import Services
from dshsuite.features.graded import planning, progress
from dshsuite.features.graded.arguments import (
    CommitStar,
    EditPlan,
    LockStage,
    MarkTask,
    RedteamVerdict,
    ReviseDo,
)
from dshsuite.features.graded.check_ins import CheckIns
from dshsuite.features.graded.open_runs import STOPPED, OpenRuns, RunHandlers
from dshsuite.features.graded.periods import Periods
from dshsuite.features.graded.run import Run, Verdict
from dshsuite.features.graded.texts import lines, numbered, quoted, reply, star_summary, tree


class GradedTools(RunHandlers):
    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services, runs)
        self._check_ins = CheckIns(services, runs)
        self._periods = Periods(services, runs)

    @tool("commit_star", "Graded run: record the North Star, its agreed purpose.", CommitStar, on_demand=True)
    async def commit_star(self, agent: Agent, star: CommitStar) -> ToolReply:
        run, opened = self.runs.run_of(agent), self.runs.get(agent.id)
        ended_by_user = opened is not None and opened.has("owed", STOPPED)
        if run.stage == "off" and self.runs.settings(agent).self_start and not ended_by_user:
            run = Run(
                stage="brainstorm",
                mode=run.mode,
                mode_choices=run.mode_choices,
                started_at=self.services.clock(),
            )
        run = planning.commit_star(run, star)
        await self.runs.save(agent, run)
        overruled = star.mode not in (None, run.mode)
        return _success(star_summary(run), [reply("mode-is-users", mode=run.mode)] if overruled else [])

    @tool("edit_plan", "Graded run: replace the groups (L1) or their items (L2).", EditPlan, on_demand=True)
    async def edit_plan(self, agent: Agent, edit: EditPlan) -> ToolReply:
        run = planning.edit_plan(self.runs.run_of(agent), edit)
        await self.runs.save(agent, run)
        limit = self.runs.settings(agent).concept_limit
        warnings = [
            reply("many-concepts", title=quoted(item.title), count=len(item.concepts), limit=limit)
            for item in run.items
            if len(item.concepts) > limit
        ]
        return _success(tree(run, whole=False), warnings)

    @tool("lock_stage", "Graded run: lock a level. L2 goes to the user's review.", LockStage, on_demand=True)
    async def lock_stage(self, agent: Agent, lock: LockStage) -> ToolReply:
        run = planning.lock_stage(self.runs.run_of(agent), lock.level)
        await self.runs.save(agent, run)
        if lock.level == "L1":
            return _success(reply("groups-locked", groups=len(run.groups)))
        return _success(f"{star_summary(run)}\n{tree(run, whole=True)}")

    @tool(
        "mark_task",
        "Graded run: check in the current item (L2), group (L1) or final check; pending reopens one.",
        MarkTask,
        on_demand=True,
    )
    async def mark_task(self, agent: Agent, mark: MarkTask) -> ToolReply:
        if mark.level == "final":
            return _success(await self._check_ins.finish(agent, mark))
        if mark.status == "completed":
            verified = await self._check_ins.check_in(agent, mark)
            return _success(lines(verified, self._describe_status(agent, mark)))
        await self._periods.record(agent)
        await self.runs.save(agent, progress.set_status(self.runs.run_of(agent), mark))
        return _success(self._describe_status(agent, mark))

    @tool("redteam_verdict", "Graded run: record your red-team verdict.", RedteamVerdict, on_demand=True)
    async def redteam_verdict(self, agent: Agent, call: RedteamVerdict) -> ToolReply:
        await self._periods.record(agent)
        model = agent.situation.last.model if agent.situation.last else None
        verdict = Verdict(verdict=call.verdict, by="self", at=self.now(), issues=call.issues, model=model)
        run = progress.judge_own_work(self.runs.run_of(agent), call, verdict, self.runs.settings(agent))
        await self.runs.save(agent, run)
        rounds = next(len(node.verdicts) for node in run.nodes() if node.key == (call.level, call.title))
        summary = reply("verdict", round=rounds, title=quoted(call.title), verdict=call.verdict, by="self")
        return _success(lines(summary, numbered(call.issues)))

    @tool("revise_do", "Graded run: change how an item is carried out.", ReviseDo, on_demand=True)
    async def revise_do(self, agent: Agent, call: ReviseDo) -> ToolReply:
        await self.runs.save(agent, progress.revise_do(self.runs.run_of(agent), call, self.now()))
        return _success(reply("revised", title=quoted(call.title), do=call.do))

    def _describe_status(self, agent: Agent, mark: MarkTask) -> str:
        """Describe only the marked node and its group, so that the model does not see later work."""
        run = self.runs.run_of(agent)
        node = next(node for node in run.nodes() if node.key == (mark.level, mark.title))
        group = run.group_of(node)
        return reply(
            "group-marked" if node is group else "marked",
            title=quoted(node.title),
            status=node.status,
            group=quoted(group.title),
            done=group.items_done,
            total=len(group.items),
        )


def _success(text: str, warnings: Sequence[str] = ()) -> ToolReply:
    return ToolReply(lines(text, *warnings), {"ok": True} | ({"warnings": warnings} if warnings else {}))
