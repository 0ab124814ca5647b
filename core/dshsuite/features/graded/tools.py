"""The model's six tools."""

from collections.abc import Sequence

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.declarations import ToolReply, tool
from dshsuite.contracts.feature import Feature, Services
from dshsuite.errors import Refusal
from dshsuite.features.graded import planning, progress
from dshsuite.features.graded.arguments import (
    CommitStar,
    EditPlan,
    LockStage,
    MarkTask,
    RedteamVerdict,
    ReviseDo,
)
from dshsuite.features.graded.examiner import Examiner
from dshsuite.features.graded.open_runs import STOPPED, OpenRuns, RunHandlers
from dshsuite.features.graded.run import Run, Verdict
from dshsuite.features.graded.texts import numbered, quoted, refusal, reply, star_summary, tree
from dshsuite.i18n import phrase


class GradedTools(RunHandlers):
    def __init__(self, services: Services, runs: OpenRuns) -> None:
        super().__init__(services, runs)
        self._examiner = Examiner(services, runs)

    def parts(self) -> list[Feature]:
        return [self._examiner]

    @tool("commit_star", "Graded run: record the North Star, its agreed purpose.", CommitStar, on_demand=True)
    async def commit_star(self, agent: Agent, star: CommitStar) -> ToolReply:
        run, opened = self.runs.run_of(agent), self.runs.get(agent.id)
        ended_by_user = opened is not None and opened.has("owed", STOPPED)
        if run.stage == "off" and self.runs.settings(agent).self_start and not ended_by_user:
            run = Run(stage="brainstorm", mode=run.mode, mode_choices=run.mode_choices)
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
            return await self._finish(agent, mark)
        if mark.status == "completed":
            return await self._check_in(agent, mark)
        await self.runs.save(agent, progress.set_status(self.runs.run_of(agent), mark))
        return _success(self._describe_status(agent, mark))

    @tool("redteam_verdict", "Graded run: record your red-team verdict.", RedteamVerdict, on_demand=True)
    async def redteam_verdict(self, agent: Agent, call: RedteamVerdict) -> ToolReply:
        model = agent.situation.last.model if agent.situation.last else None
        verdict = Verdict(verdict=call.verdict, by="self", at=self.now(), issues=call.issues, model=model)
        run = progress.judge_own_work(self.runs.run_of(agent), call, verdict, self.runs.settings(agent))
        await self.runs.save(agent, run)
        rounds = next(len(node.verdicts) for node in run.nodes() if node.key == (call.level, call.title))
        summary = reply("verdict", round=rounds, title=quoted(call.title), verdict=call.verdict, by="self")
        return _success(_lines(summary, numbered(call.issues)))

    @tool("revise_do", "Graded run: change how an item is carried out.", ReviseDo, on_demand=True)
    async def revise_do(self, agent: Agent, call: ReviseDo) -> ToolReply:
        await self.runs.save(agent, progress.revise_do(self.runs.run_of(agent), call, self.now()))
        return _success(reply("revised", title=quoted(call.title), do=call.do))

    async def _check_in(self, agent: Agent, mark: MarkTask) -> ToolReply:
        settings = self.runs.settings(agent)
        node = progress.validate_check_in(self.runs.run_of(agent), mark, settings)
        results = await self._examiner.run_checks(agent, filter(None, [node.check]), node)
        run = self.runs.run_of(agent)
        progress.require_check(run, node.check, results)
        node, judged = progress.validate_check_in(run, mark, settings), ""
        if not progress.has_pass(node, settings):
            verdict = await self._examiner.review(agent, node, mark.evidence, results.get(node.check))
            run = self.runs.run_of(agent)
            node = progress.validate_check_in(run, mark, settings)
            run, rounds = progress.with_verdict(run, node, verdict), len(node.verdicts) + 1
            if verdict.verdict == "reject":
                await self.runs.save(agent, run)
                findings = reply(
                    "rejected", title=quoted(node.title), round=rounds, issues=numbered(verdict.issues)
                )
                if progress.awaits_user(run, settings):
                    raise Refusal(_lines(findings, reply("needs-user", title=quoted(node.title))))
                raise refusal(run, "as-is", text=findings)
            judged = reply("verdict", round=rounds, title=quoted(node.title), verdict="pass", by="reviewer")
        await self.runs.save(agent, progress.complete(run, mark, results, settings))
        self.runs.set_nudges(agent, 0)
        self.runs.record(agent, phrase("checked in: {title}", title=node.title))
        checked = node.check and reply("check-passed", command=node.check)
        return _success(_lines(checked, judged, self._describe_status(agent, mark)))

    async def _finish(self, agent: Agent, mark: MarkTask) -> ToolReply:
        run = self.runs.run_of(agent)
        progress.validate_final(run, mark)
        results = await self._examiner.run_checks(agent, run.commands, None)
        run = progress.finish(self.runs.run_of(agent), mark, results)
        await self.runs.save(agent, run)
        if run.stage != "finished":
            titles = ", ".join(quoted(node.title) for node in run.nodes() if not node.done)
            failure = next(result for result in results.values() if result.outcome == "failed")
            raise refusal(run, "final-failed", titles=titles, failure=progress.describe_failure(failure))
        self.runs.set_nudges(agent, 0)
        return _success(reply("finished", count=len(results)))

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
    return ToolReply(_lines(text, *warnings), {"ok": True} | ({"warnings": warnings} if warnings else {}))


def _lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))
