"""Verifies a check-in without trusting the model: runs its check, and asks a reviewer for a verdict."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.checks import CheckResult, ReviewWork, RunInShell, WorkEvidence
from dshsuite.errors import Refusal
from dshsuite.features.graded.labels import verdict_label
from dshsuite.features.graded.open_runs import OpenRun, RunHandlers
from dshsuite.features.graded.run import Node, PlanGroup, PlanItem, Verdict
from dshsuite.features.graded.store import CheckRun, Runs
from dshsuite.features.graded.texts import numbered, quoted, refusal, reply
from dshsuite.i18n import phrase
from dshsuite.text import one_line


class Examiner(RunHandlers):
    async def run_checks(
        self, agent: Agent, commands: Iterable[str], node: Node | None
    ) -> dict[str, CheckResult]:
        """Run and record the checks of a node's check-in, or with None those of the final check."""
        results = {}
        for command in commands:
            with self._refusing_if_changed(agent) as opened:
                ask = RunInShell(command, self.runs.settings(agent).check_timeout, "Run the plan's check")
                result = await self.bus.ask(ask, agent) or CheckResult(command=command, outcome="blocked")
                results[command] = result
                check = CheckRun(self.services.clock(), node.key if node else None, result)
                opened.rows.change(Runs.add_check, check)
            if result.outcome != "passed":
                text = phrase(
                    "check {command}: {outcome}", command=one_line(command, 60), outcome=result.label
                )
                self.runs.record(agent, text, "warning")
        return results

    async def review(
        self, agent: Agent, node: PlanGroup | PlanItem, evidence: Sequence[str], check: CheckResult | None
    ) -> Verdict:
        """Return the verdict of a new strong-tier subagent, which has seen nothing of the session."""
        ask = ReviewWork(
            reply("reviewer-label", title=node.title),
            WorkEvidence(),
            self._brief(agent, node, evidence, check),
            self.guides(agent).say("reviewer"),
        )
        with self._refusing_if_changed(agent):
            try:
                review = await self.bus.ask(ask, agent)
                if review is None:
                    raise Refusal("error")
            except Refusal as reason:
                raise refusal(self.runs.run_of(agent), "no-review", reason=reason) from None
        verdict = Verdict(
            verdict=review.verdict, by="reviewer", at=self.now(), issues=review.issues, model=review.model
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
