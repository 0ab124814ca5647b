"""The rules from an approved plan to a finished run. A step returns the new run or raises a refusal."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dshsuite.contracts.checks import CheckResult, list_flags
from dshsuite.errors import Refusal
from dshsuite.features.graded.run import (
    FINAL_CRITERIA,
    WORKING,
    DoChange,
    Node,
    PlanGroup,
    PlanItem,
    Run,
    Verdict,
)
from dshsuite.features.graded.settings import GradedSettings
from dshsuite.features.graded.store import Tries
from dshsuite.features.graded.texts import numbered, quoted, refusal, reply
from dshsuite.i18n import Phrase, phrase
from dshsuite.text import one_line
from dshsuite.weakening.evidence import Flag

if TYPE_CHECKING:  # Their models are slow to build, and the panel needs none.
    from dshsuite.features.graded.arguments import MarkTask, RedteamVerdict, ReviseDo

MAX_REOPENINGS = 2
"""After this many, only the user may reopen a node. A model could otherwise loop for hundreds of steps."""

ResultsByCommand = Mapping[str, CheckResult]
FlagsByCommand = Mapping[str, tuple[Flag, ...]]


def has_pass(node: Node, settings: GradedSettings) -> bool:
    """Whether the node has the verdict that it needs, or needs none."""
    if node.verify == "user":
        return node.passed_by == "user"
    if node.flags:
        return node.passed_by in ("reviewer", "user")
    if node.verify == "redteam":
        return node.passed_by is not None and (node.passed_by != "self" or settings.redteam == "self")
    return True


def awaits_user(run: Run, settings: GradedSettings) -> PlanGroup | PlanItem | None:
    """Return the current node if only the user's verdict can let it pass."""
    node = run.current if run.stage == "develop" else None
    if node is None or has_pass(node, settings):
        return None
    return node if node.verify == "user" or node.is_referred or is_deadlocked(node, settings) else None


def is_deadlocked(node: Node, settings: GradedSettings) -> bool:
    """Whether reviewers have rejected the node as often in a row as they may."""
    reviews = (verdict for verdict in reversed(node.verdicts) if verdict.by != "self")
    rejections = takewhile(lambda verdict: (verdict.by, verdict.verdict) == ("reviewer", "reject"), reviews)
    needs_reviewer = settings.redteam == "independent" or bool(node.flags)
    return needs_reviewer and len(list(rejections)) >= settings.review_rounds


def need_of(run: Run, settings: GradedSettings, tries: Tries) -> Phrase | None:
    """Return what the run needs from the user, if anything."""
    if run.stage == "review":
        return phrase("the plan awaits your approval")
    node = awaits_user(run, settings)
    if node and node.flags:
        return phrase("{title} is flagged and awaits your verdict", title=one_line(node.title))
    if node:
        return phrase("{title} awaits your verdict", title=one_line(node.title))
    if tries.halt:
        return tries.halt
    return phrase("stalled: the model stopped with work open") if tries.stalled else None


def validate_check_in(run: Run, mark: MarkTask, settings: GradedSettings) -> PlanGroup | PlanItem:
    """Make the cheap tests of a check-in, before its check and review are run. Return its node."""
    node = _node_for(run, "mark_task", mark.level, mark.title)
    _require_current(run, node)
    if awaits_user(run, settings):
        raise Refusal(reply("needs-user", title=quoted(node.title)))
    _require_evidence(run, mark, len(node.accept), numbered(node.accept))
    if settings.redteam == "self" and not node.flags:
        _require_pass(run, node, settings)
    return node


def complete(run: Run, mark: MarkTask, results: ResultsByCommand, settings: GradedSettings) -> Run:
    node = validate_check_in(run, mark, settings)
    require_check(run, node.check, results)
    _require_pass(run, node, settings)
    return with_working_stage(
        run.with_node(replace(node, status="completed", evidence=mark.evidence, remarks=()))
    )


def validate_final(run: Run, mark: MarkTask) -> None:
    _require_working_stage(run, "mark_task")
    if run.stage != "final":
        raise refusal(run, "final-too-soon")
    if mark.status != "completed":
        raise refusal(run, "final-status")
    _require_evidence(run, mark, FINAL_CRITERIA, reply("final-criteria"))


def finish(run: Run, mark: MarkTask, results: ResultsByCommand, flags: FlagsByCommand) -> Run:
    """Return the finished run or, if checks have failed or are flagged, the run with their nodes reopened."""
    validate_final(run, mark)
    faults = {command: describe_flags(command, found) for command, found in flags.items() if found}
    faults |= {
        command: describe_failure(each) for command, each in results.items() if each.outcome == "failed"
    }
    broken = [node for node in run.nodes() if node.check in faults]
    if broken:
        # Groups first: reopening an item also changes its group.
        for node in sorted(broken, key=lambda node: node.level):
            run = send_back(run, replace(node, flags=flags.get(node.check, ())), (faults[node.check],))
        return run
    for command in run.commands:
        require_check(run, command, results)
    return replace(run, stage="finished", final_evidence=mark.evidence)


def with_flags(run: Run, node: PlanGroup | PlanItem, flags: tuple[Flag, ...]) -> Run:
    """Record the flags on a node's latest check. A pass does not cover flags that its judge has not seen."""
    is_seen = not unseen(flags, node.flags)
    return run.with_node(
        replace(
            node,
            flags=flags,
            passed_by=node.passed_by if is_seen else None,
            is_referred=node.is_referred and bool(flags),
        )
    )


