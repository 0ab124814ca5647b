"""The texts beside the plan: the headline, the details of the selected row, and the audit."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from textual.content import Content

from dshsuite.features.graded.api import (
    PLANNING,
    WORKING,
    Audit,
    CheckRun,
    Node,
    PlanItem,
    audit_figures,
    check_label,
    proof_remarks,
    stage_label,
    verdict_label,
)
from dshsuite.i18n import _, ngettext
from dshsuite.text import one_line, printable
from dshsuite_tui.views.graded.diff import coloured, diff_lines
from dshsuite_tui.views.graded.marks import PROOF_STYLES, MarkName, mark
from dshsuite_tui.widgets.marks import MUTED, moment

OUTPUT_LINES = 12
DIFF_LINES = 40
MAX_CHECKS = 30
AUDIT_WIDTH = 42
CHART_WIDTH = 16
BLANK = Content()

BUILT_BY = {
    "self": _("built by the model"),
    "subagent": _("built by a subagent"),
    "workflow": _("built by a workflow"),
    "daemon": _("built by a long-running loop"),
    "mixed": _("built in several ways"),
}
VERIFIED_BY = {
    "self": _("judged by the model itself"),
    "subagent": _("checked by a subagent"),
    "workflow": _("checked by a workflow"),
    "dual": _("checked separately from building"),
    "redteam": _("needs a red-team pass"),
    "user": _("needs your verdict"),
}


def headline(audit: Audit, name: str, position: str, halt: str) -> Content:
    """`halt` says why the session does not go on, if it does not."""
    run, (done, total) = audit.run, audit.progress
    stages = Content.styled(" ─ ", MUTED).join(
        Content.styled(f"●{stage_label(stage)}", "b $text-primary")
        if stage == run.stage
        else Content.styled(str(stage_label(stage)), MUTED)
        for stage in (*PLANNING, *WORKING, "finished")
    )
    summary = f"  {done}/{total} · {_('mode')} {run.mode}{position}"
    lines = [Content.assemble((one_line(name, 40), "b"), (summary, MUTED)), stages]
    lines.append(Content.assemble(("★ ", "$text-accent"), one_line(run.star.purpose or run.task or "")))
    if audit.need or halt:
        lines.append(Content.styled(f"! {audit.need or one_line(halt)}", "b $text-warning"))
    return _joined(lines)


def audit_text(audit: Audit) -> Content:
    figures = list(audit_figures(audit, CHART_WIDTH))[1:]  # The headline has the first.
    return _joined(
        Content.assemble(
            (figure.name, MUTED),
            " " * max(2, AUDIT_WIDTH - cell_len(figure.name + figure.value)),
            (figure.value, f"$text-{figure.tone}" if figure.tone else ""),
        )
        for figure in figures
    )


def star_text(audit: Audit) -> Content:
    run, star, commands = audit.run, audit.run.star, audit.run.commands
    unchecked = [item.title for item in run.unchecked_items]
    sections = {
        _("Purpose"): [star.purpose or _("Not agreed yet. The model asks its questions in DSH.")],
        _("Task"): [run.task or ""],
        _("Checks that the engine runs"): [
            *(f"$ {command}{_trial(audit, command)}" for command in commands[:MAX_CHECKS]),
            *_more(len(commands)),
        ],
        _("Items with no check"): [", ".join(unchecked[:MAX_CHECKS]), *_more(len(unchecked))]
        if unchecked
        else [],
        _("Requirements"): star.requirements,
        _("Non-goals"): star.non_goals,
        _("Assumptions"): star.assumptions,
    }
    return Content("\n\n").join(
        Content.assemble((name, MUTED), "\n", printable("\n".join(entries)))
        for name, entries in sections.items()
        if entries
    )


def final_text(audit: Audit) -> Content:
    latest = {check.result.command: check for check in audit.checks if check.node is None}
    failures_first = sorted(latest.values(), key=lambda check: _mark_of_check(check) == "checked")
    checks = (
        Content.assemble(
            mark(_mark_of_check(check)),
            one_line(f"$ {check.result.command}"),
            (f"  {check_label(check)}", MUTED),
        )
        for check in failures_first[:MAX_CHECKS]
    )
    more = map(Content, _more(len(latest)))
    return _joined([*_criteria(audit.final_criteria, audit.run.final_evidence), BLANK, *checks, *more])


def node_text(audit: Audit, node: Node) -> Content:
    head = [Content(printable(node.spec)), Content.styled(" · ".join(_methods(audit, node)), MUTED)]
    parts = (
        _proof(audit, node),
        head,
        _criteria(node.accept, node.evidence),
        _check(audit, node),
        _verdicts(node),
        _changes(audit, node),
    )
    return Content("\n\n").join(filter(None, map(_joined, parts)))


def _proof(audit: Audit, node: Node) -> Iterator[Content]:
    for number, remark in enumerate(proof_remarks(audit, node)):
        if node.proof and number == 0:
            yield mark(node.proof) + Content.styled(remark, PROOF_STYLES[node.proof])
        else:
            yield Content.styled(remark, "$text-warning")
    for flag in node.flags:
        yield Content(str(flag))
        yield from (Content("  ") + line for line in coloured(flag.lines))


def _changes(audit: Audit, node: Node) -> Iterator[Content]:
    lines = diff_lines(audit, node)
    yield from coloured(lines[:DIFF_LINES])
    if len(lines) > DIFF_LINES:
        yield Content.styled(_("… and {count} more", count=len(lines) - DIFF_LINES), MUTED)


def _trial(audit: Audit, command: str) -> str:
    trial = audit.trials.get(command)
    if trial is None:
        return ""
    if trial.result.outcome == "passed":
        return f"  ({_('passed already')})"
    return f"  ({_('at approval: {outcome}', outcome=trial.result.label)})"


def _mark_of_check(check: CheckRun) -> MarkName:
    if check.flags:
        return "flagged"
    return "checked" if check.result.outcome == "passed" else "failing"


def _more(checks: int) -> list[str]:
    hidden = checks - MAX_CHECKS
    return [_("and {count} more, each under its item", count=hidden)] if hidden > 0 else []


def _methods(audit: Audit, node: Node) -> Iterator[str]:
    """Yield how the node is built and verified, and the work that it has taken."""
    if isinstance(node, PlanItem):
        methods = [*(change.before for change in node.do_history), node.do]
        yield " → ".join(BUILT_BY[method] for method in methods)
    yield VERIFIED_BY[node.verify]
    if isinstance(node, PlanItem):
        yield from filter(
            None, [node.mode and f"{_('mode')} {node.mode}", one_line(", ".join(node.concepts))]
        )
        if node.title in audit.calls:
            yield ngettext("{count} tool call", "{count} tool calls", audit.calls[node.title])
    if node.reopenings:
        yield _("reopened ×{count}", count=node.reopenings)


def _criteria(criteria: Sequence[str], evidence: Sequence[str]) -> Iterator[Content]:
    for criterion, given in zip_longest(criteria, evidence):
        yield mark("claimed" if given else "open") + printable(criterion)
        if given:
            yield _indented(given)


def _check(audit: Audit, node: Node) -> Iterator[Content]:
    if not node.check:
        return
    command = printable(f"$ {node.check}")
    checks = audit.checks_of(node)
    if not checks:
        yield mark("open") + command + Content.styled(_trial(audit, node.check), MUTED)
        return
    result, standing = checks[-1].result, _mark_of_check(checks[-1])
    style = {"checked": "$text-success", "flagged": "$text-warning"}.get(standing, "$text-error")
    outcome = (f"  {check_label(checks[-1])}", style)
    history = _(" · run {count}, {time}", count=len(checks), time=moment(checks[-1].at))
    yield mark(standing) + command
    yield Content.assemble(outcome, (history, MUTED))
    yield from map(_indented, result.output.splitlines()[-OUTPUT_LINES:])


def _verdicts(node: Node) -> Iterator[Content]:
    for number, verdict in enumerate(node.verdicts, 1):
        passed: MarkName = "claimed" if verdict.by == "self" else "reviewed"
        yield mark("failing" if verdict.verdict == "reject" else passed) + str(verdict_label(number, verdict))
        yield from map(_indented, verdict.issues)


def _indented(text: str) -> Content:
    return Content.styled(f"  {printable(text)}", MUTED)


def _joined(lines: Iterable[Content]) -> Content:
    return Content("\n").join(lines)
