"""Verifies a check-in without trusting the model: runs its check, and asks a reviewer for a verdict."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.arguments import Arguments
from dshsuite.contracts.calls import ChildTask
from dshsuite.contracts.declarations import on
from dshsuite.contracts.hooks import AgentStarted, WantsOriginals
from dshsuite.contracts.questions import Delegate
from dshsuite.errors import Refusal
from dshsuite.features.graded.checks import judge_check
from dshsuite.features.graded.labels import outcome_label, verdict_label
from dshsuite.features.graded.messages import RunCheck
from dshsuite.features.graded.open_runs import OpenRun, RunHandlers
from dshsuite.features.graded.run import CheckResult, Node, PassOrReject, PlanGroup, PlanItem, Verdict
from dshsuite.features.graded.store import CheckRun, Runs
from dshsuite.features.graded.texts import numbered, quoted, refusal, reply
from dshsuite.i18n import phrase
from dshsuite.text import one_line

READING_TOOLS = ("read", "read_image", "grep", "glob")


class ReviewerVerdict(Arguments):
    verdict: PassOrReject
    issues: tuple[str, ...]


class Examiner(RunHandlers):
    @on(AgentStarted)
    async def recognise_reviewer(self, agent: Agent, _hook: AgentStarted) -> None:
        if agent.parent in self.runs.reviewing:
            self.runs.reviewing.discard(agent.parent)
            self.runs.reviewers.add(agent.id)

    @on(WantsOriginals)
    async def wants_originals(self, agent: Agent, _question: WantsOriginals) -> bool | None:
        return agent.id in self.runs.reviewers or None

    async def run_checks(
        self, agent: Agent, commands: Iterable[str], node: Node | None
    ) -> dict[str, CheckResult]:
        """Run and record the checks of a node's check-in, or with None those of the final check."""
        results = {}
        for command in commands:
            with self._refusing_if_changed(agent) as opened:
                call = RunCheck(command, self.runs.settings(agent).check_timeout)
                result = results[command] = judge_check(command, await self.host.call(call, agent))
                check = CheckRun(self.services.clock(), node.key if node else None, result)
                opened.rows.change(Runs.add_check, check)
            if result.outcome != "passed":
                outcome = outcome_label(result)
                text = phrase("check {command}: {outcome}", command=one_line(command, 60), outcome=outcome)
                self.runs.record(agent, text, "warning")
        return results

    async def review(
        self, agent: Agent, node: PlanGroup | PlanItem, evidence: Sequence[str], check: CheckResult | None
    ) -> Verdict:
        """Return the verdict of a new strong-tier subagent, which has seen nothing of the session."""
        task = ChildTask(
            self._brief(agent, node, evidence, check),
            label=reply("reviewer-label", title=node.title),
            persona=self.guides(agent).say("reviewer"),
            allow_tools=READING_TOOLS,
            preset="standard",  # Under `minimal` it would have nothing to read with.
            output_schema=ReviewerVerdict.parameters(),
        )
        with self._refusing_if_changed(agent):
            self.runs.reviewing.add(agent.id)
            try:
                child = await self.bus.ask(Delegate("strong", task), agent)
                if child is None or child.structured is None:
                    raise Refusal(child.stop_reason if child else "error")
                review = ReviewerVerdict.parse(child.structured)
            except Refusal as reason:
                raise refusal(self.runs.run_of(agent), "no-review", reason=reason) from None
            finally:
                self.runs.reviewing.discard(agent.id)
        verdict = Verdict(
            verdict=review.verdict,
            by="reviewer",
            at=self.now(),
            issues=tuple(filter(None, map(str.strip, review.issues))),
            model=child.route.model if child.route else None,
        )
        label = verdict_label(len(node.verdicts) + 1, verdict)
        text = phrase("red team on {title}, {verdict}", title=node.title, verdict=label)
        self.runs.record(agent, text, "info" if review.verdict == "pass" else "warning")
        return verdict

    @contextmanager
    def _refusing_if_changed(self, agent: Agent) -> Iterator[OpenRun]:
        """Yield the open run. Refuse afterwards if the user has replaced it or sent work back meanwhile."""
        opened = self.runs.get(agent.id)
        assert opened is not None
        setbacks = opened.run.setbacks
        yield opened
        if self.runs.get(agent.id) is not opened or opened.run.setbacks != setbacks:
            raise refusal(self.runs.run_of(agent), "overtaken")

    def _brief(
        self, agent: Agent, node: PlanGroup | PlanItem, evidence: Sequence[str], check: CheckResult | None
    ) -> str:
        guides = self.guides(agent)
        parts = [(item.accept, item.evidence) for item in node.items] if isinstance(node, PlanGroup) else []
        claims = (
            guides.say("review-claim", criterion=criterion, evidence=claim)
            for criteria, given in [(node.accept, evidence), *parts]
            for criterion, claim in zip(criteria, given, strict=True)
        )
        extras = [guides.say("review-check", command=check.command, output=check.output)] if check else []
        raised = [issue for verdict in node.verdicts for issue in verdict.issues]
        issues = dict.fromkeys([*raised, *node.remarks])
        if issues:
            extras.append(guides.say("review-earlier", issues=numbered(issues)))
        return guides.say(
            "review-brief",
            title=quoted(node.title),
            purpose=self.runs.run_of(agent).star.purpose,
            spec=node.spec,
            mode=guides.mode_rules(node),
            claims=numbered(claims),
            extras="\n".join(extras),
        )
