"""What models read about checks. The texts themselves are in `texts.yaml`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from dshsuite.contracts.checks import CheckResult, WorkEvidence
from dshsuite.datafiles import Texts

TEXTS = Texts(Path(__file__).with_name("texts.yaml"))

MAX_WORDS = 20_000
MAX_DIFF = 60_000
"""This and `MAX_WORDS` count characters."""


def briefing(prompts: Sequence[str], brief: str, evidence: WorkEvidence) -> str:
    """Return all that a subagent with no history is told of the work."""
    result = evidence.result
    parts = (
        prompts and TEXTS.fill("words", words=_shortened("\n\n".join(prompts), MAX_WORDS)),
        brief,
        evidence.diff and TEXTS.fill("diff", diff=_shortened(evidence.diff, MAX_DIFF)),
        evidence.gap and TEXTS.fill("gap", gap=evidence.gap),
        evidence.output_before and TEXTS.fill("output-before", output=evidence.output_before),
        result and describe_result(result),
    )
    return "\n\n".join(str(part) for part in parts if part)


def describe_result(result: CheckResult) -> str:
    return TEXTS.fill("result", command=result.command, label=result.label, output=result.output)


def listed(entries: Iterable[str]) -> str:
    return "\n".join(f"- {entry}" for entry in entries)


def _shortened(text: str, limit: int) -> str:
    """Return the text, or its start and its end if it is longer than `limit`."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return "\n".join([text[:half], TEXTS.fill("left-out", count=len(text) - limit), text[-half:]])
