"""A graded run's part of the chip in DSH's web UI: its plan, its audit and the user's decision."""

from collections.abc import Iterator
from itertools import zip_longest

from dshsuite.contracts.agent import Agent
from dshsuite.contracts.chip import ChipButton, ChipLine, ChipPart, ChipParts, Tone
from dshsuite.contracts.declarations import on
from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.labels import (
    audit_figures,
    check_label,
    glyph_of,
    proof_remarks,
    proofs_label,
    remark_of,
    stage_label,
    verdict_label,
)
from dshsuite.features.graded.open_runs import RunHandlers
from dshsuite.features.graded.run import PlanGroup, PlanItem, Proof
from dshsuite.i18n import _

_PROOF_TONES: dict[Proof, Tone] = {
    "checked": "success",
    "reviewed": "accent",
    "flagged": "warning",
    "claimed": "muted",
}


class PlanChip(RunHandlers):
    @on(ChipParts)
    async def describe(self, agent: Agent, _question: ChipParts) -> tuple[ChipPart, ...]:
        row = self.runs.store.of_session(agent.id)
        if row is None or row.stage == "off":
            return ()
        audit = Audit.load(self.runs.store, row, self.services.config)
        progress = "{} {}/{}".format(stage_label(audit.run.stage), *audit.progress)
        decisions = (
            ChipButton(_("Approve"), "/graded approve"),
            ChipButton(_("Reject"), "/graded reject", asks=_("What should change?")),
        )
        part = ChipPart(
            name="graded",
            label=" · ".join(filter(None, (progress, proofs_label(audit.run)))),
            tone="warning" if audit.need or "flagged" in audit.run.proofs else None,
            lines=tuple(_describe_run(audit)),
            buttons=decisions if audit.run.stage == "review" else (),
        )
        return (part,)


def _describe_run(audit: Audit) -> Iterator[ChipLine]:
    yield ChipLine(f"★ {audit.run.star.purpose or audit.run.task}")
    if audit.need:
        yield ChipLine(str(audit.need), "warning")
    for group in audit.run.groups:
        yield _describe_node(audit, group)
    figures = (ChipLine(f"{figure.name}: {figure.value}", figure.tone) for figure in audit_figures(audit))
    yield ChipLine(_("Audit"), details=tuple(figures), is_open=True)


def _describe_node(audit: Audit, node: PlanGroup | PlanItem) -> ChipLine:
    """Return a group or item with its details. In review it is unfolded, as approval lets its checks run."""
    details = [ChipLine(node.spec)] if node.spec else []
    details += map(ChipLine, proof_remarks(audit, node))
    details += [ChipLine(str(flag), "warning", tuple(map(ChipLine, flag.lines))) for flag in node.flags]
    for criterion, evidence in zip_longest(node.accept, node.evidence):
        details.append(ChipLine(f"· {criterion}: {evidence}" if evidence else f"· {criterion}"))
    if node.check:
        outcomes = ", ".join(map(check_label, audit.checks_of(node)))
        details.append(ChipLine(f"$ {node.check}  ({outcomes or _('not run yet')})"))
    for number, verdict in enumerate(node.verdicts, 1):
        details.append(
            ChipLine(str(verdict_label(number, verdict)), details=tuple(map(ChipLine, verdict.issues)))
        )
    items = node.items if isinstance(node, PlanGroup) else ()
    details += [_describe_node(audit, item) for item in items]
    return ChipLine(
        f"{glyph_of(audit, node)} {node.title}  {remark_of(audit, node)}".rstrip(),
        _PROOF_TONES[node.proof] if node.proof else "error" if audit.is_failing(node) else None,
        tuple(details),
        is_open=audit.run.stage == "review" or bool(items and not node.done),
    )
