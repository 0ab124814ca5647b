"""A run as one Markdown document: the plan, its evidence, checks, verdicts and changes."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from dshsuite.features.graded.audit import Audit
from dshsuite.features.graded.labels import (
    audit_figures,
    check_label,
    glyph_of,
    proof_remarks,
    stage_label,
    verdict_label,
)
from dshsuite.features.graded.run import PlanGroup, PlanItem
from dshsuite.i18n import _
from dshsuite.text import date_and_time, fenced, printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|#&~$!]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def markdown(audit: Audit) -> str:
    return printable("\n\n".join(filter(None, _blocks(audit)))) + "\n"


def _blocks(audit: Audit) -> Iterator[str]:
    run, star = audit.run, audit.run.star
    yield f"# {_('Graded run')}: {_escaped(run.task or '-')}"
    facts = {_("session"): audit.row.session, _("stage"): str(stage_label(run.stage)), _("mode"): run.mode}
    if audit.need:
        facts[_("needs you")] = str(audit.need)
    figures = [(figure.name, figure.value) for figure in audit_figures(audit)]
    yield _table((_("Audit"), ""), [*facts.items(), *figures])
    yield f"## {_('North Star')}"
    yield _escaped(star.purpose) or "-"
    lists = {_("Requirements"): star.requirements, _("Non-goals"): star.non_goals}
    for name, entries in (lists | {_("Assumptions"): star.assumptions}).items():
        if entries:
            yield f"**{name}**"
            yield "\n".join(f"- {_escaped(entry)}" for entry in entries)
    for group in run.groups:
        yield from _node(audit, group, "##")
        for item in group.items:
            yield from _node(audit, item, "###")
    if run.final_evidence:
        yield f"## {_('Final check')}"
        yield _evidence(audit.final_criteria, run.final_evidence)


def _node(audit: Audit, node: PlanGroup | PlanItem, heading: str) -> Iterator[str]:
    yield f"{heading} {glyph_of(audit, node)} {_escaped(node.title)}"
    remarks = "; ".join(proof_remarks(audit, node))
    yield remarks and f"**{remarks}**"
    yield _escaped(node.spec)
    yield _evidence(node.accept, node.evidence)
    checks = audit.checks_of(node)
    if node.check:
        outcomes = (f"{check_label(check)} ({date_and_time(check.at)})" for check in checks)
        yield _("Check: {outcomes}", outcomes=", ".join(outcomes) or _("not run yet"))
        yield fenced(f"$ {node.check}\n{checks[-1].result.output if checks else ''}")
    earlier = next((check.flags for check in reversed(checks) if check.flags), ())
    for flag in node.flags or earlier:
        yield _escaped(str(flag) if node.flags else _("Flagged earlier: {flag}", flag=flag))
        yield fenced("\n".join(flag.lines), "diff")
    yield "\n".join(
        f"- {_escaped(str(verdict_label(number, verdict)))} ({date_and_time(verdict.at / 1000)})"
        + "".join(f"\n  - {_escaped(issue)}" for issue in verdict.issues)
        for number, verdict in enumerate(node.verdicts, 1)
    )
    diff = "".join(period.diff for period in audit.periods_of(node))
    if diff:
        yield _("Changes:")
        yield fenced(diff, "diff")


def _evidence(criteria: Sequence[str], evidence: Sequence[str]) -> str:
    return _table((_("Criterion"), _("Evidence")), list(zip_longest(criteria, evidence, fillvalue="")))


def _table(headings: tuple[str, str], rows: Sequence[tuple[str, str]]) -> str:
    lines = [headings, ("---", "---"), *((_escaped(name), _escaped(value)) for name, value in rows)]
    return "\n".join(f"| {left} | {right} |" for left, right in lines)


def _escaped(text: str) -> str:
    """Return the text as one line in which nothing acts as Markdown."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
