"""A session's check in words for the user. The panel, the CLI and `/check` all show these lines."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dshsuite.features.checks.record import CheckRecord
from dshsuite.i18n import _
from dshsuite.text import one_line, printable


class SummaryLine(NamedTuple):
    kind: Literal["status", "remark", "flag", "removed", "added", "output"]
    text: str


def summary_lines(record: CheckRecord, output_lines: int = 20) -> Iterator[SummaryLine]:
    status, result = record.status, record.result
    if status:
        yield SummaryLine("status", one_line(str(status.text), 600))
    elif record.command:
        yield SummaryLine("remark", _("The check runs when the model stops after changing files."))
    else:
        yield SummaryLine("remark", _("No check is set, so nothing tests what the model says."))
    for flag in record.flags:
        if flag is not record.flags[0] or not (status and str(flag.reason) in str(status.text)):
            yield SummaryLine("flag", one_line(str(flag), 300))
        for line in flag.lines:
            yield SummaryLine("removed" if line.startswith("-") else "added", f"  {one_line(line, 300)}")
    yield from (SummaryLine("remark", one_line(remark, 600)) for remark in _remarks(record))
    if record.command:
        yield SummaryLine("output", f"$ {one_line(record.command, 300)}")
    for line in result.output.splitlines()[-output_lines:] if result else ():
        yield SummaryLine("output", printable(line))


def _remarks(record: CheckRecord) -> Iterator[str]:
    effort = record.effort
    for issue in record.review.issues if record.review else ():
        yield _("reviewer: {issue}", issue=issue)
    if record.outcome == "flagged" and record.decided_by == "user":
        yield _("you rejected the flags")
    if effort.rounds:
        yield _("times sent back to the model: {count}", count=effort.rounds)
    if effort.has_escalated and record.activity != "escalating":
        yield _("the strong tier has made its attempt")
    yield from (str(remark) for remark in (effort.hindrance, record.gap) if remark)
