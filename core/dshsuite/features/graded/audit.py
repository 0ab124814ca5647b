"""A run with all that was recorded about it, and the figures that follow from that."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self, get_args

import msgspec

from dshsuite.config.layered import Config
from dshsuite.config.scope import Scope
from dshsuite.contracts.check_status import CheckOutcome, CheckStatus
from dshsuite.features.graded.effort import is_falling
from dshsuite.features.graded.guides import Guides
from dshsuite.features.graded.progress import need_of
from dshsuite.features.graded.run import PLANNING, Node, PlanGroup, Proof, Run
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import CheckRun, NodeKey, RunRow, Runs, WorkPeriod
from dshsuite.i18n import Phrase, phrase


class RedTeamCounts(NamedTuple):
    rounds: int
    passed: int
    """Nodes that have a pass now."""
    rejected: int
    """Rejects ever given."""
    pending: int
    """Nodes that need a pass and have none."""
    failing: int
    """Open nodes whose latest verdict is a reject."""
    self_passed: int


@dataclass(frozen=True, eq=False)
class Audit:
    row: RunRow
    run: Run
    settings: GradedSettings
    store: Runs
    checks: list[CheckRun]
    """Those of check-ins and of the final check."""
    trials: dict[str, CheckRun]
    """The run of each command at the plan's approval."""
    deliveries: list[str]
    calls: dict[str, int]
    gaps: set[NodeKey]
    """The nodes whose changes were not all recorded."""

    @classmethod
    def load(cls, runs: Runs, row: RunRow, config: Config[Any]) -> Self:
        settings = config.section(GradedSettings, Scope(row.project, row.session))
        all_checks = runs.checks(row.id)
        checks = [check for check in all_checks if not check.is_trial]
        trials = {check.result.command: check for check in all_checks if check.is_trial}
        recorded = runs.logged(row.id, "delivered"), runs.calls(row.id), runs.nodes_with_gaps(row.id)
        return cls(row, runs.state(row.id), settings, runs, checks, trials, *recorded)

    @cached_property
    def current_node(self) -> Node | None:
        """The group or item that the model is working on."""
        return self.run.current if self.run.stage == "develop" else None

    @property
    def need(self) -> Phrase | None:
        return need_of(self.run, self.settings, self.row.tries)

    @property
    def standing(self) -> Phrase:
        """What a live run needs, or else that it is not over."""
        return self.need or phrase("the graded run has not finished")

    @property
    def check_status(self) -> CheckStatus | None:
        """None until a plan with checks is approved, and once the session has gone on after the run."""
        run = self.run
        if run.stage in PLANNING or not run.commands:
            return None
        if run.is_live:
            outcome = self._open_outcome()
            return CheckStatus("settled" if outcome and self.need else "due", outcome, self.standing)
        if str(run.setbacks) in self.store.logged(self.row.id, "outlived"):
            return None
        checked, total = len(run.items) - len(run.unchecked_items), len(run.items)
        text = phrase(
            "the plan's checks passed; {checked} of {total} items have one", checked=checked, total=total
        )
        return CheckStatus("settled", "passed", text)

    def _open_outcome(self) -> CheckOutcome | None:
        """Return the worst latest result among the checks of the work that is open."""
        nodes = [node for node in self.run.nodes() if not node.done]
        if any(check.result.outcome != "passed" for node in nodes for check in self.checks_of(node)[-1:]):
            return "failed"
        return "flagged" if any(node.flags for node in nodes) else None

    @property
    def final_criteria(self) -> list[str]:
        return Guides(self.run, self.settings).final_criteria()

    def checks_of(self, node: Node) -> list[CheckRun]:
        """Return the runs of the node's check, at its check-ins and in the final check."""
        return [check for check in self._by_command.get(node.check, ()) if check.node in (None, node.key)]

    def periods_of(self, node: Node) -> list[WorkPeriod]:
        """Read the node's own changes. They are large, so only this loads them."""
        return self.store.periods(self.row.id, node.key)

    def passed_already(self, node: Node) -> bool:
        """Whether the node's check passed before its work began, and so proves little about that work."""
        trial = self.trials.get(node.check)
        return trial is not None and trial.result.outcome == "passed"

    def is_unjudged(self, node: Node) -> bool:
        """Whether its check may have been weakened unseen, as changes are missing from the record."""
        return bool(node.check) and node.key in self.gaps

    def is_failing(self, node: Node) -> bool:
        """Whether an open node's latest check or verdict went against it."""
        if node.done:
            return False
        checks = self.checks_of(node)
        return _is_rejected(node) or bool(checks and checks[-1].result.outcome != "passed")

    @cached_property
    def _by_command(self) -> dict[str, list[CheckRun]]:
        found: dict[str, list[CheckRun]] = {}
        for check in self.checks:
            found.setdefault(check.result.command, []).append(check)
        return found

    @property
    def failed_checks(self) -> int:
        return sum(check.result.outcome != "passed" for check in self.checks)

    @property
    def progress(self) -> tuple[int, int]:
        """Items done, and items in all."""
        return self.run.items_done, len(self.run.items)

    @property
    def evidence(self) -> tuple[int, int]:
        """Criteria with evidence, and criteria in all."""
        nodes = list(self.run.nodes())
        return sum(len(node.evidence) for node in nodes), sum(len(node.accept) for node in nodes)

    @cached_property
    def redteam(self) -> RedTeamCounts:
        nodes = list(self.run.nodes())
        verdicts = [verdict for node in nodes for verdict in node.verdicts]
        return RedTeamCounts(
            rounds=len(verdicts),
            passed=sum(node.passed_by is not None for node in nodes),
            rejected=sum(verdict.verdict == "reject" for verdict in verdicts),
            pending=sum(node.gated and node.passed_by is None for node in nodes),
            failing=sum(not node.done and _is_rejected(node) for node in nodes),
            self_passed=sum(node.passed_by == "self" for node in nodes),
        )

    @property
    def effort(self) -> list[int]:
        """Tool calls for each completed item, in order."""
        return [self.calls.get(item.title, 0) for item in self.run.items if item.done]

    @property
    def unique_rate(self) -> float:
        """The share of the delivered guides that were not repeats."""
        return len(set(self.deliveries)) / len(self.deliveries) if self.deliveries else 0

    def state_fields(self) -> dict[str, Any]:
        """Return the JSON of the endpoint's `state` view."""
        run, items, (done, total) = self.run, self.run.items, self.progress
        missing = sum(not item.accept for item in items)
        return self._common_fields() | {
            "sidShort": self.row.session.removeprefix("session-")[:8],
            "stage": run.stage,
            "stalled": self.row.tries.stalled,
            "need": str(self.need) if self.need else None,
            "task": run.task,
            "mode": run.mode,
            "star": msgspec.to_builtins(run.star),
            "plan": {"groups": [self._node_fields(group) for group in run.groups]},
            "l1Locked": "L1" in run.locks,
            "l2Locked": "L2" in run.locks,
            "current": next((item.title for item in items if not item.done), None),
            "total": total,
            "done": done,
            "groups": [
                {"title": group.title, "done": group.items_done, "total": len(group.items)}
                for group in run.groups
            ],
            "specCoverage": round(100 * (total - missing) / total) if total else 0,
            "missingSpec": missing,
            "finalEvidence": run.final_evidence,
        }

    def audit_fields(self) -> dict[str, Any]:
        """Return the JSON of the endpoint's `audit` view."""
        settings, (given, criteria) = self.settings, self.evidence
        return self._common_fields() | {
            "injections": Counter(map(_kind_of_guide, self.deliveries)),
            "dupKeys": [key for key, count in Counter(self.deliveries).items() if count > 1],
            "fingerprint": self.run.fingerprint,
            "evidence": {"given": given, "criteria": criteria},
            "checks": {"run": len(self.checks), "failed": self.failed_checks},
            "proofs": dict.fromkeys(get_args(Proof), 0) | self.run.proofs,
            "callsPerItem": self.effort,
            "fallingEffort": is_falling(self.effort),
            "settings": {
                "conceptLimit": settings.concept_limit,
                "verifyMode": settings.verify_mode,
                "redteam": settings.redteam,
            },
        }

    def _common_fields(self) -> dict[str, Any]:
        figures = self.redteam._asdict()
        figures["selfPassed"] = figures.pop("self_passed")
        redteam = figures | {"mode": self.settings.redteam}
        return {"ok": True, "sid": self.row.session, "redteam": redteam, "uniqueRate": self.unique_rate}

    def _node_fields(self, node: Node) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(node)
        log = fields.pop("verdicts")
        flags = [{"reason": str(flag), "lines": flag.lines} for flag in node.flags]
        fields |= {"proof": node.proof, "flags": flags, "passedAlready": self.passed_already(node)}
        if log or node.gated:
            fields["redteam"] = {"rounds": len(log), "passed": node.passed_by is not None, "log": log}
        fields["checks"] = [
            msgspec.to_builtins(check.result) | {"at": round(check.at * 1000), "final": check.node is None}
            for check in self.checks_of(node)
        ]
        if isinstance(node, PlanGroup):
            fields |= {"locked": node.done, "items": [self._node_fields(item) for item in node.items]}
        return fields


def _is_rejected(node: Node) -> bool:
    return bool(node.verdicts) and node.verdicts[-1].verdict == "reject"


def _kind_of_guide(key: str) -> str:
    name, has_subject, _subject = key.partition(":")
    return f"{name}:*" if has_subject else name.partition("#")[0]
