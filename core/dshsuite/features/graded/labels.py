"""The words for a run's stages, results and figures, shared by the panel, the CLI and reports."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.effort import chart, is_falling
from dshsuite.features.graded.run import Stage, Verdict
from dshsuite.i18n import Phrase, _, phrase


class AuditFigure(NamedTuple):
    name: str
    value: str
    tone: Literal["success", "warning", "error"] | None = None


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


def audit_figures(audit: Audit, chart_width: int = 40) -> Iterator[AuditFigure]:
    yield AuditFigure(_("items done"), "{}/{}".format(*audit.progress))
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