def unseen(flags: Iterable[Flag], seen: Iterable[Flag]) -> tuple[Flag, ...]:
    """Return the flags that have a line which no seen one has. Lines of output vary, and do not count."""

    def causes(flag: Flag) -> set[tuple[str, str, str]]:
        return {(flag.rule, flag.path, line if flag.path else "") for line in flag.lines}

    known = {cause for flag in seen for cause in causes(flag)}
    return tuple(flag for flag in flags if causes(flag) - known)


def set_status(run: Run, mark: MarkTask) -> Run:
    """Mark a node as pending or in progress. Marking a completed one as pending reopens it."""
    node = _node_for(run, "mark_task", mark.level, mark.title)
    if node.done and mark.status == "pending":
        _require_reopenings_left(run, node)
        return send_back(run, node, ())
    if isinstance(node, PlanGroup):
        return run
    _require_current(run, node)
    return run.with_node(replace(node, status=mark.status))


def judge_own_work(run: Run, call: RedteamVerdict, verdict: Verdict, settings: GradedSettings) -> Run:
    node = _node_for(run, "redteam_verdict", call.level, call.title)
    if node.verify != "redteam":
        raise refusal(run, "not-redteam", title=quoted(node.title))
    if verdict.verdict == "pass" and settings.redteam != "self":
        raise refusal(run, "own-pass")
    if verdict.verdict == "reject" and not verdict.issues:
        raise refusal(run, "no-issues")
    if node.done and verdict.verdict == "reject":
        _require_reopenings_left(run, node)
    else:
        _require_current(run, node)
    return with_verdict(run, node, verdict)


def revise_do(run: Run, call: ReviseDo, at: int) -> Run:
    item = _node_for(run, "revise_do", "L2", call.title)
    assert isinstance(item, PlanItem)
    revision = DoChange(at=at, before=item.do, to=call.do)
    return run.with_node(replace(item, do=call.do, do_history=(*item.do_history, revision)))


def with_verdict(run: Run, node: PlanGroup | PlanItem, verdict: Verdict) -> Run:
    passed = verdict.verdict == "pass"
    node = replace(
        node,
        verdicts=(*node.verdicts, verdict),
        passed_by=verdict.by if passed else None,
        remarks=() if passed else verdict.issues,
    )
    run = run.with_node(node)
    # The model knows of its own reject and of a reviewer's; the user's needs a new guide.
    return send_back(run, node, verdict.issues) if not passed and (node.done or verdict.by == "user") else run


def send_back(run: Run, node: PlanGroup | PlanItem, remarks: Sequence[str]) -> Run:
    """Reopen a node. Its evidence and its pass are void, and so are its group's."""

    def reopened(old: PlanGroup | PlanItem) -> PlanGroup | PlanItem:
        return replace(old, status="pending", evidence=(), passed_by=None, is_referred=False)

    run = run.with_node(
        replace(reopened(node), remarks=tuple(remarks), reopenings=node.reopenings + node.done)
    )
    run = run.with_node(reopened(run.group_of(node)))
    return with_working_stage(replace(run, setbacks=run.setbacks + 1, final_evidence=()))


def with_working_stage(run: Run) -> Run:
    """Put an approved run at `develop`, or at `final` if all its nodes are done."""
    return replace(run, stage="develop" if run.current else "final")


def require_check(run: Run, command: str, results: ResultsByCommand) -> None:
    if not command:
        return
    if command not in results:
        raise refusal(run, "check-missing", command=command)
    if results[command].outcome != "passed":
        raise refusal(run, "as-is", text=describe_failure(results[command]))


def describe_failure(result: CheckResult) -> str:
    return reply(
        f"check-{result.outcome}", command=result.command, exit_code=result.exit_code, output=result.output
    )


def describe_flags(command: str, flags: Iterable[Flag]) -> str:
    return reply("check-flagged", command=command, flags=list_flags(flags))


def _require_working_stage(run: Run, tool: str) -> None:
    if run.stage not in WORKING:
        raise refusal(run, "wrong-stage", tool=tool, stage=run.stage)


def _node_for(run: Run, tool: str, level: str, title: str) -> PlanGroup | PlanItem:
    _require_working_stage(run, tool)
    node = run.find(level, title)
    if node is None:
        raise refusal(run, "no-such-node", level=level, title=quoted(title))
    return node


def _require_current(run: Run, node: Node) -> None:
    if node is not run.current:
        raise refusal(run, "already-done" if node.done else "not-current", title=quoted(node.title))


def _require_evidence(run: Run, mark: MarkTask, count: int, criteria: str) -> None:
    if len(mark.evidence) != count:
        raise refusal(run, "evidence", count=count, given=len(mark.evidence), criteria=criteria)


def _require_pass(run: Run, node: Node, settings: GradedSettings) -> None:
    if not has_pass(node, settings):
        title, rounds = quoted(node.title), len(node.verdicts)
        raise refusal(run, "needs-verdict", level=node.level, title=title, rounds=rounds)


def _require_reopenings_left(run: Run, node: Node) -> None:
    if node.reopenings >= MAX_REOPENINGS:
        raise refusal(run, "going-in-circles", title=quoted(node.title), count=node.reopenings)
