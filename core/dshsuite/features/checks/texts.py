"""What models read about checks. The texts themselves are in `texts.yaml`."""

from collections.abc import Sequence
from pathlib import Path

from dshsuite.contracts.checks import CheckResult, WorkEvidence, list_flags
from dshsuite.datafiles import Texts
from dshsuite.features.checks.record import CheckRecord

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))

MAX_WORDS = 20_000
MAX_DIFF = 60_000
"""This and `MAX_WORDS` count characters."""


def briefing(prompts: Sequence[str], brief: str, evidence: WorkEvidence) -> str:
    """Return all that a subagent with no history is told of the work."""
    result, flags = evidence.result, list_flags(evidence.flags)
    parts = (
        prompts and TEXTS.fill("words", words=_shortened("\n\n".join(prompts), MAX_WORDS)),
        brief,
        flags and TEXTS.fill("flags", flags=flags),
        evidence.diff and TEXTS.fill("diff", diff=_shortened(evidence.diff, MAX_DIFF)),
        evidence.gap and TEXTS.fill("gap", gap=evidence.gap),
        evidence.output_before and TEXTS.fill("output-before", output=evidence.output_before),
        result and describe_result(result),
    )
    return "\n\n".join(str(part) for part in parts if part)


def describe_result(result: CheckResult) -> str:
    return TEXTS.fill("result", command=result.command, label=result.label, output=result.output)


def describe_objections(record: CheckRecord) -> str:
    """Return why the flagged work was rejected, or nothing if it was not."""
    if record.decided_by == "user":
        return TEXTS.fill("refused", flags=list_flags(record.refused))
    issues = record.review.issues if record.review else ()
    return TEXTS.fill("objections", issues="\n".join(f"- {issue}" for issue in issues)) if issues else ""


def describe_run(record: CheckRecord) -> str:
    """Return why the latest run does not count as a pass."""
    if record.result and not record.flags:
        return describe_result(record.result)
    weakened = TEXTS.fill("weakened", command=record.command, flags=list_flags(record.flags))
    return f"{weakened}\n{describe_objections(record)}".strip()


def feedback(record: CheckRecord, rounds: int) -> str:
    return TEXTS.fill("sent-back", run=describe_run(record), round=record.effort.rounds, rounds=rounds)


def _shortened(text: str, limit: int) -> str:
    """Return the text, or its start and its end if it is longer than `limit`."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return "\n".join([text[:half], TEXTS.fill("left-out", count=len(text) - limit), text[-half:]])
