"""The words for a run's stages, results and figures, shared by the panel, the CLI and reports."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.effort import chart, is_falling
from dshsuite.features.graded.run import Node, PlanGroup, Proof, Run, Stage, Verdict
from dshsuite.features.graded.store import CheckRun
from dshsuite.i18n import Phrase, _, phrase

PROOF_GLYPHS: dict[Proof, str] = {
    "checked": "✓",
    "reviewed": "◆",
    "flagged": "!",
    "claimed": "≈",
}
Tone = Literal["success", "warning", "error"]


class AuditFigure(NamedTuple):
    name: str
    value: str
    tone: Tone | None = None


def stage_label(stage: Stage) -> Phrase:
    return {
        "off": phrase("off"),
        "brainstorm": phrase("brainstorm"),
        "l1-edit": phrase("groups"),
        "l2-edit": phrase("items"),
        "review": phrase("review"),
        "develop": phrase("develop"),
        "final": phrase("final"),
        "finished": phrase("finished"),
    }[stage]


def verdict_label(number: int, verdict: Verdict) -> Phrase:
    model = verdict.model or "?"
    judge = {
        "reviewer": phrase("reviewer {model}", model=model),
        "self": phrase("{model} on its own work", model=model),
        "user": phrase("the user"),
    }[verdict.by]
    ruling = phrase("pass") if verdict.verdict == "pass" else phrase("reject")
    return phrase("round {number}, {judge}: {ruling}", number=number, judge=judge, ruling=ruling)


def proof_label(proof: Proof) -> str:
    return {
        "checked": _("checked"),
        "reviewed": _("reviewed"),
        "flagged": _("flagged"),
        "claimed": _("claimed"),
    }[proof]


def glyph_of(audit: Audit, node: Node) -> str:
    if node.proof:
        return PROOF_GLYPHS[node.proof]
    return "✕" if audit.is_failing(node) else "○"


def remark_of(audit: Audit, node: Node) -> str:
    """Return the words beside a title in the plan: its progress, and what proves it or is to prove it."""
    count = f"{node.items_done}/{len(node.items)}" if isinstance(node, PlanGroup) else ""
    gate = {"redteam": _("red team"), "user": _("your verdict")}.get(node.verify)
    if node.proof:
        words = [proof_label(node.proof)]
    elif node.check:
        words = [gate or "", _("passes already") if audit.passed_already(node) else _("check")]
    else:
        words = [gate or "", "" if count else _("no check")]
    return " · ".join(filter(None, (count, *words)))


def proofs_label(run: Run) -> str:
    """Return how many items have each kind of proof, such as "2 checked, 1 claimed"."""
    return ", ".join(f"{count} {proof_label(proof)}" for proof, count in run.proofs.items())


def check_label(check: CheckRun) -> str:
    return f"{check.result.label}, {proof_label('flagged')}" if check.flags else str(check.result.label)


def proof_remarks(audit: Audit, node: Node) -> Iterator[str]:
    """Yield what the node's proof amounts to, and what lessens it."""
    if node.flags:
        yield {
            "reviewer": _("flagged, and accepted by a reviewer"),
            "user": _("flagged, and accepted by you"),
        }.get(node.passed_by or "", _("flagged: its check passes, but may have been weakened"))
    elif node.proof == "claimed":
        yield _("claimed: only the model's word speaks for it")
    elif node.proof:
        yield (
            _("checked and reviewed") if node.proof == "reviewed" and node.check else proof_label(node.proof)
        )
    if audit.passed_already(node):
        yield _("its check passed before the work began")
    if audit.is_unjudged(node):
        yield _("partly judged for weakening: changes were made without a checkpoint")
    if node.strong_attempts:
        yield _("the strong tier made a fresh attempt")


def audit_figures(audit: Audit, chart_width: int = 40) -> Iterator[AuditFigure]:
    yield AuditFigure(_("items done"), "{}/{}".format(*audit.progress))
    yield from _proof_figures(audit)
    yield AuditFigure(_("criteria with evidence"), "{}/{}".format(*audit.evidence))
    failed = _(", {count} failed", count=audit.failed_checks) if audit.failed_checks else ""
    yield AuditFigure(_("checks run by engine"), f"{len(audit.checks)}{failed}")
    yield _redteam(audit)
    if audit.redteam.self_passed or audit.settings.redteam == "self":
        yield AuditFigure(_("passed by the model itself"), str(audit.redteam.self_passed), "warning")
    effort = audit.effort
    if effort:
        falling = is_falling(effort)
        bars = chart(effort, chart_width) + (_(" ← falling") if falling else "")
        yield AuditFigure(_("calls per item"), bars, "warning" if falling else None)


def _proof_figures(audit: Audit) -> Iterator[AuditFigure]:
    run, nodes = audit.run, list(audit.run.nodes())
    if run.proofs:
        is_proven = not {"flagged", "claimed"} & run.proofs.keys()
        yield AuditFigure(_("proof"), proofs_label(run), "success" if is_proven else "warning")
    doubts = {
        _("flagged groups"): sum(bool(group.flags) for group in run.groups),
        _("items with no check"): len(run.unchecked_items) if run.stage == "review" else 0,
        _("checks that passed already"): len({node.check for node in nodes if audit.passed_already(node)}),
        _("partly judged for weakening"): sum(map(audit.is_unjudged, nodes)),
    }
    yield from (AuditFigure(name, str(count), "warning") for name, count in doubts.items() if count)


def _redteam(audit: Audit) -> AuditFigure:
    """Return the red-team figure. Its tone reflects the latest verdicts only."""
    team = audit.redteam
    counts = (
        (team.passed, _("{count} passed", count=team.passed)),
        (team.rejected, _("{count} rejected", count=team.rejected)),
        (team.pending, _("{count} open", count=team.pending)),
    )
    value = ", ".join(text for count, text in counts if count)
    if not value:
        return AuditFigure(_("red team"), _("none"))
    return AuditFigure(
        _("red team"), value, "error" if team.failing else "warning" if team.pending else "success"
    )
