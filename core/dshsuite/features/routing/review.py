"""Writes the record of work that a reviewer is shown, and reads the verdict from its answer."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from dshsuite.features.routing.messages import PastCall
from dshsuite.features.routing.texts import TEXTS

Verdict = Literal["APPROVE", "NEEDS-CHANGES", "BLOCKED", "UNPARSED"]

RECORDED_TOOLS = ("edit", "write", "str_replace_editor", "bash", "pwsh")
MAX_RECORD = 120_000

_DECORATION = re.compile(r"[*_#`]|^\s*(?:[-+]|\d+[.)])\s")
_LABELLED = re.compile(r"(?:(?:FINAL|OVERALL|REVIEW) )?VERDICT\s*(?:[:：–—-]\s*(.*))?")
_APPROVAL = re.compile(r"APPROVED?[.!]?")
_OBJECTION = re.compile(r"(BLOCKED)\b|NEEDS[ -]?CHANGES\b")


def verdict_of(review: str, *, is_cut: bool = False) -> Verdict:
    """Return a review's verdict. It is APPROVE only if the reply is whole and states nothing else."""
    stated = list(_stated_verdicts(review))
    objections = list(filter(None, map(_OBJECTION.match, stated)))
    if objections:
        return "BLOCKED" if any(found[1] for found in objections) else "NEEDS-CHANGES"
    return "APPROVE" if stated and not is_cut and all(map(_APPROVAL.fullmatch, stated)) else "UNPARSED"


def _stated_verdicts(review: str) -> Iterator[str]:
    """Yield each verdict that a review states outside code blocks, in upper case."""
    own_words = re.sub(r"```.*?(?:```|\Z)", "", review, flags=re.DOTALL).upper()
    lines = list(filter(None, (_DECORATION.sub("", line).strip() for line in own_words.splitlines())))
    if lines and (_APPROVAL.fullmatch(lines[0]) or _OBJECTION.match(lines[0])):
        yield lines[0]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        labelled = _LABELLED.fullmatch(line)
        if labelled:
            yield labelled[1] or following


def work_record(calls: Iterable[PastCall]) -> str:
    """Return the session's edits as diffs, and its commands, in order. A long record keeps its end."""
    record = "\n".join(filter(None, map(_entry, calls))) or TEXTS["no_changes"]
    if len(record) <= MAX_RECORD:
        return record
    return f"{TEXTS.fill('left_out', count=len(record) - MAX_RECORD)}\n{record[-MAX_RECORD:]}"


def _entry(call: PastCall) -> str:
    """Return one call as a command line or a diff; empty if it changed nothing."""

    def argument(*names: str) -> str:
        return next((str(call.arguments[name]) for name in names if call.arguments.get(name)), "")

    if call.name in ("bash", "pwsh"):
        return f"$ {argument('command')}"
    before = argument("old_string", "old_str").splitlines()
    after = argument("new_string", "new_str", "content", "file_text").splitlines()
    # Line numbers would count from the start of the edit, not of the file.
    diff = list(difflib.unified_diff(before, after, lineterm=""))[2:]
    lines = ["@@" if line.startswith("@@") else line for line in diff]
    if not lines and call.name != "write":
        return ""
    heading = f"{call.name} {argument('file_path', 'path')}"
    return "\n".join([f"{heading} (every occurrence)" if argument("replace_all") else heading, *lines])
